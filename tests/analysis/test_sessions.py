"""The analysis by session, and of the groups that participants.tsv names."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import cuelock
from cuelock.analysis.runs import Run
from cuelock.analysis.sessions import session_order
from cuelock.analysis.stats import intraclass_correlation
from cuelock.errors import BadInput
from tests import folders
from tests.alignment.formats import command as run_command
from tests.analysis.studies import simulate

GROUPS = ["<b>patient", "control"] * 3
SHORT = "trials_per_condition=6"


@pytest.fixture(scope="module")
def two_sessions(tmp_path_factory):
    """Six did the monetary version in both sessions, and two of them the social one in the second."""
    root = tmp_path_factory.mktemp("sessions") / "data"
    for protocol, count, session in (
        ("gonogo-monetary", 6, "pre"),
        ("gonogo", 2, "post"),
        ("gonogo-monetary", 4, "post"),
    ):
        options = ["-n", count, "--session", session, "--seed=1", "--data", root, f"--set={SHORT}"]
        assert run_command("simulate", protocol, *options) == 0
    return root


@pytest.fixture
def study(two_sessions, tmp_path, command):
    shutil.copytree(two_sessions, "data")


def name_groups(cells, heading="Patient group"):
    rows = "".join(f"sub-{number:02}\t{cell}\n" for number, cell in enumerate(cells, 1))
    Path("data/participants.tsv").write_text(f"participant_id\t{heading}\n{rows}", "utf-8")
    Path("analysis.toml").write_text('[groups]\ncolumn = "patient_group"')


def table(name):
    return pd.read_csv(folders.RESULTS / f"{name}.tsv", sep="\t", dtype={"participant": str})


def test_the_report_gives_each_session_their_difference_and_reliability_and_the_groups(study, command):
    name_groups(GROUPS)
    text = folders.report(command)
    for heading in (
        *("Monetary Go/No-Go, session pre 6 participants", "Monetary Go/No-Go, session post 6 participants"),
        *("Social against monetary, session post", "Monetary Go/No-Go: session post against pre"),
        *("Retest reliability", "control − <b>patient, change from session pre to session post"),
        *("was done by 6 participants in session pre.", "McGraw & Wong"),
    ):
        assert heading in text
    assert "<b>patient" not in (folders.RESULTS / "report.html").read_text("utf-8")
    assert (folders.RESULTS / "hbayesdm_task-gonogomonetary_ses-pre.txt").exists()
    for name in ("quality", "fits", "gonogo_trials", "gonogo_values", "effects", "parameters"):
        assert {*table(name).session} == {"pre", "post"}

    measures = table("gonogo_measures").query("task == 'gonogomonetary'")
    wide = measures.pivot(index="participant", columns="session", values="accuracy")

    def row(name, more=""):
        (found,) = (
            table(name).query(f"measure == 'accuracy' and task == 'gonogomonetary' {more}").itertuples()
        )
        return found

    paired, expected = row("session_differences"), stats.ttest_rel(wide.post, wide.pre)
    assert (paired.first_session, paired.n) == ("pre", 6)
    assert (paired.t, paired.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert row("reliability").r == pytest.approx(wide.pre.corr(wide.post))
    for found, values in (
        (row("group_differences", "and session == 'pre'"), wide.pre),
        (row("group_by_session"), wide.post - wide.pre),
    ):
        expected = stats.ttest_ind(values.iloc[1::2], values.iloc[::2], equal_var=False)
        assert (found.t, found.df) == pytest.approx((expected.statistic, expected.df))
        # With three in each group, d is t × √(2/3).
        assert found.d == pytest.approx(found.t * (2 / 3) ** 0.5)


def test_an_excluded_or_damaged_session_leaves_the_other_and_a_birthday_leaves_both(study, command):
    assert command("exclude", "03", "--session=post", "--reason=noisy")[0] == 0
    journals = {path.stem[4:-20]: path for path in Path("data").glob("sourcedata/*/*/*monetary.jsonl")}
    journals["04_ses-pre"].write_text("")
    for name, age in (("05_ses-pre", 20), ("05_ses-post", 23)):
        folders.change_header(journals[name], details={"age": age})
    name_groups([*GROUPS[:5], "n/a"])
    results = cuelock.analyse("data")
    assert results.left_out[["participant", "session"]].to_numpy().tolist() == [["03", "post"], ["04", "pre"]]
    assert results.session_differences.query("measure == 'accuracy'").n.tolist() == [4]
    assert results.notes == [
        "participants.tsv gives no patient_group for 06, so they are in no comparison of groups."
    ]


@pytest.mark.parametrize(
    ("cells", "heading", "message"),
    [
        (GROUPS, "diagnosis", "has no column patient_group"),
        (["control", "Control"], "patient group", "Spell it one way"),
        (["APOE+", "APOE-", "non-carrier", "non carrier."], "patient group", "'non carrier.' for 04"),
        (["1", "1.0"], "patient group", "Spell it one way"),
    ],
)
def test_groups_that_cannot_be_read_are_refused(study, cells, heading, message):
    name_groups(cells, heading)
    with pytest.raises(BadInput, match=message):
        cuelock.analyse("data")


def test_tasks_that_are_counterbalanced_over_the_sessions_are_compared_as_wholes(tmp_path):
    root = simulate(tmp_path, "gonogo", 4, SHORT)
    for path in root.glob("sourcedata/*/*.jsonl"):
        session = "12"[(int(path.name[4:6]) + ("social" in path.name)) % 2]
        folders.change_header(path, session=session)
        (folder := path.parent / f"ses-{session}").mkdir()
        path.rename(folder / path.name.replace("_task", f"_ses-{session}_task"))
    for folder in root.glob("sub-*"):
        shutil.rmtree(folder)
    results = cuelock.analyse(root)
    assert [(len(group.runs), group.session) for group in results.groups] == [(4, None)] * 2
    assert results.effects.query("effect == 'accuracy'").n.tolist() == [4]
    assert {*results.fits.session} == {"1", "2"} and "analysed together" in results.notes[0]


@pytest.mark.parametrize(
    ("people", "order"),
    [
        ([["pre", "post"], ["post"]], ["pre", "post"]),
        ([["placebo", "drug"], ["placebo", "drug"], ["drug", "placebo"]], ["drug", "placebo"]),
        ([["10", "2"]], ["2", "10"]),
    ],
)
def test_sessions_are_ordered_by_number_or_time_or_else_by_name(people, order):
    runs = [
        Run("", "", [], header={"session_number": n}, session=one)
        for own in people
        for n, one in enumerate(own, 1)
    ]
    assert session_order(runs) == order


@given(st.integers(0, 10_000), st.integers(4, 30))
def test_the_intraclass_correlations_are_those_of_a_two_way_anova(seed, n):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(n, 1)) + rng.normal(size=(1, 2)) + rng.normal(size=(n, 2))
    cells -= cells.mean()
    people, sessions = 2 * (cells.mean(axis=1) ** 2).sum(), n * (cells.mean(axis=0) ** 2).sum()
    error, people = ((cells**2).sum() - people - sessions) / (n - 1), people / (n - 1)
    row = intraclass_correlation(pd.Series(cells[:, 0]), pd.Series(cells[:, 1]))
    agreement = (people - error) / (people + error + 2 / n * (sessions - error))
    assert row["icc"] == pytest.approx(max(agreement, -1))
    assert -1 <= row["low"] <= row["icc"] <= row["high"] <= 1
    assert row["icc_consistency"] == pytest.approx((people - error) / (people + error))


@pytest.mark.parametrize(
    ("second", "icc"), [([2, 4, 1, 3], 0), ([4, 3, 2, 1.5], -1), ([9, 8, 7, 6.5], -0.1022)]
)
def test_the_interval_of_the_intraclass_correlation_ends_at_minus_1_and_holds_the_estimate(second, icc):
    row = intraclass_correlation(pd.Series([1.0, 2, 3, 4]), pd.Series(second))
    assert row["icc"] == pytest.approx(icc, abs=1e-4)
    assert -1 <= row["low"] <= row["icc"] <= row["high"]


def test_the_interval_of_the_intraclass_correlation_covers_the_true_one_in_95_percent():
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        first, second = 1.5**0.5 * rng.normal(size=20) + rng.normal(size=(2, 20))
        row = intraclass_correlation(pd.Series(first), pd.Series(second))
        covered.append(row["low"] < 1.5 / 2.5 < row["high"])
    assert 0.91 < np.mean(covered) < 0.985
