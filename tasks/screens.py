"""The screens that every task shares."""

from tasks.steps import Screen


class Blank(Screen):
    """An empty screen."""


class Fixation(Screen):
    """A fixation cross."""


class TooSlow(Screen):
    penalty_cents: int


class Rest(Screen):
    """`balance_cents` is None in a task without money."""

    block: int
    blocks: int
    balance_cents: int | None


class Goodbye(Screen):
    balance_cents: int | None


class Page(Screen):
    """Page `number` of the `count` pages of instructions."""

    name: str
    number: int
    count: int


class Question(Screen):
    """A comprehension question, with a left and a right answer."""

    name: str


class OneKeyQuestion(Screen):
    """A question for a box with one button, which chooses the `framed` side. It is "" before the start."""

    name: str
    framed: str


class QuestionFeedback(Screen, kind="verdict"):
    """Whether the answer to a question was right; if not, why."""

    name: str
    correct: bool


class PracticeStarts(Screen):
    pass


class TaskStarts(Screen):
    pass


class Ready(Screen):
    """Asks the operator whether the recording has started."""


class Paused(Screen):
    """Waits for the operator. `problem` is empty when the pause was asked for."""

    problem: str
