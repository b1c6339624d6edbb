"""The results never replace or delete a file that is the user's."""

import os
from pathlib import Path

import pytest

from tests.folders import RESULTS, contents, report, result, simulate

pytestmark = pytest.mark.usefixtures("without_pictures")


@pytest.fixture(autouse=True)
def study(command):
    simulate(command)
    RESULTS.mkdir(parents=True)


def test_a_users_file_with_the_name_of_another_table_stays(command):
    for name in ("power.tsv", "stays.tsv", "hbayesdm_task-mine.txt"):
        (RESULTS / name).write_text("mine")
    before = contents(RESULTS)
    report(command)
    report(command)
    assert before.items() <= contents(RESULTS).items()


@pytest.mark.parametrize("name", ["effects.tsv", "report.html"])
@pytest.mark.parametrize("edited", [False, True])
def test_a_users_file_in_the_way_stops_the_writing(command, name, edited):
    if edited:
        report(command)
    (RESULTS / name).write_text("mine")
    before = contents(RESULTS)
    status, output = command("analyse")
    assert status == 2 and name in output and contents(RESULTS) == before


def test_an_earlier_analysis_leaves_no_table_behind_also_one_of_version_0_1(command):
    (RESULTS / "report.html").write_text('<title>cuelock report: data</title><a href="stays.tsv">')
    (RESULTS / "stays.tsv").touch()
    command("exclude", "03", "--reason", "asleep")
    report(command)
    assert (RESULTS / "left_out.tsv").exists() and not (RESULTS / "stays.tsv").exists()
    command("exclude", "03", "--undo")
    report(command)
    assert not (RESULTS / "left_out.tsv").exists()


@pytest.mark.parametrize("files", [0, 1, 4, 9])
def test_a_kill_never_leaves_a_report_beside_other_tables(command, monkeypatch, files):
    report(command)
    simulate(command, count=1)
    before, renames = contents(RESULTS), iter(range(files))

    def rename_until_killed(draft, target):
        if next(renames, None) is None:
            raise SystemExit(137)
        os.replace(draft, target)  # noqa: PTH105

    with monkeypatch.context() as killed:
        killed.setattr(Path, "replace", rename_until_killed)
        assert command("analyse")[0] == 137
    assert contents(RESULTS) == before or not (RESULTS / "report.html").exists()
    report(command)
    assert len(result("quality")) == 4
