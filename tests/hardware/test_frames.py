from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from hardware.frames import FrameGrid, Refresh


def test_the_rate_survives_a_few_missed_frames():
    refresh = Refresh.of([n / 59.94 for n in range(45) if n not in (7, 30)])
    assert refresh.steady and refresh.hz == approx(59.94)


def test_flips_that_wait_for_no_refresh_are_not_steady():
    assert not Refresh.of([n * 0.005 + (n + 1) // 2 * 0.0015 for n in range(40)]).steady


def test_a_busy_pc_that_wakes_us_late_now_and_then_is_steady():
    refresh = Refresh.of([n / 60 + (0.004 if n % 5 == 2 else 0) for n in range(40)])
    assert refresh.steady and refresh.hz == approx(60)


def flip(grid, refresh, late_s):
    """Return the onset that the grid gives a flip which waited for this refresh."""
    asked_at = refresh - grid.swap_ahead_s
    returned_at = max(refresh, grid.wake_at(asked_at)) + late_s
    onset = grid.onset(asked_at, returned_at)
    grid.observe(onset, returned_at - onset)
    return onset


@given(st.integers(0, 2**32), st.floats(59.9, 60.1), st.floats(-0.0003, 0.0003))
def test_the_grid_learns_the_true_rate_and_dates_a_flip_that_returned_late(seed, hz, rate_error):
    noise, grid, frame, errors = Random(seed), FrameGrid((1 + rate_error) / hz, 0.0001), 0, []
    for n in range(200):
        frame += noise.randint(6, 120)
        late_s = noise.uniform(0.002, 0.012) if n > 20 and n % 4 == 0 else noise.uniform(0, 0.0001)
        errors.append(flip(grid, frame / hz, late_s) - frame / hz)
    assert max(map(abs, errors)) < 0.0002
    assert grid.nearest((frame + 3000) / hz + 0.004) == approx((frame + 3000) / hz, abs=0.0005)


def test_two_flips_that_are_equally_late_do_not_move_the_grid():
    grid = FrameGrid(1 / 60, 0)
    assert [flip(grid, second, 0.004 * (second in (3, 4))) for second in range(1, 7)] == approx(
        [1, 2, 3, 4, 5, 6]
    )


@pytest.mark.parametrize("moved_s", [0.007, -0.004])
def test_the_grid_follows_a_refresh_that_has_really_moved(moved_s):
    grid = FrameGrid(1 / 60, 0)
    onsets = [flip(grid, second + (moved_s if second > 2 else 0), 0) for second in range(1, 11)]
    assert onsets[-2:] == approx([9 + moved_s, 10 + moved_s])
