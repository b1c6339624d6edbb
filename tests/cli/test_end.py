"""`cuelock end`: a participant withdraws."""

from pathlib import Path
from random import Random

import pytest

from cuelock.analysis.study import analyse
from cuelock.data.folder import DataFolder
from cuelock.data.journal import read_journal
from cuelock.data.locks import lock_journal
from cuelock.data.tables import trial_rows
from cuelock.launcher.sessions import find_sessions
from cuelock.running.replay import replay
from tests.folders import change_header
from tests.lab import read_tsv

SHORT = ("--set=trials_per_condition=2", "--set=start_cents=300", "--set=hourly_cents=0")
DATA = Path("data")


@pytest.fixture
def journals(command):
    """Both Go/No-Go versions of a dry run, with no table yet."""
    assert command("simulate", "gonogo", "--seed=1", "--data=data", *SHORT)[0] == 0
    for table in DATA.glob("sub-01/beh/*"):
        table.unlink()
    (session,) = find_sessions(DataFolder(DATA))
    for path in session.paths:
        change_header(path, mode="dry-run")
    return session.paths


def test_a_session_cut_at_any_byte_ends_with_its_payment_debrief_and_tables(command, journals):
    rng, (first, second) = Random(0), journals
    whole = first.read_bytes()
    second.unlink()
    header_end = whole.index(b"\n") + 1
    for size in (header_end, *sorted(rng.randrange(header_end, len(whole)) for _ in range(12)), len(whole)):
        first.write_bytes(whole[:size])
        rows = trial_rows(read_journal(first))
        status, output = command("end", "01")
        journal = read_journal(first)
        assert status == 0 and first.read_bytes().startswith(whole[:size]) and trial_rows(journal) == rows
        assert replay(journal) and len(read_tsv(next(DATA.glob("sub-01/beh/*_beh.tsv")))) == len(rows)
        assert f"Payment: ${(rows[-1]['balance_cents'] if rows else 300) / 100:.2f}." in output
        assert all(line in output for line in journal.header["debrief"]) and output.count("Debrief of") == 1
        (session,) = find_sessions(DataFolder(DATA))
        assert session.ends_the_visit and "ended" in session.state().lower()
    assert session.state() == "Ended after run 1 of 2"
    assert [len(run.rows) for run in analyse(DATA).runs] == [8]


def test_an_ended_session_cannot_go_on_and_is_not_ended_twice(command, journals):
    journals[1].unlink()
    assert command("end", "01")[0] == 0
    ended = journals[0].read_bytes()
    status, output = command(
        "run", "gonogo", "--participant=01", "--dry-run", "--data=data", "--resume", *SHORT
    )
    assert status == 2 and "was debriefed" in output
    assert command("end", "01")[0] == 2 and journals[0].read_bytes() == ended and not journals[1].exists()


def test_a_finished_or_running_session_or_another_id_is_refused(command, journals):
    assert "no stopped run of 01" in command("end", "01")[1]
    journals[1].unlink()
    assert "no stopped run of 02" in command("end", "02")[1]
    with lock_journal(journals[1]):
        status, output = command("end", "01")
    assert status == 2 and "Another cuelock" in output and not read_journal(journals[0]).ended_here
