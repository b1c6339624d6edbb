from random import Random

from pytest import approx

from hardware.frames import FrameGrid, Refresh


def test_the_rate_survives_a_few_missed_frames():
    refresh = Refresh.of([n / 59.94 for n in range(45) if n not in (7, 30)])
    assert refresh.steady and refresh.hz == approx(59.94)


def test_flips_that_wait_for_no_refresh_are_not_steady():
    assert not Refresh.of([n * 0.005 + (n + 1) // 2 * 0.0015 for n in range(40)]).steady


def test_the_grid_learns_the_true_rate_and_ignores_a_flip_that_returned_late():
    noise, grid = Random(0), FrameGrid(1 / 59.96, 0)
    for frame in range(60, 6000, 60):
        grid.observe(frame / 59.94 + noise.uniform(0, 0.0002))
    grid.observe(6000 / 59.94 + 0.007)
    assert grid.nearest(9000 / 59.94 + 0.004) == approx(9000 / 59.94, abs=0.0005)


def test_the_grid_follows_a_refresh_that_has_really_moved():
    grid = FrameGrid(1 / 60, 0)
    for moment in (1, 2.007, 3.007):
        grid.observe(moment)
    assert grid.nearest(4.003) == approx(4.007)
