import statistics
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.casino import players as casino
from tasks.errors import TaskError
from tasks.gonogo import players as gonogo
from tasks.gonogo.rules import Cue, Outcome, Target
from tasks.random_draws import RandomGenerator
from tasks.steps import Ask
from tasks.traits import reaction_s

EVERYONE = casino.PLAYERS | gonogo.PLAYERS


@pytest.mark.parametrize("kind", EVERYONE.values())
def test_participants_differ_as_their_traits_say(kind):
    chance = RandomGenerator(0)
    people = [kind(None, chance, {}).parameters for _ in range(1500)]
    for name, trait in kind.traits.items():
        values = [person[name] for person in people]
        assert trait.bounds[0] <= min(values) and max(values) <= trait.bounds[1]
        assert statistics.fmean(values) == pytest.approx(trait.mean, abs=0.1 * trait.sd)
        assert statistics.stdev(values) == pytest.approx(trait.sd, rel=0.1)


def test_fixing_one_parameter_leaves_the_others_as_they_were():
    free, fixed = (gonogo.M3(None, RandomGenerator(1), given).parameters for given in ({}, {"pi": 0}))
    assert fixed == free | {"pi": 0} != free


@pytest.mark.parametrize(
    ("name", "value"),
    [("alpha", 1.5), ("beta", -1), ("miss_rate", float("nan")), ("win_rt_s", 530), ("pi", 1)],
)
def test_a_parameter_that_is_out_of_range_or_not_the_models_is_refused(name, value):
    with pytest.raises(TaskError, match=name):
        gonogo.M2(None, RandomGenerator(0), {name: value})


@given(st.integers(), st.floats(0.1, 60), st.floats(0.01, 60))
def test_a_reaction_comes_inside_its_window_or_not_at_all(seed, mean_s, window_s):
    seconds = reaction_s(RandomGenerator(seed), mean_s, 0.5, window_s)
    assert seconds is None or 0 < seconds < window_s


def test_a_player_learns_each_shape_from_the_screens_alone():
    player, pressed = gonogo.M1(None, RandomGenerator(0), {"alpha": 1, "beta": 50, "miss_rate": 0}), {}
    for shape in ("star", "heart") * 3:
        player.see(Cue(shape))
        pressed[shape] = player.answer(Ask(Target(), {"space": "go"}, 9)) is not None
        player.see(Outcome(1 if pressed[shape] == (shape == "star") else -1, None))
    assert pressed == {"star": True, "heart": False}


def test_importing_the_players_loads_no_numerical_library():
    code = "import sys, tasks.casino.players, tasks.gonogo.players; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "scipy", "pandas"} & {*loaded.split()}
