import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuelock.data.bids import write_tables
from cuelock.data.counterbalance import Counterbalancer
from cuelock.data.folder import DataFolder
from cuelock.data.journal import read_journal
from cuelock.data.participants import clean_id, refuse_similar_id
from cuelock.errors import BadInput
from cuelock.running.session import write_and_summarise
from cuelock.running.simulation import Simulation, assign_participants, simulate
from tests.lab import bids_errors, cuelock, read_tsv
from tests.running.record_journals import FOLDER

CASINO, ORDER = {"better_casino": ("left", "right")}, {"gonogo_order": ("monetary_first", "social_first")}
SHORT = {"casino": ("blocks=1", "trials_per_block=1"), "gonogo": ("trials_per_condition=1",)}


def add(root, name="casino", count=1):
    job = Simulation(name, SHORT[name], root, 0)
    return list(simulate(job, assign_participants(job, count)))


@pytest.mark.parametrize("text", ["007", " 007 ", "sub-007", "SUB-007\n"])
def test_an_id_is_text(text):
    assert clean_id(text) == "007"


@pytest.mark.parametrize("text", ["", "sub-", "a b", "a_b", "../1", "é", "٣", "1" * 41])
def test_an_id_is_letters_and_digits(text):
    with pytest.raises(BadInput, match="letters"):
        clean_id(text)


@pytest.mark.parametrize(("new", "old"), [("7", "007"), ("p07", "P07"), ("P7", "P07"), ("0", "00")])
def test_an_id_that_is_too_similar_to_another_is_refused_by_name(new, old):
    refuse_similar_id(old, [old, "70", "107"])
    refuse_similar_id("17", [old, "70", "107"])
    with pytest.raises(BadInput, match=f"too similar to {old},"):
        refuse_similar_id(new, [old])


def test_24_participants_with_two_exclusions_fill_the_groups_evenly(tmp_path):
    for number in range(1, 27):
        assert add(tmp_path) == add(tmp_path, "gonogo") == [f"{number:02}"]
        if number in (7, 18):
            done = cuelock(
                "exclude", f"{number - 3:02}", "--reason", "=noisy\tEEG", "--data", ".", cwd=tmp_path
            )
            assert done.returncode == 0
    rows = read_tsv(tmp_path / "participants.tsv")
    assert [row["exclusion_reason"] for row in rows if row["exclusion_reason"] != "n/a"] == [
        "'=noisy EEG"
    ] * 2
    counterbalancer = Counter(
        (r["better_casino"], r["gonogo_order"]) for r in rows if r["exclusion_reason"] == "n/a"
    )
    assert list(counterbalancer.values()) == [6] * 4 and len(DataFolder(tmp_path).journals()) == 78


@given(st.permutations([(str(who), task) for who in range(12) for task in (0, 1)]))
def test_groups_stay_near_even_whoever_comes_for_whichever_task(visits):
    kept = {}
    for who, task in visits:
        kept[who] = Counterbalancer((CASINO, ORDER)[task], kept, ()).assign(who)
    counterbalancer = Counter(frozenset(levels.items()) for levels in kept.values())
    assert len(counterbalancer) == 4 and max(counterbalancer.values()) - min(counterbalancer.values()) <= 2


def test_protocols_that_take_turns_are_each_counterbalanced():
    kept, sides = {}, {0: [], 1: []}
    for who in range(8):
        peers = range(who % 2, who, 2)
        kept[who] = Counterbalancer(CASINO, kept, peers=peers).assign(who)
        sides[who % 2].append(kept[who]["better_casino"])
    assert [taken.count("left") for taken in sides.values()] == [2, 2]


def test_a_mistake_in_the_folder_to_exclude_from_makes_nothing(tmp_path):
    assert cuelock("exclude", "07", "--reason", "x", "--data", "typo", cwd=tmp_path).returncode == 2
    assert not (tmp_path / "typo").exists()


def test_a_group_can_be_set_by_hand_but_not_changed():
    counterbalancer = Counterbalancer(CASINO, {"01": {"better_casino": "left"}}, ())
    assert counterbalancer.assign("02", {"better_casino": "left"}) == {"better_casino": "left"}
    with pytest.raises(BadInput, match="keeps it"):
        counterbalancer.assign("01", {"better_casino": "right"})


def test_a_table_that_cannot_be_replaced_stops_nothing_and_an_edited_one_is_kept(tmp_path, monkeypatch):
    add(tmp_path)
    (journal,), table = DataFolder(tmp_path).journals(), next(tmp_path.glob("sub-01/beh/*_beh.tsv"))
    right = table.read_text()
    table.write_text("edited")

    def held(draft, target):
        raise PermissionError(13, "used by another process")

    with monkeypatch.context() as excel:
        excel.setattr(Path, "replace", held)
        assert "_beh.tsv, participants.tsv could not be written" in "".join(
            write_and_summarise(journal, tmp_path)
        )
    assert write_tables(tmp_path, read_journal(journal)) == ([table], [])
    assert table.read_text() == right and {
        path.read_text() for path in journal.parent.glob("replaced/*")
    } == {"edited"}


def test_the_folder_is_valid_bids_with_cut_and_resumed_runs_and_after_excel(tmp_path):
    for number, recorded in enumerate(sorted(FOLDER.glob("*.jsonl")) * 2):
        whole = recorded.read_bytes().replace(b'"participant":"01"', b'"participant":"%03d"' % number)
        path = DataFolder(tmp_path).journal_path(f"{number:03}", read_journal(recorded).header["label"])
        path.parent.mkdir(parents=True)
        # Whole, cut in the middle, and cut before its first event.
        path.write_bytes(whole[: (len(whole), len(whole) - 9000, whole.index(b"\n") + 1)[number % 3]])
        write_and_summarise(path, tmp_path)
        if number == 1:
            excel = "\ufeffParticipant_ID\tage\tcap size\tnotes\t\r\n"
            excel += "sub-000\t23\t\tmüde\t\r\n\t\t\r\nsub-001\t\t56\r\n"
            (tmp_path / "participants.tsv").write_bytes(excel.encode())
    rows = read_tsv(tmp_path / "participants.tsv")
    assert [(row["age"], row["cap size"], row["notes"]) for row in rows[:3]] == [
        ("23", "n/a", "müde"), ("n/a", "56", "n/a"), ("n/a", "n/a", "n/a"),
    ]  # fmt: skip
    for table in tmp_path.glob("sub-*/beh/*.tsv"):
        sidecar = json.loads(
            Path(str(table).replace("_acq-practice", "")).with_suffix(".json").read_text("utf-8")
        )
        for row in read_tsv(table):
            assert all(
                cell == "n/a" or cell in sidecar[name].get("Levels", [cell]) for name, cell in row.items()
            )
    assert bids_errors(tmp_path) == []


def test_the_event_sidecar_calls_a_duration_a_software_time(tmp_path):
    add(tmp_path)
    sidecar = json.loads(next(tmp_path.glob("sub-01/beh/*_events.json")).read_text("utf-8"))
    assert "software time" in sidecar["duration"]["Description"]
