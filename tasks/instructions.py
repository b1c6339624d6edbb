"""Instruction pages, and comprehension questions that repeat until the answer is correct."""

from collections.abc import Generator, Mapping, Sequence

from tasks.screens import OneKeyQuestion, Page, Question, QuestionFeedback
from tasks.settings import Keys
from tasks.steps import Ask, Press, Steps

FRAMED_S = 2.5


def show_pages(pages: Sequence[str], keys: Keys) -> Steps:
    index = 0
    while index < len(pages):
        options = {keys.next: "next"}
        if index and keys.back != keys.next:
            options[keys.back] = "back"
        press = yield Ask(Page(pages[index], index + 1, len(pages)), options)
        index += 1 if press.choice == "next" else -1


def _ask_with_one_key(name: str, key: str) -> Generator[Ask, Press | None, Press]:
    """The first screen has no time limit, so that the participant can read, and the operator can pause."""
    while True:
        yield Ask(OneKeyQuestion(name, ""), {key: "start"})
        for side in ("left", "right", "left", "right"):
            if press := (yield Ask(OneKeyQuestion(name, side), {key: side}, FRAMED_S)):
                return press


def ask_questions(questions: Mapping[str, str], keys: Keys) -> Steps:
    for name, right_answer in questions.items():
        correct = False
        while not correct:
            if keys.left_answer == keys.right_answer:
                press = yield from _ask_with_one_key(name, keys.next)
            else:
                press = yield Ask(Question(name), {keys.left_answer: "left", keys.right_answer: "right"})
            correct = press.choice == right_answer
            yield Ask(QuestionFeedback(name, correct), {keys.next: "next"})
