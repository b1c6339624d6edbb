"""Face sets: which files are taken, and how they are shown."""

import hashlib
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from stimuli.gonogo import GoNoGoLook
from tasks.errors import TaskError
from tasks.gonogo.rules import Outcome
from tests.stimuli.looks import look_of, luminance, painted, photograph

# For each set: the happy file, the angry one, and files that must be passed over.
SETS = {
    "NimStim": [
        "{n:02}{S}_HA_O.BMP",
        "{n:02}{s}_an_o.jpeg",
        "{n:02}{S}_HA_C.BMP",
        "{n:02}{S}_AN_C.BMP",
        "{n:02}{S}_HA_X.BMP",
    ],
    "KDEF": [
        "A{S}{n:02}/A{S}{n:02}HAS.JPG",
        "A{S}{n:02}/A{S}{n:02}ANS.JPG",
        "A{S}{n:02}/A{S}{n:02}HAFL.JPG",
        "B{S}{n:02}/B{S}{n:02}ANS.JPG",
    ],
    "FACES": ["{n:03}_y_{s}_h_a.jpg", "{n:03}_y_{s}_a_a.jpg", "{n:03}_y_{s}_a_b.jpg", "{n:03}_y_{s}_n_a.jpg"],
    "Radboud": [
        "Rafd090_{n:02}_Caucasian_{sex}_happy_frontal.jpg",
        "Rafd090_{n:02}_Caucasian_{sex}_angry_frontal.jpg",
        "Rafd045_{n:02}_Caucasian_{sex}_angry_frontal.jpg",
        "Rafd090_{n:02}_Caucasian_{sex}_happy_left.jpg",
        "Rafd090_00_Kid_{sex}_happy_frontal.jpg",
        "Rafd090_00_Kid_{sex}_angry_frontal.jpg",
    ],
    "Chicago": ["CFD-W{S}-{n:03}-014-HO.jpg", "CFD-W{S}-{n:03}-020-A.jpg", "CFD-W{S}-{n:03}-009-HC.jpg"],
    "plain": ["Happy/{s}{n}.tif", "angry/{s}{n}.png", "neutral/{s}{n}.png"],
    "sorted": ["happy/{n:02}{S}_HA_O.BMP", "angry/{n:02}{S}_AN_C.BMP", "happy/{n:02}{S}_HA_C.BMP"],
}


def named(pattern, n):
    sex = "female" if n <= 3 else "male"
    return pattern.format(n=n, sex=sex, s=sex[0], S=sex[0].upper())


def make_set(folder, name, **options):
    """People 1 to 3 are women, and 4 to 6 are men."""
    for n in range(1, 7):
        for pattern in SETS[name]:
            photograph(folder / named(pattern, n), **{"level": 40 * n} | options)


def social(folder, women=2, men=2):
    return look_of("gonogo-social", real=True, faces=folder, women=women, men=men)


@pytest.mark.parametrize("name", SETS)
def test_each_set_gives_its_first_women_and_men_with_the_right_files_and_hashes(tmp_path, name):
    make_set(tmp_path / "set", name)
    for junk in ("Thumbs.db", ".DS_Store", "._01F_HA_O.BMP", "readme.txt"):
        (tmp_path / junk).write_text("not a picture")
    faces = list(social(tmp_path).materials["faces"].values())
    assert [face["sex"] for face in faces] == ["f", "f", "m", "m"]
    for face, n in zip(faces, (1, 2, 4, 5), strict=True):
        for expression, pattern in zip(("happy", "angry"), SETS[name], strict=False):
            file = tmp_path / "set" / named(pattern, n)
            assert Path(face[expression]["file"]) == file
            assert face[expression]["sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()


def test_chicagos_groups_are_taken_in_turn(tmp_path):
    for who in ("BF-001", "BF-002", "WF-001", "WF-002"):
        for look in ("HO", "A"):
            photograph(tmp_path / f"CFD-{who}-010-{look}.jpg")
    assert list(social(tmp_path, 2, 0).materials["faces"]) == ["BF-001", "WF-001"]


def test_plain_names_without_a_sex_give_as_many_people_in_all(tmp_path):
    for who in ("ada", "ben", "cy_m", "di"):
        for expression in ("happy", "angry"):
            photograph(tmp_path / expression / f"{who}_{expression}.png")
    assert list(social(tmp_path, 2, 1).materials["faces"]) == ["ada", "ben", "cy_m"]


def test_one_name_without_a_sex_does_not_upset_the_balance(tmp_path):
    make_set(tmp_path, "plain")
    photograph(tmp_path / "angry" / "example.png")
    assert list(social(tmp_path).materials["faces"]) == ["f1", "f2", "m4", "m5"]


def test_someone_without_both_expressions_is_passed_over_or_else_named(tmp_path):
    make_set(tmp_path, "NimStim")
    (tmp_path / "02F_HA_O.BMP").unlink()
    assert list(social(tmp_path).materials["faces"])[:2] == ["01F", "03F"]
    with pytest.raises(TaskError, match=r"2 of the 3 women needed \(02F has no happy picture\)"):
        social(tmp_path, women=3)


def test_every_unreadable_file_is_named_before_the_run(tmp_path):
    make_set(tmp_path, "NimStim", size=(200, 250))
    (tmp_path / "01F_HA_O.BMP").write_text("not a picture")
    cut = tmp_path / "04m_an_o.jpeg"
    cut.write_bytes(cut.read_bytes()[:-300])
    photograph(tmp_path / "05M_HA_O.BMP", level=0)
    with pytest.raises(TaskError, match=r"(?s)01F_HA_O.BMP.*04m_an_o.jpeg.*05M_HA_O.BMP is all black"):
        social(tmp_path)


def test_a_missing_empty_or_mixed_folder_is_refused(tmp_path):
    with pytest.raises(TaskError, match="no folder"):
        social(tmp_path / "gone")
    with pytest.raises(TaskError, match="no pictures named as in NimStim"):
        social(tmp_path)
    make_set(tmp_path, "NimStim")
    make_set(tmp_path, "FACES")
    with pytest.raises(TaskError, match=r"mixes FACES .* and NimStim"):
        social(tmp_path)


def test_only_a_real_social_run_must_set_faces():
    with pytest.raises(TaskError, match="needs faces"):
        look_of("gonogo-social", real=True)
    assert look_of("gonogo-social").materials == look_of("gonogo-social", real=True, faces="drawn").materials
    assert "faces" not in look_of("gonogo-monetary", real=True).materials
    with pytest.raises(TaskError, match="18 drawn women"):
        look_of("gonogo-social", women=19)


def all_faces(look):
    return [painted(look, Outcome(value, who)) for who in look.materials["faces"] for value in (1, -1)]


def assert_matched(images):
    assert {image.shape for image in images} == {(180, 144, 4)}
    assert [luminance(image).mean() for image in images] == pytest.approx([0.25] * len(images), rel=0.015)


def test_the_drawn_faces_are_36_people_of_one_size_and_luminance_with_teeth_in_both_expressions():
    look = look_of("gonogo-social")
    assert [face["sex"] for face in look.materials["faces"].values()] == ["f"] * 18 + ["m"] * 18
    images = all_faces(look)
    assert len({image.tobytes() for image in images}) == 72
    assert_matched(images)
    for image in images:
        assert (image[110:135, 55:90, :3].min(axis=2) > 200).sum() > 50


def test_photographs_get_one_size_and_luminance_and_are_not_stretched(tmp_path):
    make_set(tmp_path, "plain", size=(160, 200))
    photograph(tmp_path / "angry/f1.png", size=(300, 200), level=255)
    photograph(tmp_path / "angry/f2.png", size=(100, 300), level=30)
    images = all_faces(social(tmp_path))
    assert_matched(images)
    for image in images:
        disc = image[..., 0] > (int(image[0, 0, 0]) + int(image[90, 72, 0])) / 2
        assert disc[90].sum() == pytest.approx(disc[:, 72].sum(), abs=3)


def test_a_turned_or_16_bit_photograph_is_shown_like_a_plain_one(tmp_path):
    ramp = np.tile(np.linspace(40, 200, 100).astype("uint8")[:, None], 80)
    for expression in ("happy", "angry"):
        (tmp_path / expression).mkdir()
        Image.fromarray(ramp).save(tmp_path / expression / "f1.png")
    upright = Image.Exif()
    upright[0x0112] = 6
    Image.fromarray(np.rot90(ramp)).save(tmp_path / "happy/f2.jpg", exif=upright, quality=98)
    Image.fromarray(ramp.astype("uint16") * 257).save(tmp_path / "angry/f2.tif")
    plain, _, *others = all_faces(social(tmp_path, 2, 0))
    for image in others:
        assert np.abs(image.astype(int) - plain).max() <= 4


def test_a_file_that_changed_since_the_run_began_is_refused_and_a_replay_gets_stand_ins(tmp_path):
    make_set(tmp_path, "plain", size=(80, 100))
    look = social(tmp_path)
    assert GoNoGoLook.with_substitutes(look.materials) == look.materials
    photograph(tmp_path / "angry/f1.png", level=99)
    with pytest.raises(TaskError, match=r"f1\.png is gone or has changed"):
        all_faces(look)
    shutil.rmtree(tmp_path / "angry")
    replay = GoNoGoLook(look.settings, GoNoGoLook.with_substitutes(look.materials))
    assert list(replay.materials["faces"]) == list(look.materials["faces"])
    assert_matched(all_faces(replay))
