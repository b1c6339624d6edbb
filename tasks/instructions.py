"""Instruction pages, and comprehension questions that repeat until the answer is correct."""

from collections.abc import Mapping, Sequence

from tasks.screens import Page, Question, QuestionFeedback
from tasks.settings import Keys
from tasks.steps import Ask, Steps


def show_pages(pages: Sequence[str], keys: Keys) -> Steps:
    index = 0
    while index < len(pages):
        options = {keys.next: "next"} | ({keys.back: "back"} if index else {})
        press = yield Ask(Page(pages[index], index + 1, len(pages)), options)
        index += 1 if press.choice == "next" else -1


def ask_questions(questions: Mapping[str, str], keys: Keys) -> Steps:
    for name, right_answer in questions.items():
        correct = False
        while not correct:
            press = yield Ask(Question(name), {keys.left_answer: "left", keys.right_answer: "right"})
            correct = press.choice == right_answer
            yield Ask(QuestionFeedback(name, correct), {keys.next: "next"})
