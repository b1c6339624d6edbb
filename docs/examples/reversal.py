"""Probabilistic reversal learning: one side wins more often, and the better side changes without notice."""

import cuelock as cl

SIDES = ("left", "right")


class Timing(cl.Timing):
    iti: cl.Gap = [0.8, 1.2]
    window: cl.Duration = 2.0
    delay: cl.Duration = 1.0
    feedback: cl.Duration = 1.0


class Settings(cl.Settings):
    blocks: cl.Count = 4
    trials_per_block: cl.Count = 50
    reversal_every: cl.Count = 20
    win_probability: cl.Probability = 0.8
    win_cents: cl.Cents = 5
    timing: Timing


class Options(cl.Screen):
    pass


class Feedback(cl.Screen):
    win: bool


class Reversal(cl.Task):
    settings_type = Settings
    pages = ["goal"]
    factors = {"first_better": SIDES}
    markers = {
        "options": cl.Marker(10, "The two options appear"),
        "choice/left": cl.Marker(11, "Response: left"),
        "choice/right": cl.Marker(12, "Response: right"),
        "timeout": cl.Marker(19, "Too slow"),
        "feedback/win": cl.Marker(21, "A win", cell=True),
        "feedback/loss": cl.Marker(22, "No win", cell=True),
    }
    columns = {
        "better": cl.Column("The side that wins more often"),
        "since_reversal": cl.Column("The trial's number since the better side changed"),
        "choice": cl.Column("The side chosen"),
        "correct": cl.Column("1 if the better side was chosen"),
        "win": cl.Column("1 or 0"),
    }
    statuses = {"timeout": "No side was chosen in time"}

    def plan(self, setup):
        rules, first = self.settings, SIDES.index(setup.kept["first_better"])
        count, size = rules.blocks * rules.trials_per_block, rules.trials_per_block
        trials = [
            {"better": SIDES[(first + reversals) % 2], "since_reversal": since + 1}
            for reversals, since in (divmod(number, rules.reversal_every) for number in range(count))
        ]
        blocks = [trials[start : start + size] for start in range(0, count, size)]
        return cl.Plan(blocks, luck={"win": setup.chance.luck(count, rules)})

    def play(self, trial):
        rules, timing = self.settings, trial.timing
        keys = {rules.keys.left_answer: "left", rules.keys.right_answer: "right"}
        yield cl.Show(
            cl.Fixation(), timing.iti, facts={name: trial[name] for name in ("better", "since_reversal")}
        )
        miss = cl.Miss("timeout", "timeout")
        press = yield cl.Ask(
            Options(), keys, timing.window, marker="options", press_marker="choice", miss=miss
        )
        correct = press.choice == trial["better"]
        facts = {"choice": press.choice, "correct": int(correct)}
        yield cl.Show(cl.Fixation(), timing.delay, since=press, facts=facts)
        win = trial.happens("win", rules.win_probability if correct else 1 - rules.win_probability)
        marker, cents = ("feedback/win", rules.win_cents) if win else ("feedback/loss", 0)
        yield cl.Show(Feedback(win), timing.feedback, marker=marker, cents=cents, facts={"win": int(win)})


class Look(cl.Look):
    pages = {
        "goal": "Choose a disc with {key_left_answer} or {key_right_answer}.\n"
        "One wins {win} more often than the other. Which one it is can change."
    }

    def scene(self, screen):
        if isinstance(screen, Options):
            return [cl.Disc(4, "#56B4E9").at(-3, 0), cl.Disc(4, "#E69F00").at(3, 0)]
        return [cl.Text("+" + self.money(self.settings.win_cents) if screen.win else self.money(0), 1.5)]


# The analysis


class OneRate(cl.Model):
    parameters = {
        "alpha": cl.Parameter(0.001, 1, mean=0.4, sd=0.15),
        "beta": cl.Parameter(0, 30, mean=6, sd=2),
    }
    priors = {"alpha": cl.Prior("logistic", -1, 1.5), "beta": cl.Prior("exp", 1.5, 1)}

    def start(self):
        self.value = {"left": 0.5, "right": 0.5}

    def rate(self, win):
        return self.alpha

    def trial(self, trial):
        yield cl.Choice("choice", {side: self.beta * self.value[side] for side in SIDES})
        error = trial["win"] - self.value[trial["choice"]]
        yield {"prediction_error": error}
        self.value[trial["choice"]] += self.rate(trial["win"]) * error


class TwoRates(OneRate):
    parameters = {
        "alpha_win": cl.Parameter(0.001, 1, mean=0.6, sd=0.18),
        "alpha_loss": cl.Parameter(0.001, 1, mean=0.25, sd=0.12),
        "beta": OneRate.parameters["beta"],
    }
    priors = OneRate.priors | {"alpha_win": OneRate.priors["alpha"], "alpha_loss": OneRate.priors["alpha"]}

    def rate(self, win):
        return self.alpha_win if win else self.alpha_loss


class Analysis(cl.Analysis):
    models = {"one_rate": OneRate, "two_rates": TwoRates}
    conditions = ["correct"]

    def measures(self, run):
        trials = run.trials.query("status == 'complete'")
        stay, after_win = trials.choice == trials.choice.shift(), trials.win.shift()
        return {
            "accuracy": trials.correct.mean(),
            "win_stay": stay[after_win == 1].mean(),
            "lose_shift": 1 - stay[after_win == 0].mean(),
        }

    def tests(self, group):
        measures = group.measures
        yield cl.Effect("accuracy", "Accuracy − 0.5", measures.accuracy - 0.5)
        yield cl.Effect("asymmetry", "Win-stay − lose-shift", measures.win_stay - measures.lose_shift)

    def figures(self, group):
        left, right = cl.charts.panels(2)
        cl.charts.learning_curve(left, "Accuracy", group.trials, "since_reversal", "correct")
        cl.charts.bars(right, "Share of trials", group.measures)
        yield cl.Figure("learning", left, "Accuracy after each reversal, and the three measures.")


experiment = cl.Experiment(Reversal, Look, analysis=Analysis)

if __name__ == "__main__":
    cl.launch(__file__)
