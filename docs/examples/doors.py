"""The two-door guessing task: choose a door, and win or lose by chance."""

import cuelock as cl


class Timing(cl.Timing):
    iti: cl.Gap = [1.0, 1.5]
    window: cl.Duration = 4.0
    delay: cl.Duration = 1.0
    feedback: cl.Duration = 2.0


class Settings(cl.Settings):
    blocks: cl.Count = 3
    trials_per_block: cl.Count = 20
    practice_trials: int = 4
    win_cents: cl.Cents = 50
    loss_cents: cl.Cents = 25
    timing: Timing


class Doors(cl.Screen):
    pass


class Arrow(cl.Screen):
    up: bool


class Guessing(cl.Task):
    settings_type = Settings
    pages = ["goal"]
    markers = {
        "doors": cl.Marker(10, "The doors appear"),
        "door/left": cl.Marker(11, "Press: left door"),
        "door/right": cl.Marker(12, "Press: right door"),
        "timeout": cl.Marker(19, "Too slow"),
        "feedback/win": cl.Marker(21, "The arrow points up", cell=True),
        "feedback/loss": cl.Marker(22, "The arrow points down", cell=True),
    }
    columns = {
        "door": cl.Column("The door"),
        "rt": cl.Column("Reaction time", "s"),
        "win": cl.Column("1 or 0"),
    }
    statuses = {"door_timeout": "No door was chosen in time"}

    def plan(self, setup):
        blocks, trials = self.settings.blocks, self.settings.trials_per_block
        return cl.Plan(
            [[{}] * trials] * blocks, luck={"win": setup.chance.luck(blocks * trials, self.settings)}
        )

    def play(self, trial):
        rules, timing = self.settings, trial.timing
        keys = {rules.keys.left_answer: "left", rules.keys.right_answer: "right"}
        yield cl.Show(cl.Fixation(), timing.iti)
        miss = cl.Miss("door_timeout", "timeout")
        press = yield cl.Ask(Doors(), keys, timing.window, marker="doors", press_marker="door", miss=miss)
        yield cl.Show(cl.Fixation(), timing.delay, since=press, facts={"door": press.choice, "rt": press.rt})
        win = trial.happens("win", 0.5)
        marker, cents = ("feedback/win", rules.win_cents) if win else ("feedback/loss", -rules.loss_cents)
        yield cl.Show(Arrow(win), timing.feedback, marker=marker, cents=cents, facts={"win": int(win)})


class Look(cl.Look):
    pages = {"goal": "Pick a door with {key_left_answer} or {key_right_answer}. Win {win} or lose {loss}."}

    def scene(self, screen):
        if isinstance(screen, Doors):
            return [cl.Door().at(-3, 0), cl.Door().at(3, 0)]
        tip, colour = (2, "#22B14C") if screen.up else (-2, "#E03030")
        return [cl.Polygon([(0, tip), (-2, -tip), (2, -tip)], colour)]


class Analysis(cl.Analysis):
    erp = cl.Erp(
        components={"rewp": cl.Component("Reward positivity", "FCz", (0.24, 0.34))},
        contrasts={"rewp": cl.Contrast("loss − win", "rewp", {"loss": 1, "win": -1}, expected="negative")},
        simulated=[cl.SimulatedEffect("rewp", {"win": 1}, mean_uv=4, sd_uv=3)],
    )


experiment = cl.Experiment(Guessing, Look, analysis=Analysis)

if __name__ == "__main__":
    cl.launch(__file__)
