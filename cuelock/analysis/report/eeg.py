"""The EEG's part of the report: its sections, and its paragraphs of the methods."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from cuelock.analysis.eeg import erp_group, power_group
from cuelock.analysis.eeg.run_eeg import RunEeg
from cuelock.analysis.interface import Figure, Table
from cuelock.analysis.report import power_tables
from cuelock.analysis.report.erp_figures import contrast_figures
from cuelock.analysis.report.erp_methods import erp_methods
from cuelock.analysis.report.erp_tables import erp_tables
from cuelock.analysis.report.phrases import count
from cuelock.analysis.report.power_figures import component_figures, power_figures
from cuelock.analysis.report.power_methods import power_methods
from cuelock.analysis.report.tables import Tables, of_session, result_tables
from cuelock.analysis.runs import Group
from cuelock.data.names import file_label, in_session

# The tables that mix the EEG's tests with others, and the column that names a test.
MIXED = {"effects": "effect", "power": "effect", "correlations": "correlation"}
# More tasks than this would be too narrow beside each other.
MOST_SIDE_BY_SIDE = 2


class EegSection(NamedTuple):
    """`stem` is how the names of its figures' files begin."""

    title: str
    size: str
    stem: str
    figures: Iterable[Figure]
    tables: list[Table]


def has_eeg(groups: Sequence[Group]) -> bool:
    return any(run.erp or run.band_power for group in groups for run in group.runs)


def without_eeg(tables: Tables) -> Tables:
    """Return the tables without the EEG's tests, which have their own sections."""
    prefixes = (erp_group.PREFIX, power_group.PREFIX)
    return {
        name: frame[~frame[MIXED[name]].str.startswith(prefixes)] if name in MIXED else frame
        for name, frame in tables.items()
    }


def eeg_sections(groups: Sequence[Group], tables: Tables, titles: Mapping[str, str]) -> Iterator[EegSection]:
    together: dict[tuple[object, str | None], list[Group]] = {}
    for group in groups:
        if any(run.erp for run in group.runs):
            title = f"{in_session(titles[group.task], group.session)}: EEG"
            own = [*erp_tables(group), *_erp_power(group, of_session(tables, group.session))]
            size = _size({run.participant: run.erp for run in erp_group.included(group)})
            yield EegSection(title, size, group.name, contrast_figures(group), own)
        if any(run.band_power for run in group.runs):
            together.setdefault((group.analysis, group.session), []).append(group)
    for own_groups in together.values():
        for at in range(0, len(own_groups), MOST_SIDE_BY_SIDE):
            yield from _power_sections(own_groups[at : at + MOST_SIDE_BY_SIDE], tables, titles)


def _size(runs: Mapping[str, RunEeg]) -> str:
    simulated = ", simulated" if any(run.simulated for run in runs.values()) else ""
    return count(len(runs), "participant") + simulated


def _erp_power(group: Group, tables: Tables) -> Iterator[Table]:
    if "power" in tables:
        own = tables["power"][tables["power"].effect.str.startswith(erp_group.PREFIX)]
        yield from result_tables({"power": own}, group.task, {}, set())


def _power_sections(
    groups: Sequence[Group], tables: Tables, titles: Mapping[str, str]
) -> Iterator[EegSection]:
    session, named = groups[0].session, {titles[group.task]: group for group in groups}
    every = of_session(tables, session).get("clusters", pd.DataFrame(columns=["task", "band", "test", "p"]))
    clusters = {title: every[every.task == group.task] for title, group in named.items()}
    if runs := {who: run for group in groups for who, run in power_group.included(group).items()}:
        own = [
            table for name in named for table in power_tables.cluster_table(name, named[name], clusters[name])
        ]
        own += [table for name in named for table in power_tables.region_tables(name, named[name])]
        title = (
            in_session("Band power", session)
            if len(groups) > 1
            else f"{in_session(next(iter(named)), session)}: band power"
        )
        stem = file_label("-".join(group.task for group in groups), session)
        yield EegSection(title, _size(runs), stem, power_figures(named, clusters), own)
    for title, group in named.items():
        heading, quality = f"{in_session(title, session)}: EEG cleaning", power_tables.quality_table(group)
        yield EegSection(heading, "", group.name, component_figures(group), [quality])


def eeg_paragraphs(groups: Sequence[Group], titles: Mapping[str, str]) -> Iterator[str]:
    """A paragraph that holds for several tasks is given once."""
    paragraphs: dict[str, None] = {}
    for group in groups:
        title = in_session(titles[group.task], group.session)
        paragraphs |= dict.fromkeys([*erp_methods(group, title), *power_methods(group, title)])
    yield from paragraphs
