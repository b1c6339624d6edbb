"""The preflight check: a run on the virtual station, which collects its screens and finds its faults."""

from collections.abc import Collection, Mapping, Set
from contextlib import suppress
from pathlib import Path
from typing import Any

from cuelock.config.protocols import Protocol
from cuelock.data.journal import Journal, as_stored
from cuelock.errors import BadInput, Quit
from cuelock.running.header import plans_of
from cuelock.running.replay import Difference, replay
from cuelock.running.runner import MemoryRecorder, Runner, RunOptions
from cuelock.running.simulated_responses import connect_player
from hardware.rig import Rig, Wired, output_name
from hardware.virtual import IdlePort, VirtualStation
from tasks.players import Player
from tasks.random_draws import RandomGenerator
from tasks.scheduler import TRIALS, Part, Scheduler
from tasks.steps import Ask, Screen, Show

MOST_TRIALS = 400


class _AlwaysResponds(Player):
    """Responds in every response window: at once, at the last moment, or in between."""

    def answer(self, ask: Ask) -> tuple[str, float] | None:
        share = self.chance.choice((0.001, 0.999, self.chance.uniform(0.001, 0.999)))
        return self.chance.choice(list(ask.options.values())), share * (ask.within or 1)


class _NeverResponds(Player):
    def answer(self, ask: Ask) -> tuple[str, float] | None:
        return None if ask.within else super().answer(ask)


def preflight_check(protocol: Protocol, header: Mapping[str, Any], rig: Rig) -> dict[Screen, bool]:
    """Return the screens that were shown, and whether each belongs to a trial.

    A short run is repeated many times, so that nearly all possible screens appear.
    """
    screens: dict[Screen, bool] = {}
    repeats = max(1, min(30, 150 // header["trials"]))
    for seed in range(1 + repeats):
        kind = _AlwaysResponds if seed else _NeverResponds
        player = kind(protocol.settings, RandomGenerator(seed), {})
        events = _run_once(protocol, header, rig, player, screens)
    try:
        replay(Journal(Path(protocol.task), {**header, "task": protocol.task}, as_stored(events)))
    except Difference as difference:
        raise BadInput(
            f"{protocol.task} runs differently the second time, so it could not be resumed. {difference}",
            "Make every random draw in `plan`.",
        ) from None
    return screens


def _run_once(
    protocol: Protocol, header: Mapping[str, Any], rig: Rig, player: Player, screens: dict[Screen, bool]
) -> MemoryRecorder:
    wired = [spec for spec in rig.triggers if isinstance(spec, Wired)]
    ports = [IdlePort(output_name(spec), spec.pulse_ms, spec.gap_ms) for spec in wired]
    station, recorder = VirtualStation(rig.display.refresh_hz, ports), MemoryRecorder()
    play, columns = connect_player(player, station.keyboard), header["columns"].keys()

    def watch(step: Show | Ask, part: Part, onset: float) -> None:
        _require_valid_step(step, protocol, columns, station.keys)
        screens[step.screen] = screens.get(step.screen) or part.phase in TRIALS
        if (part.trial or 0) > MOST_TRIALS:
            raise Quit
        play(step, part, onset)

    options = RunOptions(attended=True, ask_if_recording=True, pause_without_responses=False, watcher=watch)
    with suppress(Quit):
        Runner(station, Scheduler(protocol.rules(), plans_of(header)), recorder, options).run()
    if wired:
        _require_pulse_spacing(recorder, max(spec.pulse_ms + spec.gap_ms for spec in wired))
    return recorder


def _require_valid_step(
    step: Show | Ask, protocol: Protocol, columns: Set[str], keys: Collection[str]
) -> None:
    if unknown := {*(step.facts or ()), *filter(None, [step.stray])} - columns:
        raise BadInput(f"{protocol.task} fills a column {min(unknown)!r}.", "Add it to the task's `columns`.")
    if isinstance(step, Ask) and (unlisted := {*step.options} - {*keys}):
        raise BadInput(
            f"{protocol.task} asks for the key {min(unlisted)!r}.", "Add it to the settings' `keys`."
        )
    try:
        hash(step.screen)
    except TypeError:
        raise BadInput(f"{protocol.task} puts a list or dict in {step.screen}.", "Make it a tuple.") from None


def _require_pulse_spacing(events: MemoryRecorder, cycle_ms: float) -> None:
    """On a virtual station, only a pulse in the way can make a screen late or a marker wait long."""
    names = {event["code"]: event["marker"] for event in events if "marker" in event}
    for event in events:
        if "code" in event and (event.get("late_frames") or event.get("delay", 0) > 3.5 * cycle_ms / 1e3):
            raise BadInput(
                f"A pulse and its gap take {cycle_ms:g} ms, and the markers around {names[event['code']]} "
                "come too close for that.",
                "Shorten the rig's pulse_ms and gap_ms, or lengthen the timing.",
            )
