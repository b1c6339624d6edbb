from collections import Counter, defaultdict
from statistics import mean, pstdev

import pytest
from pytest import approx

from cuelock.data.payment import Payment
from cuelock.data.progress import Progress
from cuelock.data.tables import trial_rows
from tests.virtual import of_kind, play, timeline

FEW = "trials_per_condition=1"
STEADY = "max_silent_trials=1000"


def on(**presses):
    """Press space on the named screens, so many seconds after their onsets."""
    return lambda step, part: [("space", seconds) for seconds in presses.get(step.screen.kind, [])]


def test_a_trial_follows_the_papers_steps():
    journal = play("gonogo-monetary", STEADY, script=on())
    trials = [timeline(journal, trial) for trial in range(1, 181)]
    assert [step["screen"] for step in trials[0]] == [
        "cue",
        "fixation",
        "target",
        "blank",
        "outcome",
        "fixation",
    ]
    cue, wait, target, delay, outcome, iti = ([steps[n]["lasted"] for steps in trials] for n in range(6))
    assert cue + target + delay + outcome == approx([1] * 540 + [2] * 180, abs=1e-5)
    for drawn, low, high in ((wait, 0.25, 2), (iti, 1, 2)):
        assert low - 1e-5 <= min(drawn) < low + 0.1 and high - 0.1 < max(drawn) <= high + 1e-5
        assert (mean(drawn), pstdev(drawn)) == approx(((low + high) / 2, (high - low) / 12**0.5), abs=0.1)


@pytest.mark.parametrize("script", [None, on(), on(target=[0.4])])
def test_exactly_9_of_45_mislead_whatever_the_participant_does(script):
    rows = trial_rows(play("gonogo-monetary", STEADY, script=script))
    misled = Counter()
    for row in rows:
        assert row["correct"] == (row["go"] == (row["condition"] in ("go_to_win", "go_to_avoid")))
        better = 1 if row["condition"].endswith("win") else 0
        assert row["outcome"] in (better, better - 1) and row["cents"] == 25 * row["outcome"]
        misled[row["condition"]] += (row["outcome"] == better) != row["correct"]
    assert list(misled.values()) == [9] * 4
    assert list(Counter(row["condition"] for row in rows).values()) == [45] * 4
    assert [row["misleading"] for row in rows] == [
        r["misleading"] for r in trial_rows(play("gonogo-monetary"))
    ]


def test_independent_outcomes_are_coin_flips():
    runs = [trial_rows(play("gonogo-monetary", "outcomes=independent", seed=seed)) for seed in range(30)]
    counts = [sum(row["misleading"] for row in rows) for rows in runs]
    assert mean(counts) == approx(36, abs=3) and pstdev(counts) == approx(5.4, abs=2)
    assert len({tuple(row["condition"] for row in rows) for rows in runs}) == 30


def test_no_shape_is_in_both_versions_even_on_two_pcs():
    cues = set()
    for who in range(12):
        runs = [
            play(name, FEW, who=str(who), seed=len(name), kept={})
            for name in ("gonogo-monetary", "gonogo-social")
        ]
        rows = [row for journal in runs for row in trial_rows(journal)]
        assert len({row["shape"] for row in rows}) == 8
        cues |= {row["shape"] for row in rows if row["condition"] == "go_to_win"}
    assert len(cues) >= 7


def test_the_social_version_shows_36_peoples_faces_and_no_money():
    rows = [row for seed in range(4) for row in trial_rows(play("gonogo-social", seed=seed))]
    assert all((row["face"] is None) == (row["outcome"] == 0) and row["balance_cents"] == 0 for row in rows)
    assert len({row["face"] for row in rows} - {None}) == 36


def test_a_blink_break_after_every_10_trials_waits_for_a_key():
    def script(step, part):
        return [("space", 30)] if step.screen.kind == "rest" else None

    screens = of_kind(play("gonogo-monetary", script=script, attended=True), "screen")
    rests = [n for n, screen in enumerate(screens) if screen["screen"] == "rest"]
    assert [screens[n - 1]["trial"] for n in rests] == list(range(10, 180, 10))
    for n in rests:
        assert screens[n + 1]["t"] - screens[n]["t"] == approx(30, abs=0.02)
        assert (screens[n + 1]["screen"], screens[n + 2]["t"] - screens[n + 1]["t"]) == (
            "fixation",
            approx(2),
        )


@pytest.mark.parametrize(("changes", "shown"), [((), False), (("balance_in_breaks=true",), True)])
def test_a_break_shows_no_balance_unless_set_to(changes, shown):
    (rest,) = of_kind(play("gonogo-monetary", FEW, "break_every=2", *changes), "screen", screen="rest")
    assert (rest["shows"]["balance_cents"] is not None) == shown


@pytest.mark.parametrize(("ends", "lasts"), [("true", 0.4167), ("false", 1)])
def test_the_circle_goes_at_the_press_unless_set_to_stay(ends, lasts):
    journal = play("gonogo-monetary", FEW, f"target_ends_on_press={ends}", script=on(target=[0.405]))
    assert [step["lasted"] for step in timeline(journal)[2:4]] == approx([lasts, 1], abs=1e-4)
    assert trial_rows(journal)[0]["rt"] == approx(0.405)


@pytest.mark.parametrize(
    ("presses", "go", "early", "late"),
    [
        ({"cue": [0.5]}, 0, 1, 0),
        ({"cue": [0.5], "target": [0.3]}, 1, 1, 0),
        ({"target": [0.00001]}, 1, 0, 0),
        ({"target": [0.9999]}, 1, 0, 0),
        ({"target": [1.0001]}, 0, 0, 1),
        ({"outcome": [0.5]}, 0, 0, 1),
        ({"target": [0.301, 0.305]}, 1, 0, 0),
    ],
)
def test_a_press_belongs_to_the_response_window_that_its_time_falls_in(presses, go, early, late):
    journal = play("gonogo-monetary", FEW, script=on(**presses))
    assert {(row["go"], row["early_press"], row["late_press"]) for row in trial_rows(journal)} == {
        (go, early, late)
    }
    assert len(of_kind(journal, "press")) == 4 * sum(map(len, presses.values()))
    assert len(of_kind(journal, "marker", code=76)) == 4 * go


def test_codes_alone_give_version_condition_and_outcome():
    meanings = defaultdict(set)
    for name in ("gonogo-monetary", "gonogo-social"):
        journal = play(name)
        for row in trial_rows(journal):
            cue, _, target, _, outcome, _ = timeline(journal, row["trial"])
            meanings[cue["code"]].add((name, row["condition"]))
            meanings[target["code"]].add((name, "circle"))
            meanings[outcome["code"]].add((name, row["condition"], row["outcome"]))
    assert Counter(map(len, meanings.values())) == {1: 2 * (4 + 1 + 8)}


def test_a_negative_total_pays_no_bonus_but_the_time():
    progress = Progress.of(play("gonogo-monetary", "reward_cents=0"))
    payment = Payment([progress])
    assert progress.balance_cents < 0 == payment.winnings_cents
    assert payment.total_cents(minutes=90) == 2250
