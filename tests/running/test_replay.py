"""Journals from the real window, against today's rules. They pin the journal's format."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cuelock.built_in import BUILT_IN_PROTOCOLS
from cuelock.config.protocols import load_protocol
from cuelock.data.files import table_text
from cuelock.data.journal import read_journal
from cuelock.data.tables import trial_columns, trial_rows
from cuelock.running.replay import replay
from stimuli.composition import compose
from tests.lab import INSTALLED, cuelock, read_tsv
from tests.running.record_journals import FOLDER, SHORTER

JOURNALS = sorted(FOLDER.glob("*.jsonl"))
CASINO, MONETARY = (next(FOLDER.glob(f"format1_{name}_*.jsonl")) for name in ("casino", "gonogo-monetary"))


def test_every_protocol_was_recorded_with_its_mishaps():
    # The resting state has no response that could go wrong.
    for name in {*BUILT_IN_PROTOCOLS} - {"rest"}:
        journals = [read_journal(path) for path in FOLDER.glob(f"format1_{name}_*.jsonl")]
        events = [event for journal in journals for event in journal.events]
        assert {"pause", "practice", "instructions"} <= {event.get("phase") for event in events}
        assert any(event["event"] == "press" and "choice" not in event for event in events)
        rows = [row for journal in journals for row in trial_rows(journal)]
        assert "interrupted" in {row["status"] for row in rows}
        if "casino" in name:
            assert {"door_timeout", "slot_timeout"} <= {row["status"] for row in rows}
        else:
            assert all({0, 1} <= {row[column] for row in rows} for column in ("go", "early_press"))


@pytest.mark.parametrize("path", JOURNALS, ids=lambda path: path.stem)
def test_a_recorded_journal_replays_and_gives_the_table_that_it_gave_then(path):
    journal = read_journal(path)
    replayed = replay(journal)
    assert replayed.scheduler.upcoming() is None
    assert table_text(trial_columns(journal), trial_rows(journal)) == path.with_suffix(".tsv").read_text()
    kind = replayed.protocol.experiment.look
    look = kind(replayed.protocol.settings, kind.with_substitutes(journal.header["materials"]))
    assert all(
        compose(look, screen) or screen.kind == "blank" for all_ in replayed.segments for _, screen in all_
    )


@pytest.mark.parametrize("path", JOURNALS, ids=lambda path: path.stem)
def test_the_built_in_protocols_still_have_the_recorded_values(path):
    header = read_journal(path).header
    protocols = load_protocol(header["protocol"], SHORTER[header["protocol"]]).protocols
    (today,) = (p.settings.model_dump() for p in protocols if p.settings.label == header["label"])
    assert {name: today[name] for name in header["settings"]} == header["settings"]


@pytest.mark.parametrize(
    ("journal", "file", "old", "new"),
    [
        (CASINO, "casino/rules.py", 'trial["odds"][room.casino][slot]', "0.5"),
        (
            CASINO,
            "casino/rules.py",
            'door.choice == trial["better_casino"]',
            'door.choice != trial["better_casino"]',
        ),
        (MONETARY, "gonogo/rules.py", "rules.misleading_probability", "0.4"),
        (CASINO, "casino/rules.py", "rules.door_penalty_cents", "0"),
        (MONETARY, "gonogo/rules.py", "-rules.punishment_cents", "-20"),
        (CASINO, "casino/rules.py", "timing.outcome_delay, since=second.press", "timing.outcome_delay"),
        (MONETARY, "gonogo/rules.py", "timing.cue,", "timing.cue + 0.001,"),
        (CASINO, "casino/labels.py", "Marker(20,", "Marker(18,"),
        (MONETARY, "gonogo/labels.py", "base + 16", "base + 17"),
    ],
    ids=lambda value: value.stem if isinstance(value, Path) else value[:24],
)
def test_a_changed_probability_penalty_duration_or_code_fails_the_replay(journal, file, old, new, tmp_path):
    for package in ("cuelock", "experiments", "hardware", "stimuli", "tasks"):
        shutil.copytree(INSTALLED / package, tmp_path / package)
    rules = tmp_path / "tasks" / file
    assert rules.read_text("utf-8").count(old) == 1
    rules.write_text(rules.read_text("utf-8").replace(old, new), "utf-8")
    command = [sys.executable, "-m", "cuelock", "replay", shutil.copy(journal, tmp_path)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "rial " in done.stderr and "but the rules give" in done.stderr


def test_a_press_that_is_moved_changes_the_replay_in_its_trial(tmp_path):
    lines = [json.loads(line) for line in CASINO.read_text("utf-8").splitlines()]
    next(line for line in lines if line.get("rt") and line.get("trial") == 3 and line["phase"] == "trial")[
        "t"
    ] += 0.1
    (tmp_path / "moved.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    done = cuelock("replay", "moved.jsonl", cwd=tmp_path)
    assert done.returncode == 1 and "Trial 3:" in done.stderr


def test_replay_rebuilds_the_folder_without_psychopy_faces_or_rig(tmp_path):
    journal = tmp_path / "data/sourcedata/sub-01/sub-01_task-gonogosocial.jsonl"
    journal.parent.mkdir(parents=True)
    recorded = next(FOLDER.glob("format1_gonogo-social_*.jsonl"))
    journal.write_bytes(recorded.read_bytes().replace(b'"faces":"drawn"', b'"faces":"Z:/gone"'))
    blocked = "import sys; sys.modules['psychopy'] = None; from cuelock.cli.main import main; main()"
    subprocess.run([sys.executable, "-P", "-c", blocked, "replay", journal], cwd=tmp_path, check=True)
    assert read_tsv(tmp_path / "data/sub-01/beh/sub-01_task-gonogosocial_beh.tsv") == read_tsv(
        recorded.with_suffix(".tsv")
    )
    assert read_tsv(tmp_path / "data/participants.tsv")[0]["participant_id"] == "sub-01"
