"""Takes a run from part to part, and pauses it between two when something is wrong."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from cuelock.data.journal import Event
from cuelock.data.tables import INTERRUPTED
from cuelock.errors import Quit
from cuelock.running.events import place
from cuelock.running.presenter import TYPED_ELSEWHERE, Presenter, Watcher
from hardware.station import Station
from tasks.scheduler import TRIALS, UNPLANNED, Part, Phase, Scheduler
from tasks.steps import Ask

# The folders of a full path in an error's text, which may hold a user's name.
FOLDERS = re.compile(r"""(?<![\w.])(?:[A-Za-z]:)?[\\/]+(?:[^\\/'"]+[\\/]+)+""")


class Recorder(Protocol):
    problem: str

    def append(self, event: Event) -> None: ...

    def recover(self) -> None: ...


class MemoryRecorder(list[Event]):
    problem = ""

    def recover(self) -> None:
        """Memory has no faults to recover from."""


@dataclass(frozen=True)
class RunOptions:
    """The options of a run. `watcher` is called with each screen, which lets a simulated player see it."""

    attended: bool
    ask_if_recording: bool = False
    pause_without_responses: bool = True
    watcher: Watcher | None = None


class Runner:
    def __init__(
        self, station: Station, scheduler: Scheduler, recorder: Recorder, options: RunOptions
    ) -> None:
        self._station, self._scheduler, self._recorder, self._options = station, scheduler, recorder, options
        self._presenter = Presenter(station, scheduler, recorder.append, options.watcher)
        self._silent_trials = 0
        self._disk_problem = ""

    def run(self, events_before: int = 0, **details: Any) -> None:
        """Play to the end, or raise Quit. Either way the journal records the result of every marker."""
        self._scheduler.attended = self._options.attended
        start = {
            "wall": datetime.now().astimezone().isoformat(),
            "events_before": events_before,
            "attended": self._options.attended,
            "refresh_hz": round(1 / self._station.frames.period_s, 3),
        }
        self._recorder.append({"event": "start", "t": self._presenter.now(), **start, **details})
        try:
            if self._options.ask_if_recording:
                self._await_operator(Part(Phase.READY))
                self._presenter.pause_asked = False
            self._settle()
            while part := self._scheduler.upcoming():
                self._play(part)
            self._presenter.wait_out_last_screen()
        except BaseException as error:
            self._finish_markers()
            reason = str(error) if isinstance(error, Quit) else FOLDERS.sub("", f"an error: {error!r}")
            self._recorder.append({"event": "quit", "t": self._presenter.now(), "reason": reason})
            raise
        self._finish_markers()

    def _finish_markers(self) -> None:
        self._station.finish_pulses()
        self._presenter.take_reports()

    def _play(self, part: Part) -> None:
        presenter, steps = self._presenter, self._scheduler.play(part)
        presses_before = presenter.presses
        step = next(steps, None)
        while step:
            presenter.prepare(step)
            # Asked only now, so that an Escape in the last moment of a trial still pauses after that trial.
            if part.phase in UNPLANNED or not (presenter.pause_asked or self._problems()):
                break
            presenter.discard_prepared()
            self._pause()
        cut = False
        while step:
            press = presenter.present(step, part)
            if cut := isinstance(step, Ask) and step.within is None and press is None:
                break
            try:
                step = steps.send(press)
            except StopIteration:
                break
            presenter.prepare(step)
        status = INTERRUPTED if cut else self._scheduler.status
        result = {"status": status, "balance_cents": self._scheduler.balance_cents}
        self._recorder.append({"event": "end", "t": presenter.now(), **place(part), **result})
        self._scheduler.leave(part, cut=cut)
        if part.phase in (Phase.PRACTICE_REPEATS, Phase.PRACTICE_FAILED):
            self._silent_trials = 0
        if part.phase in TRIALS and self._options.pause_without_responses and self._scheduler.has_responses:
            self._silent_trials = self._silent_trials + 1 if presenter.presses == presses_before else 0

    def _await_operator(self, part: Part) -> None:
        """Meanwhile the operator may need the keyboard in another program, as to name the recording."""
        self._station.keep_focus = False
        self._play(part)
        self._station.keep_focus = True

    def _problems(self) -> list[str]:
        problems = self._station.problems()
        if disk := self._recorder.problem:
            problems.append(disk)
            if disk != self._disk_problem:
                self._presenter.record_fault("disk", disk)
        self._disk_problem = disk
        if self._presenter.typed_elsewhere:
            problems.append(TYPED_ELSEWHERE)
        if self._silent_trials >= self._scheduler.settings.max_silent_trials:
            problems.append(
                f"No key was pressed in {self._silent_trials} trials (max_silent_trials). "
                "Check the keyboard and the participant."
            )
        return problems

    def _pause(self) -> None:
        while (problem := " ".join(self._problems())) or self._presenter.pause_asked:
            if problem and not self._options.attended:
                raise Quit(problem)
            self._await_operator(Part(Phase.PAUSE, problem=problem))
            self._presenter.pause_asked, self._silent_trials = False, 0
            self._presenter.typed_elsewhere = False
            self._station.recover()
            self._recorder.recover()
        self._settle()

    def _settle(self) -> None:
        """Show a fixation before a trial, for a clean baseline. Other parts need none."""
        upcoming = self._scheduler.upcoming()
        if upcoming and upcoming.phase in TRIALS:
            self._play(Part(Phase.SETTLE))
