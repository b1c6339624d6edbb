"""Damage affects only its own run, is always reported, and never spreads to the tables."""

import shutil
from pathlib import Path

import pytest

import cuelock
from tests.folders import analysed, contents, cut, journal, report, simulate

pytestmark = pytest.mark.usefixtures("without_pictures")


def remove_lines(path, *markers):
    lines = path.read_text("utf-8").splitlines(keepends=True)
    kept = [line for line in lines if not all(marker in line for marker in markers)]
    assert len(kept) < len(lines)
    path.write_text("".join(kept), "utf-8")


def replace(path, old, new):
    path.write_bytes(path.read_bytes().replace(old, new, 1))


DAMAGE = {
    "empty": lambda path: path.write_bytes(b""),
    "zeros": lambda path: path.write_bytes(bytes(5000)),
    "header": lambda path: replace(path, b'"kept":{', b'"kept":3,"x":{'),
    "torn": lambda path: replace(path, b'{"event":"end"', b'{"ev'),
    "a whole trial": lambda path: remove_lines(path, '"trial":5,'),
    "a marked screen": lambda path: remove_lines(path, '"trial":5,', '"marker":"doors"'),
    "an unmarked screen": lambda path: remove_lines(path, '"trial":5,', '"slot1_rt"'),
    "an end": lambda path: remove_lines(path, '"trial":5,', '"event":"end"'),
    "deleted": Path.unlink,
    "renamed": lambda path: path.rename(path.with_name("old.jsonl")),
    "folder gone": lambda path: shutil.rmtree(path.parent),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_or_missing_journal_is_named_and_stops_nobody_else(command, damage):
    simulate(command, "casino")
    DAMAGE[damage](journal("03", "casino"))
    assert "03 · Casino: sub-03_task-casino.jsonl is" in report(command)
    assert analysed() == ["01", "02"]
    assert command("exclude", "03", "--reason", "file lost")[0] == 0
    assert "no display" in command("run", "casino", "--participant=04", "--dry-run", "--data=data")[1]


@pytest.mark.parametrize("damage", ["a whole trial", "a marked screen", "an unmarked screen", "cut"])
def test_replay_of_a_damaged_or_older_journal_leaves_the_tables(command, damage):
    simulate(command, "casino", 1)
    tables = contents("data/sub-01")
    (DAMAGE | {"cut": lambda path: cut(path, 9)})[damage](journal("01", "casino"))
    assert command("replay", journal("01", "casino"))[0] != 0
    assert contents("data/sub-01") == tables


def test_a_conflict_copy_is_named_and_neither_counted_nor_made_into_tables(command):
    simulate(command)
    tables, own = contents("data/sub-01"), journal("01")
    cut(copy := Path(shutil.copy(own, own.with_stem(f"{own.stem} (conflicted copy)"))), 9)
    status, output = command("replay", copy)
    assert status == 1 and "renamed or copied" in output and contents("data/sub-01") == tables
    assert f"{copy.name} was not analysed: it is a copy of {own.name}" in report(command)
    assert [*cuelock.analyse("data").quality.trials] == [32] * 3


def test_a_new_participant_never_gets_the_id_of_a_damaged_journal(command):
    simulate(command)
    journal("03").write_bytes(b"")
    simulate(command, count=1)
    assert analysed() == ["01", "02", "04"] and journal("03").read_bytes() == b""
