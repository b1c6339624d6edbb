"""The Go/No-Go paper's values, and the methods text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cuelock import Finding, Group, Run, findings, phrases
from experiments.analysis.gonogo import single_trial
from experiments.analysis.gonogo.measures import INDICES, version
from tasks.gonogo.cues import ORIGINAL_SHAPES
from tasks.gonogo.settings import CONDITIONS
from tasks.settings import ends

BOTH: dict[str, tuple[str, Any]] = {
    "trials_per_condition": ("the number of trials with each shape was", 45),
    "misleading_probability": ("the probability of a misleading outcome was", 0.2),
    "hourly_cents": ("the hourly pay was", 1500),
    "timing.cue": ("the shape lasted", 1.0),
    "timing.wait": ("fixation before the circle lasted", [0.25, 2.0]),
    "timing.target": ("the circle lasted", 1.0),
    "timing.delay": ("the blank before the outcome lasted", 1.0),
    "timing.outcome": ("the outcome lasted", 2.0),
    "timing.iti": ("fixation between trials lasted", [1.0, 2.0]),
}
VALUES = {
    "monetary": BOTH | {"reward_cents": ("a reward was", 25), "punishment_cents": ("a punishment was", 25)},
    "social": BOTH
    | {"women": ("the number of female faces was", 18), "men": ("the number of male faces was", 18)},
}
# The span of the 95% intervals of both versions' group means.
INDEX_RESULTS = {"ri": "0.54 to 0.67", "ps": "0.57 to 0.78", "ppb": "0.57 to 0.76"}
WAIC = {
    "social": {"M1": 4092, "M2": 3661, "M3": 3373, "M4a": 3358},
    "monetary": {"M1": 3525, "M2": 3014, "M3": 2747, "M4a": 2697},
}
PI_WITH_PPB = {"social": 0.77, "monetary": 0.74}
CLUSTERS = {"social": ("alpha", "20–268 ms"), "monetary": ("theta", "200–528 ms")}
BETWEEN_BREAKS_S = (60, 90)
ANALYSIS = (
    "Go/No-Go choices were fitted with Q-learning (M1), an added go bias b (M2) and an added Pavlovian "
    "bias π (M3); values started at 0, and both biases acted on the choice only. Where there was "
    "single-trial EEG power, it scaled the Pavlovian bias (M4a), the instrumental values (M4b) or their "
    "balance (M4c). The analyses by maximum likelihood with AIC, and by Pearson's and Spearman's "
    "correlations, are departures from the paper, whose analyses were Bayesian and compared models by WAIC."
)
BAYES = (
    "The Go/No-Go priors depart from the paper's much wider ones (normal with SD 100 for means, and Cauchy "
    "for SDs). Accuracy was modelled by action, valence and conflict, and log reaction time by valence, with "
    "varying intercepts and slopes, which were integrated out. The measurement errors of the bias indices "
    "were binomial. Each π and its error were the posterior mean and SD, with their shrinkage undone."
)


def main_results(group: Group, tables: Mapping[str, Any]) -> Iterator[Finding]:
    """A table from elsewhere may not say its version. It is then set beside both of the paper's."""
    own = version(group.runs[0])
    versions = [own] if own else [*WAIC]
    for name, title in INDICES.items():
        yield from findings.effect(tables, name, f"{title} is above 0.5", INDEX_RESULTS[name], 1, null=0.5)
    for simple, rich, meaning in (
        ("M1", "M2", "A go bias improves the model (M2 over M1)"),
        ("M2", "M3", "A Pavlovian bias improves it (M3 over M2)"),
        ("M3", "M4a", "Single-trial EEG power improves it (M4a over M3)"),
    ):
        gains = " or ".join(str(WAIC[each][simple] - WAIC[each][rich]) for each in versions)
        yield from findings.better_model(tables, rich, simple, meaning, f"{gains} WAIC in 20 people")
    yield from findings.parameter(
        tables, "M4a", "rho", "More power, less Pavlovian bias (ρ in M4a)", "Below 0", -1
    )
    r = " or ".join(str(PI_WITH_PPB[each]) for each in versions)
    yield from findings.correlation(tables, "pi/ppb", "The fitted bias π goes with ppb", f"r = {r}", 1)
    if own:
        band, span = CLUSTERS[own]
        yield from findings.cluster(
            tables, "conflict", band, f"Conflict changes {band} power", "No cluster", 0
        )
        for test, measure, paper in (("ppb", "ppb", f"Negative, {span}"), ("pi", "π", "Negative")):
            meaning = f"Less {band} power in conflict goes with a higher {measure}"
            yield from findings.cluster(tables, test, band, meaning, paper, -1)


def _has_breaks(settings: Mapping[str, Any]) -> bool:
    return bool(settings["break_every"] < len(CONDITIONS) * settings["trials_per_condition"])


def _mean_block_s(settings: Mapping[str, Any]) -> float:
    """Return the time between breaks, counting the circle's whole response window."""
    steps = ("cue", "wait", "target", "delay", "outcome", "iti")
    trials: int = min(settings["break_every"], len(CONDITIONS) * settings["trials_per_condition"])
    return trials * sum(sum(ends(settings["timing"][step])) / 2 for step in steps)


def _with_both_versions(runs: Sequence[Run], everyone: Sequence[Run]) -> list[Run]:
    other = "social" if runs[0].settings["version"] == "monetary" else "monetary"
    did_other = {run.participant for run in everyone if run.settings.get("version") == other}
    return [run for run in runs if run.participant in did_other]


def _shown(settings: Mapping[str, Any]) -> Iterator[str]:
    if settings["cue_pictures"]:
        yield "The cues were the lab's own pictures, whose area and luminance cuelock did not match."
    elif settings["shapes"] == "original":
        yield (
            "The shapes were outlines of equal area and luminance. In a participant's first session they "
            f"were four of these, assigned to the conditions at random: {', '.join(ORIGINAL_SHAPES)}."
        )
    else:
        yield "The shapes were geometric outlines of equal area and luminance."
    if settings["cue_pictures"] or settings["shapes"] != "original":
        yield (
            "They were new in each version and session, and assigned to the conditions by a Latin square "
            "over the participants' numbers."
        )
    if settings["version"] == "social":
        yield "The neutral outcome was a yellow =, which was not matched to the faces in luminance."
        return
    light = (
        "added equal light to the screen (in sRGB)"
        if settings["match_luminance"]
        else "differed in luminance"
    )
    sign = settings["currency"]
    yield f"The outcomes were a green + {sign}, a red − {sign} and a yellow =, which {light}."
    when = "at each break and " if settings["balance_in_breaks"] and _has_breaks(settings) else "only "
    yield f"The balance was shown {when}at the end."


def _told(runs: Sequence[Run], reliable: float) -> Iterator[str]:
    """The numbers and the = are looked up in each run's own wording, since it may be older or the lab's."""
    wordings = [run.header["materials"]["wording"] for run in runs if run.quality["attended"]]
    if wordings:
        yield (
            "Participants were told to respond as fast as possible or not at all, to try both, and that a "
            "shape's correct action never changed. They were not told any shape's condition."
        )
    told = {
        f"that the correct action gave the better outcome on {100 * reliable:.3g}% of trials": [
            "{reliable_percent}" in own["gonogo.learning.text"] + own["gonogo.luck_question.why"]
            for own in wordings
        ],
        "that = was the best outcome for some shapes": [
            "=" in own[f"gonogo.outcomes.{runs[0].settings['version']}"] for own in wordings
        ],
    }
    for what, each in told.items():
        if any(each):
            yield f"The instructions said {what}" + (
                "." if all(each) else f", in {sum(each)} of {len(each)} runs."
            )


def methods(runs: Sequence[Run], everyone: Sequence[Run]) -> Iterator[str]:
    settings = runs[0].settings
    own, reliable = phrases.settings_text(settings), 1 - settings["misleading_probability"]
    ending = "disappeared at the response" if settings["target_ends_on_press"] else "stayed after a response"
    yield (
        f"Four shapes of {own['stimulus_deg']} crossed the action (go, no-go) with the valence (win, "
        f"avoid), each on {phrases.count(settings['trials_per_condition'], 'trial')} in random order. A "
        f"trial showed the shape ({own['timing.cue']}), fixation ({own['timing.wait']}), a circle that was "
        f"the response window ({own['timing.target']}; it {ending}), a blank ({own['timing.delay']}), the "
        f"outcome ({own['timing.outcome']}) and fixation ({own['timing.iti']}). The correct action brought "
        f"the better outcome with probability {reliable:g}, and the wrong one with "
        f"{own['misleading_probability']}, by {phrases.outcome_draws(settings)}."
    )
    if _has_breaks(settings):
        yield (
            f"Breaks came every {phrases.count(settings['break_every'], 'trial')} (about "
            f"{_mean_block_s(settings):.0f} s)."
        )
    if settings["version"] == "monetary":
        yield f"A reward was {own['reward_cents']} and a punishment a loss of {own['punishment_cents']}."
    else:
        kind = "drawn faces" if settings["faces"] in ("", "drawn") else "photographs supplied by the lab"
        people = len(runs[0].header["materials"]["faces"])
        yield f"A reward was a happy face and a punishment an angry one, from {kind} of {people} identities."
    yield from _shown(settings)
    yield from _told(runs, reliable)
    usual = [not row["misleading"] for run in runs for row in run.rows if row["misleading"] is not None]
    yield from phrases.observed_share("outcomes that were the usual one for the action", usual, reliable)
    if both := _with_both_versions(runs, everyone):
        first = sum(run.header["kept"].get("gonogo_order") == f"{settings['version']}_first" for run in both)
        yield f"This version came first for {first} of the {len(both)} who did both."
    yield from single_trial.methods(runs)


def departures(runs: Sequence[Run], everyone: Sequence[Run]) -> Iterator[str]:
    settings, (shortest_s, longest_s) = runs[0].settings, BETWEEN_BREAKS_S
    block_s = _mean_block_s(settings)
    if block_s > longest_s or (_has_breaks(settings) and block_s < shortest_s):
        yield f"breaks were about {block_s:.0f} s apart (paper: {shortest_s}–{longest_s} s)"
    if settings["version"] == "social" and settings["faces"] in ("", "drawn"):
        yield "the faces were drawings (paper: NimStim photographs)"
    if alone := len(runs) - len(_with_both_versions(runs, everyone)):
        yield (
            f"{phrases.count(alone, 'participant')} had no included run of the other version (paper: "
            "everyone did both)"
        )
