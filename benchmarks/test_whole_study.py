"""A study through the launcher on the bench, in a few minutes: pytest benchmarks/test_whole_study.py

One person does two sessions of rest and both Go/No-Go versions, and another withdraws halfway.
"""

import subprocess
import sys
from pathlib import Path

from benchmarks import labbench
from cuelock.alignment.logs import read_log
from cuelock.data.journal import read_journal
from cuelock.running.replay import replay
from tests import lab
from tests.launcher.test_day import ASSISTANT
from tests.running.test_rest import speaker

SETTINGS = {"faces": "drawn", "trials_per_condition": 2, "practice_trials": 0, "language": "de"}
SETTINGS |= {"timing.announcement": 0.3, "timing.eyes_open": 1, "timing.eyes_closed": 1, "timing.ending": 0.3}


def test_two_sessions_and_a_withdrawal_give_a_valid_bids_folder(tmp_path):
    lab.write_rig(tmp_path, lab.PARALLEL)
    settings = lab.quick("gonogo", **SETTINGS)[1::2]
    (tmp_path / "visit.toml").write_text("\n".join(['runs = ["rest", "gonogo"]', *settings]))
    bench = [sys.executable, lab.ROOT / "benchmarks/labbench.py", "--out", "bench", "--"]
    with lab.own_home() as env:
        env |= {"ALSA_CONFIG_PATH": speaker(tmp_path), "PATIENCE_S": "200"}
        command = [*bench, *ASSISTANT, "two_sessions_and_a_withdrawal", "--protocol", "visit.toml"]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert "exit_status: 0\n" in done.stderr, done.stderr

    journals = sorted(
        map(read_journal, tmp_path.glob("data/sourcedata/*/*/*.jsonl")), key=lambda one: one.events[0]["t"]
    )
    assert [(one.name.participant, one.name.session, one.finished) for one in journals] == [
        *[("01", "1", True)] * 3,
        *[("01", "2", True)] * 3,
        ("02", "1", True),
        ("02", "1", False),
    ]
    assert journals[-1].ended_here and all(map(replay, journals))
    sent = [code for journal in journals for code in read_log(journal.path).codes]
    assert [pulse.code for pulse in labbench.read_log(tmp_path / "bench/log.tsv")[1]] == sent
    tables = map(lab.read_tsv, tmp_path.glob("data/sub-01/*/beh/*gonogo*_beh.tsv"))
    assert len({row["shape"] for table in tables for row in table}) == 16
    validator = [Path(sys.executable).with_name("bids-validator-deno"), "data", "--ignoreWarnings"]
    validated = subprocess.run(validator, cwd=tmp_path, capture_output=True, text=True)
    assert validated.returncode == 0, validated.stdout
