import statistics
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.casino import players as casino
from tasks.errors import TaskError
from tasks.gonogo import players as gonogo
from tasks.gonogo.rules import Target
from tasks.players import Player
from tasks.random_draws import RandomGenerator
from tasks.steps import Ask

EVERYONE = casino.PLAYERS | gonogo.PLAYERS


@pytest.mark.parametrize("kind", EVERYONE.values())
def test_participants_differ_as_their_distributions_say(kind):
    chance = RandomGenerator(0)
    people = [kind(None, chance, {}).parameters for _ in range(1500)]
    for name, trait in kind.distributions.items():
        values = [person[name] for person in people]
        assert trait.low <= min(values) and max(values) <= trait.high
        assert statistics.fmean(values) == pytest.approx(trait.mean, abs=0.1 * trait.sd)
        assert statistics.stdev(values) == pytest.approx(trait.sd, rel=0.1)


def test_fixing_one_parameter_leaves_the_others_as_they_were():
    free, fixed = (
        gonogo.PLAYERS["M3"](None, RandomGenerator(1), given).parameters for given in ({}, {"pi": 0})
    )
    assert fixed == free | {"pi": 0} != free


@pytest.mark.parametrize(
    ("name", "value"),
    [("alpha", 1.5), ("beta", -1), ("miss_rate", float("nan")), ("win_rt_s", 530), ("pi", 1)],
)
def test_a_parameter_that_is_out_of_range_or_not_the_models_is_refused(name, value):
    with pytest.raises(TaskError, match=name):
        gonogo.PLAYERS["M2"](None, RandomGenerator(0), {name: value})


@given(st.integers(), st.floats(0.1, 60), st.floats(0.01, 60))
def test_a_reaction_comes_inside_its_window_or_not_at_all(seed, mean_s, window_s):
    seconds = Player(None, RandomGenerator(seed), {}).reaction_time_s(
        mean_s, 0.5, Ask(Target(), {}, window_s)
    )
    assert seconds is None or 0 < seconds < window_s


def test_a_player_learns_each_shape_from_what_the_screens_show():
    player, pressed = (
        gonogo.PLAYERS["M1"](None, RandomGenerator(0), {"alpha": 1, "beta": 50, "miss_rate": 0}),
        {},
    )
    for trial, shape in enumerate(("star", "heart") * 3):
        player.read_facts(trial, {"shape": shape})
        pressed[shape] = player.answer(Ask(Target(), {"space": "go"}, 9)) is not None
        outcome = 1 if pressed[shape] == (shape == "star") else -1
        player.read_facts(trial, {"go": int(pressed[shape]), "outcome": outcome})
    assert pressed == {"star": True, "heart": False}


def test_importing_the_players_loads_no_numerical_library():
    code = "import sys, tasks.casino.players, tasks.gonogo.players; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "scipy", "pandas"} & {*loaded.split()}
