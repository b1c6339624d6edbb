"""Practice to a criterion, through the runner and the journal."""

from dataclasses import replace
from random import Random

import pytest

from cuelock.data.journal import as_stored
from cuelock.data.progress import Progress
from cuelock.data.tables import trial_rows
from cuelock.running.replay import replay
from tasks.steps import Ask
from tests.stimuli.looks import look_of, words_on
from tests.virtual import of_kind, play

SHORT = {"casino": ("blocks=1", "trials_per_block=1"), "gonogo-monetary": ("trials_per_condition=1",)}
ON_TIME, EARLY, LATE = {"target": 0.4}, {"cue": 0.4}, {"target": 1.3}


def practise(presses, *changes, name="gonogo-monetary", operator=("return",)):
    """`presses(trial)` says when space is pressed on each kind of screen. `operator` has their choices."""
    choices = iter(operator)

    def script(step, part):
        if step.screen.kind == "operator_called":
            return [("space", 0.5), ("return", 1)]
        if step.screen.kind == "operator_chooses":
            return [(next(choices), 1)]
        if part.phase != "practice":
            return None
        seconds = presses(part.trial).get(step.screen.kind)
        return [] if seconds is None else [("space", seconds)]

    journal = play(name, *SHORT[name], *changes, script=script, attended=True)
    assert journal.finished and replay(journal).scheduler.upcoming() is None
    return journal


def shown(journal, kind):
    return [as_stored(screen.get("shows")) for screen in of_kind(journal, "screen", screen=kind)]


def summary(journal):
    return "\n".join(Progress.of(journal).summary())


def test_responses_in_time_pass_in_one_round_whichever_action_is_correct():
    journal = practise(lambda trial: ON_TIME if trial == 1 else {})
    assert "Practice: passed in round 1 (8 trials: 0 too early, 0 too slow)." in summary(journal)
    assert not shown(journal, "mistimed") and len(shown(journal, "outcome")) == 8 + 4


@pytest.mark.parametrize(
    ("presses", "mistake", "column"),
    [
        (EARLY, "too_early", "early_press"),
        ({"fixation": 0.2}, "too_early", "early_press"),
        (LATE, "too_slow", "late_press"),
    ],
)
def test_a_mistimed_press_gets_its_message_in_place_of_the_outcome_and_the_round_is_repeated(
    presses, mistake, column
):
    journal = practise(lambda trial: presses if trial <= 3 else ON_TIME)
    assert shown(journal, "mistimed") == [{"mistake": mistake}] * 3
    assert shown(journal, "practice_repeats") == [{"mistakes": [mistake]}]
    rows = trial_rows(journal, "practice")
    assert [(row["status"], row[column], row["outcome"]) for row in rows[:3]] == [(mistake, 1, None)] * 3
    assert [row["block"] for row in rows] == [1] * 8 + [2] * 8
    assert "passed in round 2 (16 trials" in summary(journal)
    assert journal.header["plans"]["trial"] == practise(lambda _: ON_TIME).header["plans"]["trial"]


@pytest.mark.parametrize(("changes", "rounds"), [((), 1), (("practice_criterion=0.8",), 2)])
def test_the_criterion_is_a_share_of_the_trials(changes, rounds):
    journal = practise(lambda trial: EARLY if trial <= 2 else ON_TIME, *changes)
    assert f"passed in round {rounds}" in summary(journal)


@pytest.mark.parametrize(
    ("name", "presses", "why"),
    [
        ("gonogo-monetary", EARLY, "responses too early"),
        ("gonogo-monetary", {}, "no response"),
        ("casino", {}, "too slow"),
    ],
)
def test_three_failed_rounds_call_the_operator_whom_the_participants_key_cannot_send_away(name, presses, why):
    journal = practise(lambda _: presses, name=name)
    assert len(shown(journal, "practice_repeats")) == 2 and not of_kind(journal, "screen", phase="pause")
    assert [press.get("choice") for press in of_kind(journal, "press", phase="practice_failed")] == [
        None,
        "continue",
        "go_on",
    ]
    (called,) = of_kind(journal, "screen", screen="operator_called")
    waiting = Progress.of(replace(journal, events=journal.events[: journal.events.index(called) + 1]))
    assert f"not passed in 3 rounds ({why})" in waiting.problem and not Progress.of(journal).problem
    assert "NOT passed in 3 rounds, and the operator went on" in summary(journal)


def test_the_operator_can_repeat_the_instructions_and_the_practice():
    journal = practise(
        lambda trial: EARLY if trial <= 32 else ON_TIME, "practice_rounds=2", operator=["space"] * 2
    )
    assert len(shown(journal, "page")) == 3 * 5
    assert (
        "passed in round 5 (40 trials: 32 too early, 0 too slow). The instructions were repeated 2 times."
        in summary(journal)
    )


def test_no_rounds_means_one_pass_without_messages():
    journal = practise(lambda _: EARLY, "practice_rounds=0")
    assert [row["status"] for row in trial_rows(journal, "practice")] == ["complete"] * 8
    assert not shown(journal, "mistimed") and "Practice" not in summary(journal)


@pytest.mark.parametrize("seed", range(12))
def test_a_practice_with_presses_at_any_time_replays_and_if_cut_anywhere_goes_on_from_there(seed):
    rng = Random(seed)

    def presses(_):
        return {
            kind: rng.choice([rng.uniform(0, 1.1), 0.99, 1.01])
            for kind in ("cue", "fixation", "target", "blank")
            if rng.random() < 0.25
        }

    journal = practise(presses, "practice_trials=3", "practice_rounds=2", operator=["space", "return"])
    ends = [n for n, event in enumerate(journal.events[:-3]) if event["event"] == "end"]
    for n in rng.sample(ends, 5):
        upcoming = replay(replace(journal, events=journal.events[: n + 1])).scheduler.upcoming()
        following = next(event for event in journal.events[n:] if event["event"] == "screen")
        assert (upcoming.phase, upcoming.trial) == (following["phase"], following.get("trial"))


PASSIVE = """
import cuelock as cl

class Viewing(cl.Task):
    markers, columns = {}, {}

    def plan(self, setup):
        return cl.Plan([[{}] * 15] * 2)

    def play(self, trial):
        yield cl.Show(cl.Fixation(), 1)

experiment = cl.Experiment(Viewing, cl.Look)
"""


def test_a_task_without_responses_shows_no_keys_and_waits_for_none(tmp_path):
    (script := tmp_path / "viewing.py").write_text(PASSIVE, "utf-8")
    asked = []

    def watch(step, part):
        asked.extend([step.screen] if isinstance(step, Ask) else [])

    journal = play(str(script), "practice_trials=1", script=watch, attended=True)
    assert journal.finished and [screen.kind for screen in asked] == [
        "practice_starts",
        "task_starts",
        "rest",
    ]
    for screen in asked:
        words = words_on(look_of(str(script)), screen)
        assert "fingers" not in words and "F" not in words.splitlines()
