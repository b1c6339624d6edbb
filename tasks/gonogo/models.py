"""Models M1, M2 and M3. They share one learning rule, and differ in the biases that act on the choice."""

from collections import defaultdict

from tasks.models import (
    BIAS,
    INVERSE_TEMPERATURE,
    LEARNING_RATE,
    Choice,
    Model,
    ModelSteps,
    Number,
    Parameter,
    TrialValues,
)

GO, NO_GO = 1, 0


class M1(Model):
    """Learns Q, the value of each action for each cue, and V, the value of the cue."""

    title = "Q-learning (M1)"
    # M3 players with these means have about the accuracies of the people in Guitart-Masip et al. (2012).
    parameters = {
        "alpha": Parameter(*LEARNING_RATE, 0.22, 0.08),
        "beta": Parameter(*INVERSE_TEMPERATURE, 8.0, 2.0),
    }
    regressions = ((*parameters,),)
    no_response, option_names = NO_GO, {GO: "go", NO_GO: "nogo"}
    alpha: Number
    beta: Number

    def start(self) -> None:
        self.q: dict[tuple[str, int], Number] = defaultdict(float)
        self.v: dict[str, Number] = defaultdict(float)

    def go_weight(self, cue: str) -> Number:
        return self.q[cue, GO]

    def trial(self, trial: TrialValues) -> ModelSteps:
        cue, q, v = trial["shape"], self.q, self.v
        yield Choice("go", {GO: self.beta * (self.go_weight(cue) - q[cue, NO_GO]), NO_GO: 0.0})
        action, outcome = trial["go"], trial["outcome"]
        q_error, v_error = outcome - q[cue, action], outcome - v[cue]
        yield {
            "q_go": q[cue, GO],
            "q_nogo": q[cue, NO_GO],
            "v": v[cue],
            "q_error": q_error,
            "v_error": v_error,
        }
        q[cue, action] = q[cue, action] + self.alpha * q_error
        v[cue] = v[cue] + self.alpha * v_error


class M2(M1):
    """Adds a bias towards go, whatever the cue."""

    title = "With go bias (M2)"
    parameters = M1.parameters | {"b": Parameter(*BIAS, 0.12, 0.08)}
    regressions = ((*parameters,),)
    b: Number

    def go_weight(self, cue: str) -> Number:
        return super().go_weight(cue) + self.b


class M3(M2):
    """Adds a Pavlovian bias: go for cues that have brought rewards, and no-go after punishments."""

    title = "With go and Pavlovian bias (M3)"
    parameters = M2.parameters | {"pi": Parameter(*BIAS, 0.32, 0.18)}
    regressions = ((*parameters,),)
    pi: Number

    def go_weight(self, cue: str) -> Number:
        return super().go_weight(cue) + self.pi * self.v[cue]


MODELS: dict[str, type[Model]] = {"M1": M1, "M2": M2, "M3": M3}
