"""Which cues a participant gets."""

from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stimuli.composition import compose
from tasks.errors import TaskError
from tasks.gonogo.cues import ORIGINAL_SHAPES, PRACTICE_SHAPES
from tasks.gonogo.rules import Cue
from tasks.random_draws import RandomGenerator
from tasks.task import Setup
from tests.stimuli.looks import look_of, photograph, protocol_of

VERSIONS = ("monetary", "social")
RULES = {
    (version, shapes): protocol_of(f"gonogo-{version}", shapes=shapes, trials_per_condition=1).rules()
    for version, shapes in product(VERSIONS, ("neutral", "original"))
}


def cues(rules, who, session=1, kept=None, materials=None):
    setup = Setup(
        who, RandomGenerator(0), {} if kept is None else kept, materials or {"faces": ["f"]}, session
    )
    return rules.plan(setup).given["shapes"]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.from_regex("[A-Za-z0-9]{1,6}", fullmatch=True),
    st.lists(st.sampled_from(["neutral", "original"]), min_size=6, max_size=6),
)
def test_no_shape_comes_twice_in_three_sessions_on_any_pcs_even_if_the_setting_changes(who, sets):
    runs = zip(product((1, 2, 3), VERSIONS), sets, strict=True)
    met = [
        cue for (session, version), own in runs for cue in cues(RULES[version, own], who, session).values()
    ]
    assert len({*met}) == 24 and not {*met} & {*PRACTICE_SHAPES}


def test_whoever_had_the_original_shapes_meets_none_of_them_by_default():
    kept = {}
    assert {*cues(RULES["monetary", "original"], "07", kept=kept).values()} < {*ORIGINAL_SHAPES}
    for session, version in product((1, 2, 3), VERSIONS):
        assert not {*cues(RULES[version, "neutral"], "07", session, kept).values()} & {*ORIGINAL_SHAPES}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    ("numbers", "shapes"), [(range(1, 9), 8), (range(9, 17), 8), (range(1, 25), 24), (range(1, 49, 2), 24)]
)
def test_each_shape_has_each_condition_once_also_among_those_with_one_order(version, numbers, shapes):
    for session in (1, 2, 3):
        pairs = Counter(
            pair for n in numbers for pair in cues(RULES[version, "neutral"], f"P{n:02}", session).items()
        )
        assert len(pairs) == 4 * shapes and {*pairs.values()} == {1}


def test_a_fourth_session_is_refused_with_the_remedy():
    with pytest.raises(TaskError, match=r"session 4 of 07.*cover 3 sessions.*cue_pictures"):
        cues(RULES["monetary", "neutral"], "07", 4)


def test_a_labs_pictures_are_new_in_each_session_even_after_more_are_added(tmp_path):
    def add(names, level):
        for n, name in enumerate(names):
            photograph(tmp_path / f"{name}.png", level=level + 2 * n)

    def session(number):
        runs = [protocol_of(f"gonogo-{version}", cue_pictures=tmp_path) for version in VERSIONS]
        return {
            cue
            for run in runs
            for cue in cues(run.rules(), "07", number, kept, run.materials(real=False)).values()
        }

    kept = {}
    add(["drop", *"efghijk"], 100)
    first = session(4)
    with pytest.raises(TaskError, match=r"needs 8 pictures that 07 has not seen.*has 0"):
        session(5)
    add("abclmnop", 200)
    assert session(4) == first and len(first | session(5)) == 16

    look = look_of("gonogo-monetary", cue_pictures=tmp_path)
    assert compose(look, Cue("drop.png"))[0].drawing.size == pytest.approx((4.8, 6))
    assert compose(look, Cue("drop"))[0].drawing.name == "drop"
    (tmp_path / "drop.png").unlink()
    with pytest.raises(TaskError, match="is gone"):
        session(4)
    elsewhere = type(look)(look.settings, look.with_substitutes(look.materials))
    assert compose(elsewhere, Cue("drop.png"))[0].drawing.text == "drop.png"


def test_a_bad_folder_of_pictures_is_refused(tmp_path):
    def refused(message, folder=tmp_path):
        with pytest.raises(TaskError, match=message):
            look_of("gonogo-monetary", cue_pictures=folder)

    refused("There is no folder", tmp_path / "gone")
    refused("has no pictures")
    photograph(tmp_path / "a.png"), photograph(tmp_path / "b.PNG")
    refused(r"b\.PNG is a copy of a\.png")
    (tmp_path / "0.png").write_text("no picture")
    refused(r"0\.png cannot be read")
