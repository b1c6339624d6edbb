"""What the instructions, questions and notices say."""

import pytest

from stimuli.composition import compose
from stimuli.drawing import Box
from tasks import screens
from tasks.casino.rules import Machines
from tests.stimuli import looks
from tests.stimuli.looks import PROTOCOLS, look_of, text_screens_of, words_on


def test_the_instructions_take_numbers_keys_and_currency_from_the_protocol():
    changes = {"win_cents": 250, "currency": "€", "keys.left": "a", "timing.door_window": 2.5}
    text = "\n".join(
        words_on(look_of("casino", **changes), screen) for screen in text_screens_of("casino")[:3]
    )
    assert all(part in text for part in ("win €2.50", "lose €0.10", "Press A for", "2.5 seconds"))
    assert "$" not in text


@pytest.mark.parametrize(
    ("name", "good", "total", "colour"), [("casino", 5, 10, "green"), ("casino-reversed", 0, 0, "red")]
)
def test_the_instructions_and_questions_agree_with_the_rules_on_what_wins(name, good, total, colour):
    look, answers = look_of(name), looks.protocol_of(name).rules().questions
    text = "\n".join(words_on(look, screen) for screen in text_screens_of(name))
    assert f"{good} points is the good result" in text and f"turns {colour} and you win" in text
    assert f"A total of {total} points always wins" in text

    def answer(question):
        return [part.at().drawing for part in look.answers(question)[answers[question] == "right"]]

    assert answer("points")[-1].text == f"{total} points"
    for question, expected in (("colour", "green"), ("bar", colour)):
        assert answer(question)[0] == compose(look, Machines(False, "left", bar=expected))[-1].drawing


@pytest.mark.parametrize("name", PROTOCOLS)
def test_the_feedback_keeps_the_question_and_marks_the_card_that_the_rules_accept(name):
    look = look_of(name)
    for question, side in looks.protocol_of(name).rules().questions.items():
        for correct in (True, False):
            screen = screens.QuestionFeedback(question, correct)
            words = words_on(look, screen)
            assert look.say(f"{question}_question.text") in words
            assert ("tell the experimenter" in words) == (question == "colour" and not correct)
            boxes = [part for part in compose(look, screen) if isinstance(part.drawing, Box)]
            (marked,) = (part for part in boxes if part.drawing.colour == look.accent)
            assert (marked.x > 0) == (side == "right")


@pytest.mark.parametrize(("name", "rounds"), [("casino", 152), ("gonogo-social", 180)])
def test_the_first_page_alone_welcomes_and_gives_the_number_of_rounds(name, rounds):
    first, second = (words_on(look_of(name), screen) for screen in text_screens_of(name)[:2])
    assert "Welcome" in first and f"has {rounds} rounds" in first and "Welcome" not in second


@pytest.mark.parametrize(("name", "key"), [("casino", "bottom_left"), ("gonogo-monetary", "go")])
def test_the_screens_before_trials_show_the_keys_and_speak_of_practice_only_after_one(name, key):
    look = look_of(name, **{f"keys.{key}": "z"})
    for screen in (screens.PracticeStarts(), screens.TaskStarts(), screens.Rest(1, 4, 0)):
        assert "Z" in words_on(look, screen).splitlines()
    after, without = (
        words_on(each, screens.TaskStarts()) for each in (look, look_of(name, practice_trials=0))
    )
    assert "afresh" in after and "afresh" not in without and "real" not in without


def test_one_second_is_singular():
    for seconds, expected in ((1, "You have 1 second."), (1.5, "You have 1.5 seconds.")):
        look = look_of("gonogo-monetary", **{"timing.target": seconds})
        assert expected in words_on(look, screens.Page("circle", 2, 5))


def test_the_social_version_never_mentions_money():
    look = look_of("gonogo-social")
    lessons = [screen for screen in text_screens_of("gonogo-social") if not isinstance(screen, screens.Rest)]
    assert not any("$" in words_on(look, screen) for screen in [*lessons, screens.Rest(1, 18, None)])


def test_the_papers_fingers_are_given_with_the_papers_keys_only():
    for screen in (screens.Page("machines", 2, 5), screens.TaskStarts(), screens.Rest(1, 4, 0)):
        assert "index fingers on F and J, and your thumbs on C and M" in words_on(look_of("casino"), screen)
        assert "thumbs" not in words_on(look_of("casino", **{"keys.bottom_left": "d"}), screen)
