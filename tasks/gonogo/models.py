"""Models M1 to M4c. They share one learning rule, and differ in the biases that act on the choice."""

from collections import defaultdict

from tasks.models import (
    BIAS,
    BIAS_PRIOR,
    INVERSE_TEMPERATURE,
    LEARNING_RATE,
    LEARNING_RATE_PRIOR,
    Choice,
    Model,
    ModelSteps,
    Number,
    Parameter,
    Prior,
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
    priors = {"alpha": LEARNING_RATE_PRIOR, "beta": Prior("exp", 1.5, 1.0)}
    regressions = ((*parameters,),)
    no_response, option_names = NO_GO, {GO: "go", NO_GO: "nogo"}
    alpha: Number
    beta: Number

    def start(self) -> None:
        self.q: dict[tuple[str, int], Number] = defaultdict(float)
        self.v: dict[str, Number] = defaultdict(float)

    def weight(self, cue: str, eeg: float) -> Number:
        """Return how much go is favoured over no-go. `eeg` is the trial's z-scored power, or 0."""
        return self.instrumental(cue)

    def instrumental(self, cue: str) -> Number:
        return self.q[cue, GO] - self.q[cue, NO_GO]

    def trial(self, trial: TrialValues) -> ModelSteps:
        cue, q, v = trial["shape"], self.q, self.v
        eeg = trial.get(self.covariates[0], 0.0) if self.covariates else 0.0
        yield Choice("go", {GO: self.beta * self.weight(cue, eeg), NO_GO: 0.0})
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
    priors = M1.priors | {"b": BIAS_PRIOR}
    regressions = ((*parameters,),)
    b: Number

    def weight(self, cue: str, eeg: float) -> Number:
        return self.instrumental(cue) + self.b


class M3(M2):
    """Adds a Pavlovian bias: go for cues that have brought rewards, and no-go after punishments."""

    title = "With go and Pavlovian bias (M3)"
    parameters = M2.parameters | {"pi": Parameter(*BIAS, 0.32, 0.18)}
    priors = M2.priors | {"pi": BIAS_PRIOR}
    regressions = ((*parameters,),)
    pi: Number

    def weight(self, cue: str, eeg: float) -> Number:
        return self.instrumental(cue) + self.b + self.pi * self.v[cue]


class M4a(M3):
    """The trial's EEG power changes the Pavlovian bias. With a negative ρ, more power means less bias."""

    title, covariates = "EEG changes the Pavlovian bias (M4a)", ("eeg",)
    parameters = M3.parameters | {"rho": Parameter(*BIAS, -0.3, 0.1)}
    priors = M3.priors | {"rho": BIAS_PRIOR}
    regressions = ((*parameters,),)
    rho: Number

    def weight(self, cue: str, eeg: float) -> Number:
        return self.instrumental(cue) + self.b + (self.pi + self.rho * eeg) * self.v[cue]


class M4b(M4a):
    """The trial's EEG power changes the weight of the learnt action values."""

    title = "EEG changes the instrumental weight (M4b)"

    def weight(self, cue: str, eeg: float) -> Number:
        return (1 - self.rho * eeg) * self.instrumental(cue) + self.b + self.pi * self.v[cue]


class M4c(M2):
    """The trial's EEG power shifts the balance between the action values and the cue's value."""

    title, covariates = "EEG shifts the balance of both (M4c)", ("eeg",)
    parameters = M2.parameters | {"omega": Parameter(*BIAS, 0.25, 0.1), "rho": Parameter(*BIAS, -0.2, 0.08)}
    priors = M2.priors | {"omega": BIAS_PRIOR, "rho": BIAS_PRIOR}
    regressions = ((*parameters,),)
    omega: Number
    rho: Number

    def weight(self, cue: str, eeg: float) -> Number:
        pavlovian = self.omega + self.rho * eeg
        return (1 - pavlovian) * self.instrumental(cue) + self.b + pavlovian * self.v[cue]


class M4aTheta(M4a):
    title, covariates = "M4a with theta power", ("theta",)


class M4aAlpha(M4a):
    title, covariates = "M4a with alpha power", ("alpha",)


MODELS: dict[str, type[Model]] = {"M1": M1, "M2": M2, "M3": M3}
EEG_MODELS: dict[str, type[Model]] = {
    "M4a": M4a,
    "M4b": M4b,
    "M4c": M4c,
    "M4a_theta": M4aTheta,
    "M4a_alpha": M4aAlpha,
}
