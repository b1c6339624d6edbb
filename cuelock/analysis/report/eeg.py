"""The EEG's part of the report: a section and a paragraph of the methods for each group."""

from collections.abc import Iterator, Sequence

from cuelock.analysis.eeg.erp_group import PREFIX, included
from cuelock.analysis.interface import Table
from cuelock.analysis.report.erp_tables import erp_tables
from cuelock.analysis.report.phrases import count
from cuelock.analysis.report.tables import Tables, result_tables
from cuelock.analysis.runs import Group


def with_eeg(groups: Sequence[Group]) -> list[Group]:
    return [group for group in groups if any(run.erp for run in group.runs)]


def without_eeg(tables: Tables) -> Tables:
    """Return the tables without the EEG's tests, which have their own section."""
    mixed = tables.keys() & {"effects", "power"}
    return {**tables, **{name: tables[name][~tables[name].effect.str.startswith(PREFIX)] for name in mixed}}


def eeg_size(group: Group) -> str:
    preparations = [each for run in included(group) for each in run.erp.result.preparations]
    simulated = ", simulated" if any(each["simulated"] for each in preparations) else ""
    return count(len(included(group)), "participant") + simulated


def eeg_tables(group: Group, tables: Tables) -> Iterator[Table]:
    yield from erp_tables(group)
    if "power" in tables:
        own = tables["power"][tables["power"].effect.str.startswith(PREFIX)]
        yield from result_tables({"power": own}, group.task, {}, set())
