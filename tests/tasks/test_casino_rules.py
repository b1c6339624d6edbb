from collections import Counter, defaultdict
from statistics import mean

import pytest
from pytest import approx

from cuelock.data.tables import trial_rows
from tasks.steps import Ask
from tests.virtual import of_kind, play, timeline

ONE = ("blocks=1", "trials_per_block=1")


def pressing(*keys, rt=0.5):
    """Answer each window of a trial with the next of `keys`; None lets it pass."""
    left = {}

    def script(step, part):
        if not isinstance(step, Ask):
            return []
        key = left.setdefault(part.trial, list(keys)).pop(0)
        return [(key, rt)] if key else []

    return script


@pytest.fixture(scope="module")
def many():
    return [play("casino", seed=seed) for seed in range(60)]


def test_a_trial_follows_the_papers_steps():
    steps = timeline(play("casino", *ONE, script=pressing("j", "f", "m")))
    assert [step["screen"] for step in steps] == ["fixation", "doors", "doors"] + ["machines"] * 7
    assert [step["lasted"] for step in steps] == approx([1, 0.5, 1, 0.5, 1, 1, 0.5, 1, 2, 1], abs=0.018)
    assert steps[2]["shows"]["chosen"] == "right"
    rooms = [step["shows"] for step in steps[3:]]
    assert [room["playing"] for room in rooms] == [None, "top_left", "top_left", None] + ["bottom_right"] * 3
    assert [len(room["points"]) for room in rooms] == [0, 0, 1, 1, 1, 2, 2]
    assert [room["bar"] == "neutral" for room in rooms] == [True] * 6 + [False]
    assert ["code" in step for step in steps] == [0, 1, 0, 1, 0, 1, 1, 0, 1, 1]


def test_the_keys_are_the_papers():
    steps = timeline(play("casino", *ONE, script=pressing("f", "c", "j")))
    assert steps[1]["options"] == {"f": "left", "j": "right"}
    assert steps[3]["options"] == {"f": "top_left", "j": "top_right", "c": "bottom_left", "m": "bottom_right"}


def test_the_played_machines_key_does_nothing_and_is_logged():
    def script(step, part):
        return {"doors": [("f", 0.2)], "machines/first": [("c", 0.2)]}.get(
            step.marker, [("c", 0.2), ("j", 0.4)] if step.marker == "machines/second" else []
        )

    journal = play("casino", *ONE, script=script)
    (row,) = trial_rows(journal)
    assert (row["slot1"], row["slot2"], row["slot2_rt"]) == ("bottom_left", "top_right", approx(0.4))
    assert [(p["key"], "code" in p) for p in of_kind(journal, "press")][2:] == [("c", False), ("j", True)]


@pytest.mark.parametrize(
    ("keys", "status", "marker", "cents"),
    [
        ([None], "door_timeout", "timeout/door", -2),
        (["f", None], "slot_timeout", "timeout/slot1", -1),
        (["f", "f", None], "slot_timeout", "timeout/slot2", -1),
    ],
)
def test_a_timeout_ends_a_trial_that_still_counts(keys, status, marker, cents):
    journal = play("casino", "blocks=1", "trials_per_block=2", "door_penalty_cents=2", script=pressing(*keys))
    rows, steps = trial_rows(journal), timeline(journal)
    assert [(row["status"], row["cents"], row["win"]) for row in rows] == [(status, cents, None)] * 2
    assert rows[1]["balance_cents"] == 500 + 2 * cents
    assert (steps[-1]["screen"], steps[-1]["marker"]) == ("too_slow", marker)
    assert [step["lasted"] for step in steps[-2:]] == approx([3, 1], abs=0.017)


def test_a_missed_door_costs_a_cent_by_default():
    assert trial_rows(play("casino", *ONE, script=pressing(None)))[0]["cents"] == -1


def test_four_blocks_of_38_with_the_balance_at_each_rest(many):
    rows, rests = trial_rows(many[0]), of_kind(many[0], "screen", screen="rest")
    assert [(row["trial"], row["block"]) for row in rows] == [(n + 1, n // 38 + 1) for n in range(152)]
    assert rows[0]["balance_cents"] - rows[0]["cents"] == 500
    assert [rest["shows"]["balance_cents"] for rest in rests] == [
        rows[n]["balance_cents"] for n in (37, 75, 113)
    ]


def test_machines_pay_with_their_own_probability_through_all_blocks(many):
    paid, layouts = defaultdict(list), set()
    for journal in many:
        odds = journal.header["plans"]["trial"]["given"]["odds"]
        assert all(sorted(machines.values()) == [0.3, 0.4, 0.6, 0.7] for machines in odds.values())
        layouts.add(str(odds))
        for row in trial_rows(journal):
            for n in "12":
                paid[odds[row["casino"]][row[f"slot{n}"]]].append(row[f"slot{n}_points"] / 5)
    assert {odds: mean(all_) for odds, all_ in paid.items()} == approx({p: p for p in paid}, abs=0.025)
    assert len(layouts) > 50


def test_the_points_and_the_casino_decide_the_money(many):
    wins, rows = defaultdict(list), [row for journal in many for row in trial_rows(journal)]
    for row in rows:
        wins[row["slot1_points"] + row["slot2_points"], row["casino"] == "left"].append(row["win"])
        assert row["cents"] == (10 if row["win"] else -10)
    assert [mean(wins[points, better]) for points in (0, 10) for better in (0, 1)] == [0, 0, 1, 1]
    assert (mean(wins[5, True]), mean(wins[5, False])) == approx((0.6, 0.4), abs=0.03)
    assert mean(row["cents"] for row in rows) == approx(0, abs=0.35)


def test_decks_deal_exact_proportions():
    for seed in range(5):
        journal = play("casino", "outcomes=deck", script=pressing("f", "f", "j"), seed=seed)
        rows, odds = trial_rows(journal), journal.header["plans"]["trial"]["given"]["odds"]["left"]
        for start in range(0, 150, 10):
            assert sum(row["slot1_points"] for row in rows[start : start + 10]) == approx(
                50 * odds["top_left"]
            )
        assert sum([row["win"] for row in rows if not row["predictable"]][:30]) == 18


@pytest.mark.parametrize(("name", "good", "win_bar"), [("casino", 5, "green"), ("casino-reversed", 0, "red")])
def test_codes_alone_give_each_contrast_by_good_and_bad(name, good, win_bar):
    journal, meanings = play(name), defaultdict(set)
    for row in trial_rows(journal):
        steps = timeline(journal, row["trial"])
        first, second = row["slot1_points"] == good, row["slot2_points"] == good
        meanings[steps[5]["code"]].add(("first", first))
        meanings[steps[8]["code"]].add(("second", second, first))
        meanings[steps[9]["code"]].add(("bar", row["win"], first == second))
        assert (steps[9]["shows"]["bar"] == win_bar) == row["win"]
        assert first != second or row["win"] == first
    assert Counter(map(len, meanings.values())) == {1: 10}
    assert (meanings[25], meanings[36], meanings[42]) == ({("first", 1)}, {("second", 1, 0)}, {("bar", 1, 0)})
