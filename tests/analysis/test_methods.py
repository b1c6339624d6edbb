"""The methods text."""

import re
import shutil
import subprocess
import sys

import pytest

from cuelock import Run
from cuelock.analysis.report.methods import methods
from cuelock.analysis.settings import Inclusion
from cuelock.analysis.study import analyse
from cuelock.data.journal import read_journal
from experiments.analysis.casino import CasinoAnalysis
from experiments.analysis.gonogo import GoNoGoAnalysis
from tasks.settings import flatten
from tests.analysis.studies import SHORT_CASINO, pressing, save
from tests.lab import INSTALLED
from tests.running.record_journals import FOLDER, SHORTER
from tests.virtual import play

pytestmark = pytest.mark.usefixtures("without_pictures")

ANY = Inclusion(each_response=False)


def test_the_methods_tell_what_was_really_used_and_each_departure(tmp_path):
    usual = play("casino-reversed")
    save(tmp_path, usual, mode="real")
    rig = usual.header["rig"] | {"triggers": [{"kind": "serial", "pulse_ms": 4.0}]}
    rig["display"] = rig["display"] | {"distance_cm": 55.0, "refresh_hz": 144.0}
    save(
        tmp_path,
        play("casino", "blocks=1", "timing.door_delay=[1, 2]", "timing.iti=0.7", who="02"),
        mode="real",
        rig=rig,
    )
    save(tmp_path, play("gonogo-social", "trials_per_condition=2", "break_every=3", who="03"), mode="real")
    apparatus, changed, reversed_, social, analysis = methods(analyse(tmp_path).runs, 0, ANY)
    assert "144 Hz" in apparatus and "4 ms pulses on a serial port" in apparatus
    assert "0.7 s of fixation" in changed
    assert changed.endswith(
        "Departures from the paper: the number of blocks was 1 (paper: 4); the wait for the machines was "
        "1–2 s (paper: 1 s); the viewing distance was 55 cm (paper: 70 cm)."
    )
    assert "total of 0 points always won" in reversed_ and "No setting departs" in reversed_
    for departure in (
        "was 2 (paper: 45)",
        "23 s apart",
        "were drawings",
        "1 participant had no included run",
    ):
        assert departure in social
    assert "WAIC" in analysis and "came first" not in social


@pytest.mark.parametrize("name", ["casino", "casino-reversed", "gonogo-monetary", "gonogo-social"])
def test_the_built_in_protocols_have_their_papers_values(name):
    run = Run("01", name, [], header=play(name).header)
    paper = (CasinoAnalysis if "casino" in name else GoNoGoAnalysis)().paper_values(run)
    assert {(key, str(value)) for key, (_, value) in paper.items()} <= {
        (key, str(value)) for key, value in flatten(run.settings)
    }


def test_an_edit_of_the_built_in_protocol_is_a_departure_too(tmp_path):
    for package in ("cuelock", "experiments", "hardware", "stimuli", "tasks"):
        shutil.copytree(INSTALLED / package, tmp_path / package)
    protocol = tmp_path / "experiments/protocols/casino.toml"
    protocol.write_text(protocol.read_text("utf-8").replace("blocks = 4", "blocks = 1"), "utf-8")
    for arguments in (["simulate", "casino", "--seed=1"], ["analyse", "simulated", "--out=out"]):
        subprocess.run([sys.executable, "-m", "cuelock", *arguments], cwd=tmp_path, check=True)
    assert "the number of blocks was 1 (paper: 4)" in (tmp_path / "out/report.html").read_text("utf-8")


@pytest.mark.parametrize(("trials", "told"), [(3, ["67% (8 of 12)"]), (5, [])])
def test_the_methods_give_the_share_dealt_where_it_differs(tmp_path, trials, told):
    save(
        tmp_path, play("gonogo-monetary", f"trials_per_condition={trials}", 'outcomes="deck"', "deck_size=0")
    )
    text = " ".join(methods(analyse(tmp_path).runs, 0, ANY))
    assert re.findall(r"The observed proportion .*? was (.*?\))", text) == told


def test_the_methods_count_the_wins_that_a_casino_dealt(tmp_path):
    journal = play("casino", *SHORT_CASINO, "better_casino_probability=0.99", script=pressing("f", "j"))
    save(tmp_path, journal)
    (settings := tmp_path / "analysis.toml").write_text("inclusion.each_response = false")
    (run,) = analyse(tmp_path, settings=settings).runs
    wins = [row["win"] for row in run.rows if row["slot1_points"] + row["slot2_points"] == 5]
    which = "better" if run.header["given"]["better_casino"] == "left" else "worse"
    told = re.findall(r"in the (\w+) casino was \d+% \((\d+) of (\d+)\)", methods([run], 0, ANY)[1])
    assert told == [(which, str(sum(wins)), str(len(wins)))]


def test_the_methods_say_once_what_rigs_share(tmp_path):
    journal = play("gonogo-monetary", "trials_per_condition=1")
    software = journal.header["software"] | {"system": "Linux 6.1.0-18-amd64"}
    for who, kind, port in (("01", "serial", "COM3"), ("02", "serial", "COM4"), ("03", "parallel", "0x378")):
        rig = journal.header["rig"] | {"triggers": [{"kind": kind, "port": port, "pulse_ms": 4.0}]}
        save(tmp_path, journal, participant=who, mode="real", rig=rig, software=software)
    text = methods(analyse(tmp_path).runs, 0, ANY)[0]
    assert text.count("inch screen") == text.count("under Linux.") == text.count("serial port") == 1
    assert "In 1 run, event markers were sent as 4 ms pulses on a parallel port." in text


def test_the_methods_say_what_was_told_and_shown_and_older_runs_pool_with_those_that_keep_their_stimuli(
    tmp_path,
):
    (path,) = FOLDER.glob("format1_gonogo-monetary_*.jsonl")
    kept = [*SHORTER["gonogo-monetary"], "shapes=original", "match_luminance=false", "balance_in_breaks=true"]
    save(tmp_path, read_journal(path), mode="real")
    save(tmp_path, play("gonogo-monetary", *kept, "practice_rounds=0", who="08", attended=True), mode="real")
    save(
        tmp_path,
        play("gonogo-monetary", "trials_per_condition=3", "language=de", who="09", attended=True),
        mode="real",
    )
    runs = analyse(tmp_path).runs
    old, new = (
        next(text for text in methods(runs, 0, ANY) if part in text) for part in ("heart", "Latin square")
    )
    assert "done by 2 participants" in old and "differed in luminance" in old and "at each break" in old
    assert "best outcome for some shapes, in 1 of 2 runs" in old and "was repeated" not in old
    for part in (
        "on 80% of trials.",
        "added equal light",
        "only at the end",
        "1 of 1 passed",
        "German, translated",
    ):
        assert part in new
