"""The timing test's task: a square flashes at random times, each time with a marker."""

from cuelock.experiment import Experiment
from stimuli.figures import WHITE, Box, Scene
from stimuli.look import Look
from tasks import settings
from tasks.steps import Ask, Screen, Show, Steps
from tasks.task import Marker, Plan, Setup, Task, Trial

FLASH_S, DARK_S = 0.1, [0.2, 0.4]
MEAN_INTERVAL_S = FLASH_S + sum(DARK_S) / 2
SQUARE_DEG = 4
# One code for each line that a trial's markers use, so that a dead line shows.
MARKERS = {f"flash/bit{bit}": Marker(1 << bit, "The square lights up") for bit in range(7)}
PLACEMENT = (
    "Fix the photodiode on this square, and start the EEG recording.\nThen press Enter. Escape twice quits."
)


class Timing(settings.Timing):
    dark: settings.Duration = DARK_S


class Settings(settings.Settings):
    flashes: settings.Count = 1
    wait_for_operator: bool = True
    background: str = "#000000"
    timing: Timing


class Placement(Screen):
    pass


class Square(Screen):
    lit: bool


class Flashes(Task[Settings]):
    settings_type = Settings
    markers = MARKERS
    columns = {}
    first_shared_code = 121
    pays = False

    def plan(self, setup: Setup) -> Plan:
        count = self.settings.flashes
        names = setup.chance.shuffled(([*MARKERS] * count)[:count])
        return Plan([[{"marker": name, "first": not n} for n, name in enumerate(names)]])

    def play(self, trial: Trial) -> Steps:
        if trial["first"] and self.settings.wait_for_operator:
            yield Ask(Placement(), {settings.CONTINUE_KEY: "start"})
            yield Show(Square(lit=False), trial.timing.settle)
        yield Show(Square(lit=False), trial.timing.dark)
        yield Show(Square(lit=True), FLASH_S, marker=trial["marker"])


class FlashesLook(Look[Settings]):
    def scene(self, screen: Screen) -> Scene:
        """The square is in the middle, like the stimuli. A screen lights up from top to bottom."""
        square = Box(SQUARE_DEG, SQUARE_DEG, WHITE)
        if isinstance(screen, Square):
            return [square] if screen.lit else []
        return [square, self.text(PLACEMENT, 0.5, wrap=12).at(0, -SQUARE_DEG)]


experiment = Experiment(Flashes, FlashesLook)
