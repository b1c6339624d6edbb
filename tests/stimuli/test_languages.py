"""The built-in languages, and what happens to entries that are not translated."""

import pytest

from cuelock.checking.rig_check import check_protocols
from cuelock.config.protocols import load_protocol
from cuelock.errors import BadInput
from hardware.rig import Rig
from stimuli.composition import arrange, require_fit
from stimuli.wording import BUILT_IN_FILES, PLACEHOLDER, built_in
from tasks.screens import Page, Paused, Ready
from tasks.settings import LANGUAGES
from tests.stimuli.looks import look_of, text_screens_of, words_on
from tests.virtual import play

TRANSLATED = [code for code in LANGUAGES if code != "en"]


@pytest.mark.parametrize("language", TRANSLATED)
def test_a_translation_has_every_entry_with_the_same_placeholders_and_says_who_made_it(language):
    def placeholders(entries):
        return {key: {*PLACEHOLDER.findall(text)} for key, text in entries.items() if key != "font"}

    assert placeholders(built_in(language)) == placeholders(built_in())
    for path in BUILT_IN_FILES:
        assert "not checked by a native speaker" in path.with_suffix(f".{language}.toml").read_text("utf-8")


@pytest.mark.parametrize("language", TRANSLATED)
@pytest.mark.parametrize("name", ["casino", "gonogo-monetary", "rest"])
def test_translated_screens_fit_the_papers_display_at_nearly_their_full_size(name, language):
    look, field = look_of(name, language=language), (27, 22)
    require_fit(look, text_screens_of(name), *field)
    assert "untranslated" not in look.materials
    for screen in text_screens_of(name):
        assert max(part.scale for part in arrange(look, screen, *field)) >= 0.9, screen


def test_decimals_follow_the_language():
    look = look_of("gonogo-monetary", language="DE", misleading_probability=0.125, **{"timing.target": 1.5})
    text = "".join(words_on(look, screen) for screen in text_screens_of("gonogo-monetary"))
    assert all(part in text for part in ("1,5 Sekunden", "87,5\xa0%", "12,5\xa0%", "0,25\xa0$"))
    assert (look.values["wait"], look.values["misleading_probability"]) == ("0,25–2", "0,125")


def test_the_debrief_is_in_the_language_and_tells_what_was_drawn():
    header = play("gonogo-monetary", "language=de", "trials_per_condition=1").header
    assert header["plans"]["trial"]["given"]["shapes"]["nogo_to_win"] == "semicircle"
    assert "Halbkreis: nicht drücken, um zu gewinnen." in header["debrief"]
    header = play(
        "casino", "language=nl", "blocks=1", "trials_per_block=1", kept={"better_casino": "right"}
    ).header
    odds = header["plans"]["trial"]["given"]["odds"]["left"]
    assert "was rechts: daar wonnen 5 punten in 60%" in header["debrief"][1]
    assert (
        f"linker casino: linksboven {odds['top_left']:.0%}, rechtsboven {odds['top_right']:.0%}"
        in header["debrief"][2]
    )


@pytest.mark.parametrize(("language", "warned"), [("", True), ("en", False), ("de", False)])
def test_a_file_that_leaves_entries_english_gets_a_warning_unless_a_language_is_set(
    tmp_path, language, warned
):
    (path := tmp_path / "ours.toml").write_text('shared.next = "Avanti"', "utf-8")
    session = load_protocol("casino", [f"wording='{path}'", f"language='{language}'"])
    first = next(check_protocols(session, Rig(triggers=[]))) if warned else None
    missing = session.protocols[0].materials(real=False).get("untranslated", [])
    assert ("shared.back" in missing) == warned and "shared.next" not in missing
    if first:
        assert first.result == "warning" and "not translated: casino.green" in first.message


def test_a_labs_file_goes_over_the_language(tmp_path):
    (path := tmp_path / "ours.toml").write_text('shared.next = "Vor"', "utf-8")
    words = words_on(look_of("casino", language="de", wording=path), Page("bar", 3, 5))
    assert {"Vor", "Zurück"} <= {*words.splitlines()}


def test_an_unknown_language_is_refused_with_the_known_ones():
    with pytest.raises(BadInput, match=r'"de" \(German\).*`wording`'):
        look_of("casino", language="German")


def test_no_screen_tells_the_participant_how_to_quit_even_with_an_older_file(tmp_path):
    (path := tmp_path / "old.toml").write_text('operator.paused.keys = "Escape beendet."', "utf-8")
    look = look_of("casino", wording=path)
    assert "Escape" not in words_on(look, Paused("")) + words_on(look, Ready())
