"""A response under 100 ms is flagged, and its time is in no mean."""

import pytest

from cuelock.analysis.study import analyse
from cuelock.data.progress import Progress
from cuelock.data.tables import trial_columns, trial_rows
from tasks.steps import Ask
from tests.analysis.studies import save
from tests.lab import ROOT
from tests.virtual import play

FIRST_RT_S = {1: 0.023, 2: 0.099, 3: 0.1, 4: 0.5}


def script(step, part):
    """Each trial's first response has a time of its own."""
    if not isinstance(step, Ask):
        return []
    first = step.screen.kind in ("doors", "target")
    return [(next(iter(step.options)), FIRST_RT_S[part.trial] if first else 0.4)]


@pytest.mark.parametrize("older_journal", [False, True])
@pytest.mark.parametrize(
    ("protocol", "changes", "table", "mean"),
    [
        ("casino", ["blocks=1", "trials_per_block=4"], "casino_measures", "door_rt"),
        ("gonogo-monetary", ["trials_per_condition=1"], "gonogo_measures", "go_rt"),
        (str(ROOT / "docs/examples/doors.py"), ["blocks=1", "trials_per_block=4"], "doors_measures", "rt"),
    ],
)
def test_it_is_in_the_table_and_the_summary_and_in_no_mean(
    tmp_path, protocol, changes, table, mean, older_journal
):
    journal = play(protocol, *changes, script=script)
    assert [row["fast_response"] for row in trial_rows(journal)] == [1, 1, 0, 0]
    assert "fast_response" in trial_columns(journal)
    assert "Trials with a response under 100 ms: 2." in Progress.of(journal).summary(brief=True)
    if older_journal:
        del journal.header["flags_fast_responses"]
    save(tmp_path, journal)
    (run,) = analyse(tmp_path).runs
    assert run.tables[table][0][mean] == pytest.approx(0.3)
    assert run.quality["fast_trials"] == 2 and "fast responses" in run.tables["quality"][0]["problems"]
    assert [row["fast_response"] for row in run.tables[table.replace("measures", "trials")]] == [1, 1, 0, 0]


def test_an_imported_table_is_treated_alike(tmp_path):
    rows = [f"01,{trial},go_to_win,1,{1000 * rt_s:g},1" for trial, rt_s in FIRST_RT_S.items()]
    (tmp_path / "trials.csv").write_text("\n".join(["participant,trial,condition,go,rt,outcome", *rows]))
    (run,) = analyse(tmp_path / "trials.csv").runs
    assert run.measures["go_rt"] == pytest.approx(0.3)
