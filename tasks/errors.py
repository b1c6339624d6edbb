"""The error for a task that cannot run as it is defined."""


class TaskError(Exception):
    """A task's rules, settings or stimuli are wrong."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause, self.remedy = cause, remedy
