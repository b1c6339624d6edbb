"""The report's tables of ERPs."""

from collections.abc import Iterable, Iterator

import pandas as pd

from cuelock.analysis import stats
from cuelock.analysis.eeg import erp_group
from cuelock.analysis.eeg.erp_run import RunErp
from cuelock.analysis.interface import Effect, Table
from cuelock.analysis.report.eeg_tables import QUALITY_NOTE, quality_cells
from cuelock.analysis.runs import Group

TEST_COLUMNS = {
    "n": "n",
    "estimate": "Mean",
    "sd": "SD",
    "low": "95% from",
    "high": "to",
    "t": "t",
    "p": "p",
    "dz": "dz",
}


def erp_tables(group: Group) -> Iterator[Table]:
    if erp_group.included(group):
        yield from _test_tables(group)
        yield _amplitude_table(group)
    yield _quality_table(group)


def _tests(effects: Iterable[Effect]) -> pd.DataFrame:
    """The table's title names the component, with which each meaning starts."""
    rows = [
        {"Effect": each.meaning.partition(": ")[2], "sd": each.values.std()} | stats.t_test(each.values)
        for each in effects
    ]
    return pd.DataFrame(rows, columns=["Effect", *TEST_COLUMNS]).rename(columns=TEST_COLUMNS)


def _test_tables(group: Group) -> Iterator[Table]:
    erp, tests = group.analysis.erp, _tests(erp_group.contrast_effects(group))
    tests["Reliability"] = [row["reliability"] for row in erp_group.reliability(group)]
    for name, own in tests.groupby(
        pd.Series([each.component for each in erp.contrasts.values()]), sort=False
    ):
        yield Table(
            f"{erp.components[name].title} (µV)",
            own,
            "In an ANOVA with two levels to each factor, F(1, n − 1) is the square of t. Reliability is "
            "from odd and even epochs, with the Spearman-Brown correction. It matters for individual "
            "differences, and not for the test of the mean.",
        )
    for name, component in erp.components.items():
        if len(slopes := _tests(erp_group.slope_effects(group, name))):
            yield Table(
                f"{component.title} and prediction errors",
                slopes,
                "Slopes of the single-trial amplitudes, in µV for each SD of the prediction error. An "
                "error is larger after a good outcome, so any difference between outcomes gives a slope. "
                "The slope within conditions shows whether the error's size matters as well.",
            )


def _amplitude_table(group: Group) -> Table:
    rows = group["erp_amplitudes"].groupby(["condition", "component"], sort=False)
    frame = pd.DataFrame({"Epochs": rows.trials.mean().groupby("condition", sort=False).max()})
    for name, component in erp_group.included(group)[0].erp.job.components.items():
        for heading, values in (
            (component.title, rows.amplitude_uv.mean()),
            (f"SME of {name}", rows.sme_uv.mean()),
        ):
            frame[heading] = values.xs(name, level="component")
    return Table(
        "ERP amplitudes",
        frame.reset_index(names="Condition"),
        "Means across participants, in µV. The standardized measurement error (SME) is the standard error of "
        "one participant's amplitude: smaller is better.",
    )


def _quality_table(group: Group) -> Table:
    rows = []
    for run in (run for run in group.runs if run.erp):
        errors = [
            each["sme_uv"] for each in run.erp.amplitude_rows() if each["condition"] in run.erp.job.markers
        ]
        rows.append(quality_cells(run.participant, run.erp) | {"SME": pd.Series(errors, dtype=float).max()})
    return Table(
        "EEG quality",
        pd.DataFrame(rows, dtype=object),
        f"{QUALITY_NOTE} The SME is the largest of any condition, in µV. The table eeg_quality has the "
        "details, and erp_amplitudes each condition's trials and SME.",
    )


def condition_errors(run: RunErp) -> dict[str, str]:
    """Return each marker's SMEs, as `align` prints them."""
    errors: dict[str, list[str]] = {}
    for row in run.amplitude_rows():
        if row["trials"] > 1:
            errors.setdefault(row["condition"], []).append(f"{row['component']} {row['sme_uv']:.1f} µV")
    return {condition: f"   SME {', '.join(own)}" for condition, own in errors.items()}
