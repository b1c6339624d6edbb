import errno
import os
import tempfile
from pathlib import Path

import pytest

from cuelock.data import journal_writer
from cuelock.data.journal import EventReader, read_journal
from cuelock.data.journal_writer import JournalWriter, create_journal
from cuelock.errors import BadInput
from tests.lab import wait_for
from tests.virtual import play

FAULT = {"event": "fault", "t": 1.0, "device": "x", "message": "y"}


@pytest.fixture
def path(tmp_path):
    journal = play("gonogo-monetary", "trials_per_condition=1")
    create_journal(tmp_path / "a.jsonl", journal.header, journal.events, sync=True)
    return tmp_path / "a.jsonl"


def test_a_journal_is_never_overwritten(path):
    before = path.read_bytes()
    with pytest.raises(BadInput, match="never overwritten"):
        create_journal(path, {}, sync=False)
    assert path.read_bytes() == before


@pytest.mark.parametrize("tail", [b'{"event":"scr', b"\0" * 4096, '{"é'.encode()[:-1]])
def test_what_a_power_cut_leaves_at_the_end_is_passed_over(path, tail):
    events = read_journal(path).events
    path.write_bytes(path.read_bytes() + tail)
    assert read_journal(path).events == events


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b'"format":1', b'"format":2', "Upgrade cuelock"),
        (b'"format":1', b"", "not a journal"),
        (b'"participant":"01"', b'"participant":"../01"', "not a journal"),
        (b'{"event":"end"', b'{"eve', "damaged at line 4"),
        (b'{"event":"end"', b'{"event":"ende"', "damaged at line 4"),
    ],
)
def test_damage_and_a_newer_format_are_refused(path, old, new, words):
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    with pytest.raises(BadInput, match=words):
        read_journal(path)


def test_a_reader_gets_each_event_once_and_only_when_it_is_whole(path):
    whole, events = path.read_bytes(), read_journal(path).events
    reader, followed = EventReader(path), []
    for size in range(0, len(whole) + 97, 97):
        path.write_bytes(whole[:size])
        followed += reader.read()
    assert followed == events


def test_lines_reach_the_file_while_a_sync_hangs(path, monkeypatch):
    syncs, hanging = [], [True]

    def hang(_):
        syncs.append(True)
        wait_for(lambda: not hanging)

    monkeypatch.setattr(journal_writer.os, "fsync", hang)
    writer = JournalWriter(path)
    wait_for(lambda: syncs)
    writer.append(FAULT)
    wait_for(lambda: read_journal(path).events[-1] == FAULT)
    hanging.clear()
    assert writer.close() is None


@pytest.mark.parametrize(
    ("value", "saved"),
    [
        ("caf\udce9.png", "caf\\udce9.png"),
        ({"\udce9": ("\udce9",)}, {"\\udce9": ["\\udce9"]}),
        (Path("caf\udce9"), "caf\\udce9"),
    ],
    ids=["text", "nested", "path"],
)
def test_text_that_utf8_lacks_is_saved_and_so_is_the_rest_of_the_run(path, value, saved):
    writer = JournalWriter(path)
    writer.append(FAULT | {"message": value})
    writer.append(FAULT)
    assert writer.close() is None and not writer.problem
    assert read_journal(path).events[-2:] == [FAULT | {"message": saved}, FAULT]


def test_a_value_that_cannot_be_saved_is_reported_and_costs_no_line(path):
    writer, endless = JournalWriter(path), []
    endless.append(endless)
    writer.append(FAULT | {"facts": endless})
    writer.append(FAULT)
    writer.close()
    assert "cannot be saved" in writer.problem and read_journal(path).events[-2:] == [FAULT, FAULT]


def test_any_failure_of_the_sync_thread_is_reported(path, monkeypatch):
    writer = JournalWriter(path)
    with monkeypatch.context() as broken:
        broken.setattr(journal_writer.os, "fsync", lambda _: 1 / 0)
        assert "ZeroDivisionError" in wait_for(lambda: writer.problem, 5)
    writer.close()


def test_lines_that_the_disk_never_takes_are_rescued(path, monkeypatch, tmp_path):
    class Full:
        def __init__(self, file):
            self.fileno, self.close = file.fileno, file.close

        def write(self, _):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    events, writer = read_journal(path).events, JournalWriter(path)
    writer._file = Full(writer._file)
    writer.append(FAULT)
    assert "No space" in wait_for(lambda: writer.problem)
    assert read_journal(Path(writer.close())).events == [*events, FAULT]
