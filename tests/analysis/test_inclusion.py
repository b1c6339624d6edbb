"""Who enters the group's results, and who is pooled with whom."""

import shutil
from pathlib import Path

import pytest

import cuelock
from cuelock.analysis.inclusion import mixed_screen_delays
from tests.analysis import plain
from tests.analysis.studies import pressing, save
from tests.folders import SHORT, analysed, change_header, cut, journal, report, result, simulate
from tests.virtual import play

pytestmark = pytest.mark.usefixtures("without_pictures")

GROUP_TABLES = ("effects", "model_comparison", "recovery_summary")


def add_player(who, protocol, *keys):
    changes = [change.removeprefix("--set=") for change in SHORT[protocol[:6]]]
    save(Path("data"), play(protocol, *changes, "max_silent_trials=99", script=pressing(*keys), who=who))


@pytest.mark.parametrize(
    ("protocol", "keys", "reason"),
    [
        ("gonogo-monetary", None, "only 4 of the 32 planned trials are complete"),
        ("gonogo-monetary", (), "it has no go response"),
        ("gonogo-monetary", ("space",), "it has no no-go response"),
        ("casino", (), "only 0 of the 30 planned trials are complete"),
        ("casino", ("f", "c"), "it has no right door response"),
    ],
)
def test_a_run_that_fails_a_rule_changes_no_group_result_and_is_listed(command, protocol, keys, reason):
    simulate(command, protocol, 4)
    before = cuelock.analyse("data")
    if keys is None:
        simulate(command, protocol, 1)
        cut(journal("05"), 5)
    else:
        add_player("05", protocol, *keys)
    text, after = report(command), cuelock.analyse("data")
    for name in GROUP_TABLES:
        assert getattr(after, name).to_csv() == getattr(before, name).to_csv(), name
    assert [(row["participant"], row["reason"]) for row in result("left_out")] == [("05", reason)]
    assert reason in text and "Data from 4 participants" in text
    assert [row["included"] for row in result("quality")] == ["1"] * 4 + ["0"]


@pytest.mark.parametrize(
    ("trial", "settings", "n"), [(17, "", 3), (16, "", 2), (16, "min_trial_share = 0.4", 3)]
)
def test_half_of_the_planned_trials_are_enough_unless_the_lab_sets_another_share(command, trial, settings, n):
    simulate(command)
    cut(journal("03"), trial)
    Path("analysis.toml").write_text(f"[inclusion]\n{settings}")
    assert f"at least {40 if settings else 50}% of its planned trials" in report(command)
    assert {row["n"] for row in result("model_comparison")} == {str(n)}


def test_runs_of_another_design_are_analysed_apart_and_other_keys_do_not_matter(command):
    simulate(command, count=1)
    simulate(command, "gonogo-monetary", 1, "--set=misleading_probability=0")
    simulate(command, "gonogo-monetary", 1, "--set=keys.go=b", "--set=currency=€")
    assert "runs of 02 have another design (misleading_probability is 0.0, not 0.2)" in report(command)
    assert {(row["task"], row["n"]) for row in result("model_comparison")} == {
        ("gonogomonetary", "2"),
        ("gonogomonetary-2", "1"),
    }


def test_two_tasks_under_one_label_are_analysed_apart(command):
    simulate(command, "casino", 2)
    simulate(command, "gonogo-monetary", 1, "--set=label=casino")
    assert "(task is gonogo, not casino)" in report(command)
    assert {row["model"] for row in result("fits") if row["task"] == "casino"} == {"flat", "hierarchical"}


def test_simulated_runs_among_real_ones_are_left_out_by_name(command):
    simulate(command)
    for who in ("01", "02"):
        change_header(journal(who), mode="real", player=None)
    assert "03 · Monetary Go/No-Go: its mode is simulated" in report(command) and analysed() == ["01", "02"]


@pytest.mark.parametrize(
    ("details", "people"), [({"age": 45}, ["02"]), ({"sex": "male"}, ["02"]), ({"age": 21}, ["01", "02"])]
)
def test_two_people_with_one_id_are_not_taken_for_one(command, details, people):
    simulate(command, "gonogo", 2)
    change_header(journal("01"), details={"age": 20, "sex": "female"})
    change_header(journal("01", "gonogosocial"), details=details)
    assert analysed() == people
    assert ("two people may share this ID" in report(command)) == (people == ["02"])


def test_a_second_run_under_one_id_is_named(command):
    simulate(command)
    other = Path(shutil.copy(journal("02"), journal("01").with_stem(f"{journal('01').stem} (2)")))
    change_header(other, participant="01")
    assert "another run than sub-01_task-gonogomonetary.jsonl, so two people" in report(command)


@pytest.mark.parametrize("protocol", ["casino", "gonogo-monetary"])
def test_feedback_seen_without_a_keyboard_is_learnt_from(command, protocol):
    simulate(command, protocol, 1)
    path, before = journal("01", protocol.replace("-", "")), cuelock.analyse("data")
    rows = before.runs[0].rows
    trial = next(row["trial"] for row in rows if row.get("win") or (row.get("outcome") and not row["go"]))
    place = f'"phase":"trial","trial":{trial},'
    lines = path.read_text("utf-8").splitlines(keepends=True)
    fault = f'{{"event":"fault","t":0,{place}"device":"keyboard","message":""}}\n'
    lines.insert(1 + next(n for n, line in enumerate(lines) if place in line), fault)
    path.write_text("".join(lines), "utf-8")
    after = cuelock.analyse("data")
    assert after.quality.trials[0] == len(rows) - 1
    if protocol == "casino":
        assert [*after.fits.nll] == [*before.fits.nll]
    else:
        # The no-go may have been a lost go, so it alone is not scored.
        fit = after.fits.iloc[-1]
        parameters = fit[["alpha", "beta", "b", "pi"]].tolist()
        own = plain.nll("M3", rows[:trial], parameters) - plain.nll("M3", rows[: trial - 1], parameters)
        assert fit.nll == pytest.approx(plain.nll("M3", rows, parameters) - own)


def test_recordings_with_and_without_the_screens_delay_are_not_pooled_silently():
    def run(who, tests, erp=True):
        return cuelock.Run(who, "casino", [], header={"applied_timing_tests": tests}, erp=erp)

    early, late, without_eeg = run("01", []), run("02", [{"delay_ms": 23}]), run("03", [], None)
    (note,) = mixed_screen_delays([early, late, without_eeg])
    assert "in 1 of 2 runs" in note and ": 01." in note and "--rig rig.toml" in note
    assert not [*mixed_screen_delays([late, without_eeg]), *mixed_screen_delays([early, without_eeg])]
