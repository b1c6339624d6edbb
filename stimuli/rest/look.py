"""The resting state's screens."""

from stimuli.figures import Scene
from stimuli.look import Look
from tasks.rest.rules import Announcement, Ending, RestSettings
from tasks.steps import Screen


class RestLook(Look[RestSettings]):
    section = "rest"

    def scene(self, screen: Screen) -> Scene:
        match screen:
            case Announcement(eyes="closed"):
                key = "close_until_tone" if screen.tone else "close_until_told"
            case Announcement():
                key = "keep_open"
            case Ending():
                key = "open_again" if screen.eyes == "closed" else "relax"
            case _:
                return super().scene(screen)
        return [self.text(self.say(key), 0.8, wrap=18)]
