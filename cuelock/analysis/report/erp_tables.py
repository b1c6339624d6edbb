"""The report's tables of ERPs, and one run's quality as lines of text."""

from collections.abc import Iterable, Iterator

import pandas as pd

from cuelock.analysis import stats
from cuelock.analysis.eeg import erp_group
from cuelock.analysis.eeg.erp_run import RunErp
from cuelock.analysis.eeg.filed import UNUSABLE
from cuelock.analysis.interface import Effect, Table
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


def _blinks(quality: dict[str, float]) -> str | None:
    if not quality.get("blink_epochs"):
        return None
    return f"{quality['blink_before_uv']:.1f} → {quality['blink_after_uv']:.1f} µV at {quality['blink_site']}"


def _quality_table(group: Group) -> Table:
    rows = []
    for run in (run for run in group.runs if run.erp):
        row = run.erp.quality_row()
        errors = [
            each["sme_uv"] for each in run.erp.amplitude_rows() if each["condition"] in run.erp.job.markers
        ]
        rows.append(
            {
                "ID": run.participant + (" (left out)" if run.erp.left_out else ""),
                "Bad channels": row["bad_channels"],
                "Blinks": row.get("blink_epochs"),
                "Blink, before → after": _blinks(row),
                "Unusable": sum(row[reason] for reason in UNUSABLE) if "kept" in row else None,
                "Amplitude": row.get("rejected_amplitude"),
                "Step": row.get("rejected_step"),
                "Kept": row.get("kept"),
                "Fewest": min(map(run.erp.trial_count, run.erp.job.markers)) if "kept" in row else None,
                "SME": pd.Series(errors, dtype=float).max(),
            }
        )
    return Table(
        "EEG quality",
        pd.DataFrame(rows, dtype=object),
        "The numbers are epochs: with a blink; unusable (late, interrupted, at a pause or not recorded); "
        "rejected for amplitude or for a step; kept; and kept in the rarest condition. The SME is the "
        "largest of any condition, in µV. The table eeg_quality has the details, and erp_amplitudes each "
        "condition's trials and SME.",
    )


def quality_lines(run: RunErp) -> Iterator[str]:
    """Yield what `align` prints, in its two columns."""
    yield from (f"Problem    {problem}" for problem in run.problems())
    if run.result.failure:
        return
    row = run.quality_row()
    yield f"Bad        {row['bad_channels'] or 'no channel'}" + (
        f"; interpolated: {row['interpolated']}" if row["interpolated"] else ""
    )
    if row["blink_epochs"] is not None:
        size = f"; before and after correction {_blinks(row)}" if row["blink_epochs"] else ""
        yield f"Blinks     in {row['blink_epochs']} of {row['epochs']} epochs{size}"
    if unusable := [f"{row[reason]} {words}" for reason, words in UNUSABLE.items() if row[reason]]:
        yield f"Unusable   {', '.join(unusable)}"
    yield (
        f"Rejected   {row['rejected_share']:.0%} of {row['epochs']} epochs: {row['rejected_amplitude']} for "
        f"amplitude, {row['rejected_step']} for a step"
        + (f"; most at {row['rejected_at']}" if row["rejected_at"] else "")
    )
    rows, width = [*run.amplitude_rows()], max(map(len, run.job.markers))
    for n, marker in enumerate(run.job.markers):
        errors = [
            f"{e['component']} {e['sme_uv']:.1f} µV"
            for e in rows
            if e["condition"] == marker and e["trials"] > 1
        ]
        sme = f"   SME {', '.join(errors)}" if errors else ""
        yield f"{'' if n else 'Kept':11}{marker:{width}} {run.trial_count(marker):4}{sme}"
