"""The resting state, on the virtual station. tests/running/test_rest.py has its tone."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuelock.alignment.logs import read_log
from cuelock.alignment.markers import Markers
from cuelock.analysis.study import analyse
from cuelock.built_in import BUILT_IN_PROTOCOLS
from cuelock.config.protocols import load_protocol
from cuelock.data.journal import read_journal
from cuelock.data.payment import Payment
from cuelock.data.progress import Progress
from cuelock.data.tables import trial_rows
from cuelock.running.replay import replay
from hardware.virtual import VirtualStation
from tasks.markers import marker_table
from tests.alignment.formats import brainvision, noise
from tests.analysis.studies import save
from tests.lab import read_tsv
from tests.virtual import of_kind, play


@given(
    st.lists(st.sampled_from(["open", "closed"]), min_size=1, max_size=4),
    st.integers(1, 400),
    st.integers(0, 99),
)
def test_each_period_lasts_as_set_and_only_closed_eyes_get_the_tone(eyes, seconds, seed):
    station, tones = VirtualStation(), []
    station.play_tone = lambda: tones.append(round(station.now(), 6))
    changes = [f"eyes={eyes}", f"timing.eyes_closed={seconds}", "max_silent_trials=1"]
    journal = play("rest", *changes, station=station, seed=seed, script=lambda *_: [])
    marked = of_kind(journal, "screen", phase="trial")
    starts = [screen["t"] for screen in marked if screen["marker"].startswith("eyes/")]
    ends = [screen["t"] for screen in marked if screen["marker"] == "period_ends"]
    lasted = [end - start for start, end in zip(starts, ends, strict=True)]
    assert lasted == pytest.approx([180 if one == "open" else seconds for one in eyes], abs=1e-3)
    assert tones == [screen["t"] for screen in marked if screen.get("shows", {}).get("eyes") == "closed"]
    assert len(tones) == 2 * eyes.count("closed") and all(b["t"] - a["t"] < 12.1 for a, b in pairwise(marked))
    assert [row["eyes"] for row in trial_rows(journal)] == eyes and journal.finished and replay(journal)


def test_its_codes_are_no_other_tasks_and_it_needs_one_key():
    protocols = (one for name in BUILT_IN_PROTOCOLS for one in load_protocol(name).protocols)
    rules = {one.settings.label: one.rules() for one in protocols}
    rest = rules.pop("rest")
    others = {marker.code for task in rules.values() for marker in marker_table(task).values()}
    assert not others & {marker.code for marker in marker_table(rest).values()}
    assert rest.needed_keys() == {"space"}


def test_a_rest_is_described_in_the_methods_and_not_left_out_for_having_no_response(tmp_path):
    save(tmp_path, play("rest"))
    results = analyse(tmp_path)
    assert [run.left_out for run in results.runs] == [None]
    page = results.write(tmp_path / "out").read_text("utf-8")
    assert "180 s with the eyes open, 180 s with the eyes closed" in page and "own task" not in page


def test_two_rests_in_one_recording_are_told_apart_and_pay_nothing(command, tmp_path):
    (tmp_path / "visit.toml").write_text(
        'runs = ["rest", { extends = "rest", label = "restafter" }]\nstart_cents = 500'
    )
    assert command("simulate", "visit.toml", "--seed=1")[0] == 0
    paths = sorted(tmp_path.glob("simulated/sourcedata/*/*.jsonl"))
    logs = [read_log(path) for path in paths]
    times_s = [log.numbers("onset", 0) + start_s for log, start_s in zip(logs, (5, 420), strict=True)]
    recorded = Markers.of(np.concatenate(times_s), np.concatenate([log.codes for log in logs]))
    brainvision(tmp_path / "visit.vhdr", recorded, noise(recorded))
    for path, expected_s in zip(paths, times_s, strict=True):
        assert command("align", path, "visit.vhdr", "--out=aligned.tsv")[0] == 0
        found_s = [float(row["onset"]) for row in read_tsv(tmp_path / "aligned.tsv")]
        assert found_s == pytest.approx(expected_s, abs=0.005)
    assert Payment([Progress.of(read_journal(path)) for path in paths]).winnings_cents == 0
