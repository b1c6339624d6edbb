"""The errors that end a command with a message instead of a traceback."""

from tasks.errors import TaskError


class BadInput(Exception):
    """A file, setting or argument is wrong.

    Parameters
    ----------
    cause : str
        What is wrong, and where.
    remedy : str
        What the user should do.
    """

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause, self.remedy = cause, remedy


class Quit(Exception):
    """A run stops before its end. The message says why."""


INPUT_ERRORS = (BadInput, TaskError)
