"""The methods text for ERPs, written from what was done to each recording."""

from collections.abc import Iterator, Sequence

from cuelock.analysis.eeg.erp_group import included
from cuelock.analysis.eeg.erp_run import RunErp
from cuelock.analysis.report import eeg_methods
from cuelock.analysis.report.phrases import count, milliseconds
from cuelock.analysis.runs import Group


def erp_methods(group: Group, title: str) -> Iterator[str]:
    if runs := [run.erp for run in included(group)]:
        sentences = [
            *eeg_methods.signal(title, [run.erp for run in group.runs if run.erp]),
            eeg_methods.epochs(runs),
            *eeg_methods.each_once([eeg_methods.ocular(run)] for run in runs),
            *eeg_methods.blink_template(runs),
            *eeg_methods.rejection(runs, "The baseline was {}."),
            *_measures(runs),
        ]
        yield " ".join(sentences)


def _measures(runs: Sequence[RunErp]) -> Iterator[str]:
    for name, each in runs[0].job.components.items():
        if number := sum(name in run.result.amplitudes_uv for run in runs):
            some = "" if number == len(runs) else f", in the {count(number, 'participant')} with that site"
            yield (
                f"{each.title} was the mean amplitude at {', '.join(each.site_names)} from "
                f"{milliseconds(each.window_s, ' to ')}{some}."
            )
    yield (
        "The standardized measurement error (SME) was the standard deviation of the single-trial amplitudes "
        "over the square root of their number. Reliability was the correlation between odd and even epochs, "
        "with the Spearman-Brown correction."
    )
    if runs[0].erp.slopes:
        yield (
            "Each participant's single-trial amplitudes were regressed on the fitted models' prediction "
            "errors, standardized, with one intercept and with one for each condition, and the slopes were "
            "tested against 0."
        )
