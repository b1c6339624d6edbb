"""Shows a replayed run in a window, as the participant saw it."""

import math

from cuelock.data.journal import Journal
from cuelock.data.locations import located
from cuelock.errors import Quit
from cuelock.running.devices import open_station
from cuelock.running.replay import Replay
from hardware.rig import Display, Rig
from hardware.station import Station
from tasks.settings import PAUSE_KEY

BETWEEN_SEGMENTS_S = 1.0


def watch(journal: Journal, replayed: Replay, speed: float) -> None:
    """Any screen will do: the picture is scaled to fill it as it filled the lab's."""
    settings, kind = replayed.protocol.settings, replayed.protocol.experiment.look
    look = kind(settings, kind.with_substitutes(located(journal.header["materials"], journal.path)))
    then = Display(**journal.header["rig"]["display"])
    here = then.model_copy(update={"screen": 0, "photodiode": False})
    with open_station(Rig(display=here, triggers=[]), settings.background, real=False) as station:
        # Only now, since it imports PsychoPy, and opening the station checks that this is safe.
        from stimuli.renderer import Renderer

        station.keep_focus = False
        sides = zip(station.window.display.resolution, then.resolution, strict=True)
        renderer = Renderer(
            station.window.psychopy, look, then.px_per_deg * min(new / old for new, old in sides)
        )
        renderer.load(screen for shown in replayed.segments for _, screen in shown)
        station.paint, station.keys = renderer.draw, {PAUSE_KEY}
        for shown in filter(None, replayed.segments):
            started, first_onset = station.now(), shown[0][0]
            ends = [*(onset for onset, _ in shown[1:]), math.inf]
            for (onset, screen), end in zip(shown, ends, strict=True):
                # At high speed, a screen whose time has passed is left out.
                if station.now() < started + (end - first_onset) / speed:
                    station.draw(screen, flash=False)
                    _wait(station, started + (onset - first_onset) / speed)
                    station.flip()
            _wait(station, station.now() + BETWEEN_SEGMENTS_S / speed)


def _wait(station: Station, until: float) -> None:
    while True:
        station.poll()
        if station.reports or station.stop_reason:
            raise Quit(station.stop_reason or "Escape was pressed")
        if station.now() >= until:
            return
        station.wait_briefly(until)
