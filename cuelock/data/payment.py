"""What a participant is paid for a session: the winnings of all its runs, and the time in the lab."""

from collections.abc import Sequence

from cuelock.data.progress import Progress


class Payment:
    """A journal knows only how long its task took, so the time in the lab must come from the operator."""

    def __init__(self, runs: Sequence[Progress]) -> None:
        self.money = next((run for run in runs if run.header["pays"]), runs[-1]).money
        self.winnings_cents = sum(max(0, run.balance_cents) for run in runs)
        self.hourly_cents: int = max(run.header["settings"]["hourly_cents"] for run in runs)
        self.task_minutes = round(sum(run.seconds for run in runs) / 60)

    def total_cents(self, minutes: int) -> int:
        return self.winnings_cents + round(self.hourly_cents * minutes / 60)

    def __str__(self) -> str:
        if not self.hourly_cents:
            return f"Payment: {self.money(self.winnings_cents)}."
        return (
            f"Payment: {self.money(self.winnings_cents)} won, plus {self.money(self.hourly_cents)} an hour. "
            f"That is {self.money(self.total_cents(self.task_minutes))} in total for the {self.task_minutes} "
            "min of the tasks alone. Add the time before and after them, such as fitting the cap."
        )
