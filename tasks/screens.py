"""The screens that every task shares."""

from tasks.steps import Screen


class Blank(Screen):
    """An empty screen."""


class Fixation(Screen):
    """A fixation cross."""


class WithTone(Screen):
    """A tone starts with this screen if `tone` is True. Its timing is not exact."""

    tone: bool


def has_tone(screen: Screen) -> bool:
    return isinstance(screen, WithTone) and screen.tone


class TooSlow(Screen):
    penalty_cents: int


class Mistimed(Screen):
    """The message of the practice after a press that was "too_early" or "too_slow"."""

    mistake: str


class Rest(Screen):
    """`balance_cents` is None if no balance is shown."""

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


class PracticeRepeats(Screen):
    """`mistakes` says why: "too_early", "too_slow" or "no_response"."""

    mistakes: tuple[str, ...]


class OperatorCalled(Screen):
    """The practice was not passed. Only the operator's key goes on, to `OperatorChooses`."""

    mistakes: tuple[str, ...]


class OperatorChooses(Screen):
    """Start the task, or repeat the instructions and the practice."""


# In a task without responses, these three show no keys. The journal does not tell them from the others.
class PassivePracticeStarts(PracticeStarts, kind="practice_starts"):
    pass


class PassiveTaskStarts(TaskStarts, kind="task_starts"):
    pass


class PassiveRest(Rest, kind="rest"):
    pass


class Ready(Screen):
    """Asks the operator whether the recording has started."""


class Paused(Screen):
    """Waits for the operator. `problem` is empty when the pause was asked for."""

    problem: str
