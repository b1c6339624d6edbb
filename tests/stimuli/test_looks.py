"""What the screens hold, without a window."""

import colorsys
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as options
from hypothesis import strategies as st
from PIL import ImageColor

from cuelock.config.toml_files import read_toml
from stimuli.casino.look import DECOR, MATCHED_DECOR
from stimuli.casino.machines import GREY, Machine, Points
from stimuli.composition import arrange, compose, require_fit
from stimuli.drawing import Box, Disc, Door, Picture, Polygon, Text
from stimuli.look import Look
from tasks import screens
from tasks.casino.rules import Doors, Machines
from tasks.errors import TaskError
from tasks.gonogo.cues import NEUTRAL_SHAPES, PRACTICE_SHAPES, SHAPES
from tasks.gonogo.rules import Cue, Outcome
from tasks.steps import Screen
from tests.stimuli import looks
from tests.stimuli.looks import PROTOCOLS, RESOLUTIONS, look_of, painted, text_screens_of, words_on

# Machado, Oliveira & Fernandes (2009), at full severity, for linear RGB.
VISION = {
    "typical": np.eye(3),
    "protan": [
        [0.152286, 1.052583, -0.204868],
        [0.114503, 0.786281, 0.099216],
        [-0.003882, -0.048116, 1.051998],
    ],
    "deutan": [
        [0.367322, 0.860646, -0.227968],
        [0.280085, 0.672501, 0.047413],
        [-0.011820, 0.042940, 0.968881],
    ],
    "tritan": [
        [1.255528, -0.076749, -0.178779],
        [-0.078411, 0.930809, 0.147602],
        [0.004733, 0.691367, 0.303900],
    ],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def cielab(colour, vision):
    seen = np.clip(VISION[vision] @ looks.linear(ImageColor.getrgb(colour)), 0, 1)
    x, y, z = np.cbrt(TO_XYZ @ seen / TO_XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def drawn(look, screen, kind):
    return [part.drawing for part in compose(look, screen) if isinstance(part.drawing, kind)]


ROOMS = [*DECOR.values(), MATCHED_DECOR["left"], MATCHED_DECOR["right"]]


@pytest.mark.parametrize("room", ROOMS)
@pytest.mark.parametrize("vision", VISION)
def test_machines_differ_from_each_other_and_from_grey_for_colour_blind_people(room, vision):
    for one, other in combinations((*room.machines, GREY), 2):
        assert np.linalg.norm(cielab(one, vision) - cielab(other, vision)) > 20, (one, other)


def test_no_machine_is_red_or_green():
    for colour in (colour for decor in ROOMS for colour in decor.machines):
        hue, saturation, _ = colorsys.rgb_to_hsv(*ImageColor.getrgb(colour))
        assert saturation < 0.1 or 28 < hue * 360 < 62 or 190 < hue * 360 < 310, colour


def test_the_two_casinos_and_the_practice_share_no_wall_and_no_machine():
    look = look_of("casino")
    rooms = [Machines(False, "left"), Machines(False, "right"), Machines(True, "left")]
    for one, other in combinations(rooms, 2):
        assert compose(look, one)[0] != compose(look, other)[0]
        for feature in ("colour", "style"):
            ours, theirs = (
                {getattr(m, feature) for m in drawn(look, room, Machine)} for room in (one, other)
            )
            assert not ours & theirs
    assert drawn(look, Doors(True), Door) != drawn(look, Doors(False), Door)


def test_only_the_chosen_door_is_marked():
    look = look_of("casino")
    before, after = (compose(look, Doors(False, chosen)) for chosen in (None, "left"))
    (changed,) = set(after) - set(before)
    assert changed.x < 0


def test_the_other_machines_are_grey_while_one_plays_and_points_stay():
    look, first = look_of("casino"), (("top_right", 5),)
    for playing, lit in (("top_right", [0, 1, 0, 0]), (None, [1, 1, 1, 1]), ("bottom_left", [0, 0, 1, 0])):
        screen = Machines(False, "left", playing, first)
        assert [machine.colour != GREY for machine in drawn(look, screen, Machine)] == lit
        (points,) = (part for part in compose(look, screen) if isinstance(part.drawing, Points))
        assert points.drawing.points == 5 and points.x > 0 and points.y > 0


def test_no_two_shapes_are_alike_and_practice_has_its_own_colour():
    look = look_of("gonogo-monetary")
    images = {name: painted(look, Cue(name)) for name in (*SHAPES, *PRACTICE_SHAPES)}
    assert len({image.tobytes() for image in images.values()}) == 24 + 8 + 4
    real, practice = ({tuple(images[n][0, 0, :3]) for n in names} for names in (SHAPES, PRACTICE_SHAPES))
    assert len(real) == 1 and not real & practice


def test_the_four_shapes_of_a_run_overlap_by_under_a_third():
    look = look_of("gonogo-monetary")

    def centred(name):
        ink = painted(look, Cue(name), 10)[..., 3] > 127
        return np.pad(ink, [((60 - side) // 2, (61 - side) // 2) for side in ink.shape])

    for shapes in np.reshape(NEUTRAL_SHAPES, (6, 4)):
        for (a, one), (b, other) in combinations([(name, centred(name)) for name in shapes], 2):
            assert (one & other).sum() / (one | other).sum() < 1 / 3, (a, b)


@options(derandomize=True, max_examples=12, deadline=None)
@given(st.sampled_from(["$", "€", "£", "CHF", "kr"]), st.integers(0, 0x94), st.floats(15, 50))
def test_the_signs_add_equal_light_for_any_currency_background_and_screen(currency, grey, px_per_deg):
    look, added = look_of("gonogo-monetary", currency=currency, background="#" + f"{grey:02X}" * 3), []
    for value in (1, 0, -1):
        image = painted(look, Outcome(value, None), px_per_deg)
        shown = grey + (image[..., :3] - float(grey)) * image[..., 3:] / 255
        added.append((looks.luminance(shown) - looks.luminance([grey] * 3)).sum())
    assert 0 < max(added) < 1.03 * min(added)


def test_both_versions_and_their_instructions_have_the_same_equals_sign():
    (sign,) = compose(look_of("gonogo-monetary"), Outcome(0, None))
    for screen in (Outcome(0, None), screens.Page("outcomes", 3, 5)):
        assert sign.drawing in drawn(look_of("gonogo-social"), screen, object)


@pytest.mark.parametrize("currency", ["$", "€", "CHF"])
def test_money_is_green_or_red_and_as_wide_as_the_setting_says(currency):
    look = look_of("gonogo-monetary", currency=currency, stimulus_deg=4)
    for value, channel in ((1, 1), (-1, 0)):
        image = painted(look, Outcome(value, None))
        assert image[image[..., 3] == 255][:, :3].mean(axis=0).argmax() == channel
        assert np.ptp(np.flatnonzero(image[..., 3].any(axis=0))) + 1 == pytest.approx(4 * 30, abs=1)


@pytest.mark.parametrize("name", PROTOCOLS)
def test_every_screen_fits_the_usual_displays_and_text_does_not_overlap(name):
    look = look_of(name)
    for resolution in RESOLUTIONS:
        require_fit(look, text_screens_of(name), *np.divide(resolution, looks.px_per_deg(resolution)))
    for screen in text_screens_of(name):
        texts = [part for part in compose(look, screen) if isinstance(part.drawing, Text)]
        for a, b in combinations(texts, 2):
            room = (np.multiply(a.drawing.size, a.scale) + np.multiply(b.drawing.size, b.scale)) / 2
            assert abs(a.x - b.x) >= room[0] - 1e-6 or abs(a.y - b.y) >= room[1] - 1e-6, screen


def test_on_a_small_display_text_shrinks_and_stimuli_do_not():
    look = look_of("casino")
    require_fit(look, text_screens_of("casino"), 14, 10)
    assert all(part.scale < 1 for part in arrange(look, screens.Page("doors", 1, 5), 14, 10))
    assert all(part.scale == 1 for part in arrange(look, Machines(False, "left"), 14, 10))


@pytest.mark.parametrize(
    ("name", "field"), [("casino", (13.8, 20)), ("casino", (20, 9.7)), ("gonogo-social", (20, 5.9))]
)
def test_a_scene_that_does_not_fit_is_refused(name, field):
    with pytest.raises(TaskError, match=r"does not fit.*distance_cm"):
        require_fit(look_of(name), [], *field)


def test_machines_too_large_for_their_scene_are_refused_with_a_size_that_works():
    with pytest.raises(TaskError, match=r"at least \[16.8, 12.8\]"):
        look_of("casino", stimulus_deg=8)
    assert compose(look_of("casino", stimulus_deg=8, scene_deg=[16.8, 12.8]), Doors(False))


def test_a_light_background_gets_dark_text_or_is_refused_if_it_hides_the_circle():
    (cross,) = compose(look_of("casino", background="#FFFFFF"), screens.Fixation())
    assert looks.luminance(ImageColor.getrgb(cross.drawing.colour)) < 0.05
    with pytest.raises(TaskError, match="#949494"):
        look_of("gonogo-monetary", background="#FFFFFF")
    assert look_of("gonogo-monetary", background="#949494")


class Card(Screen):
    pass


class CardLook(Look):
    pages = {"intro": "Press {key_left} to win {win}."}  # noqa: RUF012

    def scene(self, screen):
        match screen:
            case Card():
                return [Box(4, 6), Polygon([(0, 1), (1, 0), (-1, 0)], "red").at(0, 2), Text(7)]


def test_a_labs_look_needs_only_its_own_screens_and_pages(tmp_path):
    (tmp_path / "de.toml").write_text('task.intro.text = "Drücke {key_left}."', encoding="utf-8")
    for file, expected in (("", "Press F to win $0.10."), (tmp_path / "de.toml", "Drücke F.")):
        settings = looks.protocol_of("casino", wording=file).settings
        look = CardLook(
            settings,
            {
                "wording": CardLook.make_wording(
                    settings, read_toml(Path(settings.wording)) if settings.wording else {}
                )
            },
        )
        assert expected in words_on(look, screens.Page("intro", 1, 1))
    assert len(set(compose(look, Card()))) == 3 and compose(look, screens.Rest(1, 2, 0))
    with pytest.raises(TaskError, match="cannot draw Doors"):
        compose(look, Doors(False))
    with pytest.raises(TaskError, match="no text for"):
        compose(look, screens.Page("other", 1, 1))


def test_a_picture_keeps_its_proportions(tmp_path):
    assert Picture(looks.photograph(tmp_path / "wide.png", (200, 100)), 6).paint(10).size == (60, 30)


@given(st.sampled_from([Disc, Door, lambda side: Box(side, 1)]), st.floats(0.5, 5), st.floats(10, 40))
def test_a_drawing_fills_the_pixels_that_its_degrees_give(kind, side, px_per_deg):
    drawing = kind(side)
    left, top, right, bottom = drawing.paint(px_per_deg).getbbox()
    assert (right - left, bottom - top) == pytest.approx(np.multiply(drawing.size, px_per_deg), abs=0.51)


@given(st.text("aWj \n/", max_size=120), st.floats(2, 10))
def test_text_wraps_within_its_width_and_is_never_cut_off(words, wrap):
    text = Text(words, wrap=wrap)
    assert text.size[0] <= wrap * 1.02 + 0.15
    ink = np.asarray(text.paint(40))[..., 3]
    assert ink.any() == bool(words.strip())
    assert not (ink[[0, -1]].any() or ink[:, [0, -1]].any())


def test_importing_the_looks_loads_nothing_heavy():
    code = "import sys, stimuli.casino, stimuli.gonogo, stimuli.drawing; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "matplotlib", "psychopy"} & set(loaded.split())
