"""What a real PsychoPy window shows, measured from its screenshots."""

import json
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from stimuli.composition import compose
from tasks.gonogo.cues import NEUTRAL_SHAPES, ORIGINAL_SHAPES
from tests.lab import ROOT, virtual_screen
from tests.stimuli.in_window import SHOTS
from tests.stimuli.looks import RESOLUTIONS, look_of, luminance, px_per_deg

BACKGROUND = 0x40
pytestmark = pytest.mark.xdist_group("stimuli")


@pytest.fixture(scope="module")
def folder_for(tmp_path_factory):
    @cache
    def take(resolution):
        folder = tmp_path_factory.mktemp("shots")
        command = [sys.executable, "-m", "tests.stimuli.in_window", *map(str, resolution), folder]
        with virtual_screen(*resolution) as environment:
            subprocess.run(command, cwd=ROOT, env=environment, check=True, timeout=200)
        return folder

    return take


@pytest.fixture(params=RESOLUTIONS, ids=lambda size: "{}x{}".format(*size))
def resolution(request):
    return request.param


@pytest.fixture
def shot(folder_for, resolution):
    return lambda name: read(folder_for(resolution), name)


@pytest.fixture
def pixels(resolution):
    return lambda degrees, slack=1.5: pytest.approx(np.multiply(degrees, px_per_deg(resolution)), abs=slack)


def read(folder, name):
    with Image.open(folder / f"{name}.bmp") as image:
        return np.asarray(image.convert("RGB"), int)


def differs(image, other=BACKGROUND):
    return np.abs(image - other).max(axis=2) > 2


def extent(mask):
    return np.array([np.ptp(np.flatnonzero(mask.any(axis=axis))) + 1 for axis in (0, 1)])


def middle(mask):
    """Pixels right of and above the middle of the screen."""
    xs, ys = (np.flatnonzero(mask.any(axis=axis)) for axis in (0, 1))
    return np.array([xs[0] + xs[-1] + 1 - mask.shape[1], mask.shape[0] - ys[0] - ys[-1] - 1]) / 2


def test_each_door_is_six_degrees_high(shot, pixels):
    for half in np.hsplit(differs(shot("doors")), 2):
        assert extent(half)[1] == pixels(6)


def test_the_casino_fills_its_scene(shot, pixels):
    assert extent(differs(shot("room"))) == pixels([13.9, 9.8])


def test_each_machine_is_six_degrees_wide(shot, pixels):
    # Every machine changes colour between two of these screens, and the wall behind them does not.
    changed = differs(shot("room"), shot("running")) | differs(shot("room"), shot("neutral"))
    for half in np.vsplit(changed, 2):
        for quarter in np.hsplit(half, 2):
            assert extent(quarter)[0] == pixels(6)


def test_points_change_only_the_centre_of_their_machine(shot, pixels):
    machine = differs(shot("room"), shot("neutral"))
    machine[machine.shape[0] // 2 :] = machine[:, machine.shape[1] // 2 :] = False
    changed = differs(shot("running"), shot("points"))
    assert middle(changed) == pytest.approx(middle(machine), abs=2)
    assert (extent(changed) < extent(machine) * 0.6).all()


def test_the_outcome_changes_only_the_bars_hue(shot):
    bars = {name: shot(name) for name in ("neutral", "green", "red")}
    centres = {name: image[image.shape[0] // 2, image.shape[1] // 2] for name, image in bars.items()}
    assert np.ptp(centres["neutral"]) == 0
    for name, channel in (("red", 0), ("green", 1)):
        assert centres[name][channel] > 3 * np.delete(centres[name], channel).max()
        assert luminance(centres[name]) == pytest.approx(luminance(centres["neutral"]), rel=0.005)
        changed = differs(bars[name], bars["neutral"])
        assert ndimage.label(changed)[1] == 1
        assert middle(changed) == pytest.approx([0, 0], abs=1)


def test_go_nogo_stimuli_are_six_degrees_and_centred(shot, pixels):
    for name in (*ORIGINAL_SHAPES, "target", "win", "nothing", "loss", "face"):
        mask = differs(shot(name))
        assert extent(mask).max() == pixels(6), name
        assert middle(mask) == pytest.approx([0, 0], abs=1.5), name


def test_shapes_have_one_area_and_one_brightness(shot):
    images = [shot(name) for name in ORIGINAL_SHAPES]
    areas = [(image[..., 2] - BACKGROUND).sum() for image in images]
    assert np.ptp(areas) / np.mean(areas) < 0.01
    assert len({tuple(image.max(axis=(0, 1))) for image in images}) == 1


def test_the_shapes_of_all_sessions_have_one_size_area_and_brightness(folder_for):
    images = [read(folder_for((1024, 768)), name)[250:520, 380:650] for name in np.ravel(NEUTRAL_SHAPES)]
    areas = [(image[..., 2] - BACKGROUND).sum() for image in images]
    assert np.ptp(areas) / np.mean(areas) < 0.01
    assert len({tuple(image.max(axis=(0, 1))) for image in images}) == 1
    sides = [extent(differs(image)).max() for image in images]
    assert sides == pytest.approx([6 * px_per_deg((1024, 768))] * 24, abs=1.5)


def test_the_three_signs_add_equal_light(shot):
    signs = [image[differs(image)] for image in map(shot, ("win", "nothing", "loss"))]
    added = [(luminance(sign) - luminance([BACKGROUND] * 3)).sum() for sign in signs]
    assert 0 < max(added) < 1.02 * min(added)


@pytest.mark.parametrize("room", ["room", "other_room"])
def test_the_four_machines_have_equal_luminance(folder_for, room):
    image, scale = read(folder_for((1024, 768)), room), px_per_deg((1024, 768))
    means = []
    for part in compose(look_of("casino"), SHOTS["casino"][room])[1:5]:
        solid = np.asarray(part.drawing.paint(scale))[..., 3] == 255
        top, left = (
            round(384 - part.y * scale - len(solid) / 2),
            round(512 + part.x * scale - len(solid.T) / 2),
        )
        means.append(luminance(image[top : top + len(solid), left : left + len(solid.T)][solid]).mean())
    assert 0.3 < max(means) < 1.02 * min(means)


def test_the_circle_is_white_and_round_with_a_smooth_edge_and_no_dark_fringe(shot, resolution):
    circle = shot("target")
    assert (circle.min(), circle.max()) == (BACKGROUND, 255)
    assert len(np.unique(circle)) > 10
    area = (circle[..., 0] - BACKGROUND).sum() / (255 - BACKGROUND)
    assert area == pytest.approx(np.pi * (3 * px_per_deg(resolution)) ** 2, rel=0.01)


def test_a_sprite_reaches_the_screen_pixel_for_pixel(shot, resolution):
    (face,) = compose(look_of("gonogo-social"), SHOTS["gonogo-social"]["face"])
    expected = np.asarray(face.drawing.paint(px_per_deg(resolution)))[..., :3]
    (box,) = ndimage.find_objects(differs(shot("face")).astype(int))
    assert np.array_equal(shot("face")[box], expected)


def test_a_page_leaves_the_edges_of_the_screen_empty(shot, resolution):
    mask = differs(shot("page"))
    assert (extent(mask) / 2 + abs(middle(mask)) < np.multiply(resolution, [0.43, 0.46])).all()


def test_trials_need_no_sprite_that_loading_did_not_make(folder_for):
    notes = json.loads((folder_for((1024, 768)) / "notes.json").read_text())
    assert notes["after_trials"] == notes["after_load"]


def test_rests_reuse_their_sprites_and_still_show_the_right_thing(folder_for):
    folder = folder_for((1024, 768))
    notes = json.loads((folder / "notes.json").read_text())
    assert notes["after_more_rests"] == notes["after_some_rests"]
    for name in ("rest", "room"):
        assert np.array_equal(read(folder, name), read(folder, f"{name}_again"))
