"""The error for a task that cannot run as it is defined."""


def join_problems(problems: list[tuple[str, str]]) -> tuple[str, str]:
    """Make one cause and one remedy from several pairs, with a line for each pair."""
    *earlier, (cause, remedy) = problems
    return "\n".join([*map(" ".join, earlier), cause]), remedy


class TaskError(Exception):
    """A task's rules, settings or stimuli are wrong."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause, self.remedy = cause, remedy
