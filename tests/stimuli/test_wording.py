"""A lab's own wording file."""

import re
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from cuelock.errors import INPUT_ERRORS, BadInput
from stimuli.composition import compose
from stimuli.text import Text
from stimuli.wording import BUILT_IN_FILES
from tasks.errors import TaskError
from tasks.screens import Rest, TooSlow
from tests.stimuli.looks import PROTOCOLS, look_of, text_screens_of, words_on

# It has Hebrew and Arabic letters.
DEJAVU = Path(find_spec("matplotlib").origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"
GERMAN = (
    '[shared]\ntoo_slow = "Zu spät"\nmoney = "{whole},{hundredths} {currency}"\n[keys]\nspace = "Leertaste"\n'
)


@pytest.fixture
def worded(tmp_path):
    def make(text, name="casino", encoding="utf-8", **settings):
        (tmp_path / "words.toml").write_bytes(text.encode(encoding))
        return look_of(name, wording=tmp_path / "words.toml", **settings)

    return make


def test_a_file_lists_only_what_differs(worded):
    look = worded(GERMAN, currency="€")
    assert words_on(look, TooSlow(1)) == "Zu spät\n–0,01 €"
    assert re.search("(?s)Your balance: 5,12 €.*Press Leertaste", words_on(look, Rest(1, 4, 512)))


def test_a_journal_keeps_its_own_wording_and_gets_the_entries_that_it_lacks():
    look = look_of("casino")
    older = type(look).with_substitutes({"wording": {"font": "", "shared.too_slow": "Late"}})
    assert older["wording"] == look.wording | {"shared.too_slow": "Late"}


def test_a_file_from_notepad_reads_like_a_clean_one(worded):
    text = GERMAN + '[casino]\ndoors.text = """\nEins\nZwei"""\n'
    assert worded(text.replace("\n", "\r\n"), encoding="utf-8-sig").materials == worded(text).materials
    assert worded(text.replace("ä", "a\u0308")).materials == worded(text).materials
    with pytest.raises(BadInput, match="not UTF-8"):
        worded(text, encoding="cp1252")


@pytest.mark.parametrize("name", PROTOCOLS)
def test_every_word_comes_from_the_file_and_every_placeholder_is_filled(worded, name):
    def blanked(found):
        return '"""' + " ".join(re.findall(r"\{\w+\}", found[0])) + ' ж"""'

    english = "".join(
        path.read_text(encoding="utf-8") for path in sorted(BUILT_IN_FILES, key=lambda p: len(p.parts))
    )
    text = re.sub(r'"""[^"]+"""|"[^"\n]+"', blanked, re.sub("#.*", "", english))
    look = worded(text, name)
    for screen in [*text_screens_of(name)[:-1], TooSlow(1)]:
        assert "ж" in words_on(look, screen)
        assert not re.search("[a-z{}]", words_on(look, screen)), screen


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('shared.to_slow = "x"', "no entry shared.to_slow. Did you mean shared.too_slow"),
        ('too_slow = "x"', "Did you mean shared.too_slow"),
        ('casino.doors.text = "{key_lft}"', r"unknown placeholder \{key_lft\}. Did you mean \{key_left\}"),
        ('casino.doors.text = "{balance}"', "unknown placeholder"),
        ('casino.doors.text = "{win"', "brace"),
        ("shared.too_slow = 3", "must be text"),
        ("shared.too_slow = Zu spät", "line 1: cannot read"),
        ('shared.too_slow = "太慢"', "Noto Sans has no 太 慢"),
        ('keys.space = "空"', "Noto Sans has no 空"),
        ('font = "gone.ttf"', "gone.ttf cannot be read"),
        ('font = "words.toml"', "cannot be read"),
    ],
)
def test_a_mistake_is_named_with_its_file(worded, text, message):
    with pytest.raises(INPUT_ERRORS, match=f"words.toml.*{message}"):
        worded(text)


def test_a_missing_file_or_a_currency_that_the_font_lacks_is_refused(tmp_path):
    with pytest.raises(BadInput, match=r"gone\.toml cannot be read"):
        look_of("casino", wording=tmp_path / "gone.toml")
    with pytest.raises(TaskError, match="has no 円"):
        look_of("gonogo-monetary", currency="円")


def test_a_font_beside_the_file_is_used_and_a_replay_does_without_it(worded, tmp_path):
    font = Path(shutil.copy(DEJAVU, tmp_path / "ours.ttf"))
    look = worded('font = "ours.ttf"\nshared.too_slow = "לאט מדי"')
    assert {part.drawing.font for part in compose(look, TooSlow(1))} == {str(font)}
    moved = {"wording": look.materials["wording"] | {"font": str(tmp_path / "gone.ttf")}}
    assert type(look).with_substitutes(moved)["wording"]["font"] == ""


def ink(text, **options):
    return np.asarray(Text(text, font=str(DEJAVU), **options).paint(60))[..., 3] > 100


def test_right_to_left_text_starts_on_the_right_and_on_the_top_line():
    # Lamed is the one Hebrew letter that rises above the others.
    for image in (ink("לםםםם"), ink("לםםםם םםםםם", wrap=3)):
        rows, columns = np.nonzero(image)
        assert columns[rows == rows.min()].min() > 0.7 * image.shape[1]
        assert (rows == rows.min()).sum() < 10


def test_arabic_letters_are_joined():
    columns = np.flatnonzero(ink("سلم").any(axis=0))
    assert np.diff(columns).max() == 1
