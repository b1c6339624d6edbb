"""The files that the launcher writes: the rig and the notes."""

import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuelock.config.rig_file import load_rig
from cuelock.config.rig_writer import write_rig
from cuelock.data.notes import Notes
from cuelock.errors import BadInput
from hardware.rig import Display, Eeg, Lsl, Parallel, Rig, Serial
from tests.lab import ROOT

WORDS = st.text(st.characters(exclude_categories=["Cc", "Cs"]), min_size=1, max_size=12)
OUTPUTS = st.one_of(
    st.builds(Parallel, kind=st.just("parallel"), address=WORDS, pulse_ms=st.floats(1, 1000)),
    st.builds(Serial, kind=st.just("serial"), address=WORDS, write_zero=st.booleans()),
    st.builds(Lsl, kind=st.just("lsl"), name=WORDS),
)


@given(st.lists(OUTPUTS, unique_by=type), st.none() | WORDS, st.floats(5, 150))
def test_a_written_rig_reads_back_the_same_and_explains_each_setting(triggers, reference, diagonal_inch):
    rig = Rig(display=Display(diagonal_inch=diagonal_inch), triggers=triggers, eeg=Eeg(reference=reference))
    with tempfile.TemporaryDirectory() as folder:
        write_rig(path := Path(folder, "rig.toml"), rig)
        assert load_rig(path) == rig
        assert all("  # " in line for line in path.read_text("utf-8").split("\n") if " = " in line)


OWN_RIG = """# Room 2.14
[display]
# Measured in March
diagonal_inch = 24  # the Dell
distance_cm = 70

[[triggers]]  # the blue box
kind = "serial"
address = "COM3"  # front socket

[eeg.channel_types]
EXG1 = "HEOG"  # left eye
"""


def test_saving_the_rig_keeps_the_labs_comments(tmp_path):
    (path := tmp_path / "rig.toml").write_text(OWN_RIG)
    rig = load_rig(path)
    moved = [Lsl(kind="lsl"), Serial(kind="serial", address="COM4")]
    rig = rig.model_copy(update={"display": Display(diagonal_inch=27), "triggers": moved})
    write_rig(path, rig)
    assert load_rig(path) == rig and [*tmp_path.iterdir()] == [path]
    assert [comment for comment in re.findall("#.*", OWN_RIG) if comment not in path.read_text("utf-8")] == []


@pytest.mark.parametrize("text", [OWN_RIG, OWN_RIG + "oops", "triggers = 3\ndisplay = 1\nmine = 2"])
def test_what_saving_cannot_keep_is_in_a_copy(tmp_path, text):
    (path := tmp_path / "rig.toml").write_text(text)
    for rig in (Rig(triggers=[]), Rig(triggers=[Lsl(kind="lsl")])):
        write_rig(path, rig)
        assert load_rig(path) == rig and (tmp_path / "rig.toml.1").read_text() == text


@pytest.mark.parametrize("model", [Display, Parallel, Serial, Lsl, Eeg])
def test_the_manual_gives_each_rig_setting_with_its_default(model):
    rows = dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", (ROOT / "docs/rig.md").read_text("utf-8"), re.M))
    for name, field in model.model_fields.items():
        shown = (
            "required" if field.is_required() else "none" if field.default is None else f"`{field.default}`"
        )
        assert rows[name].replace('"', "") == shown.lower(), name


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"]), max_size=20), min_size=1, max_size=3))
def test_completing_a_note_keeps_its_stamp_and_only_appends(texts):
    with tempfile.TemporaryDirectory() as folder:
        notes = Notes(Path(folder, "sub-01_task-casino.jsonl"))
        first, second = notes.add("movement", trial=7, phase="trial"), notes.add("talking")
        for text in texts:
            before = notes.path.read_bytes()
            completed = notes.complete(first, text)
            assert notes.path.read_bytes().startswith(before)
        assert notes.read() == [completed, second] and (completed.time, completed.trial) == (first.time, "7")


def test_a_note_is_no_formula_and_a_torn_row_spoils_no_other(tmp_path):
    notes = Notes(tmp_path / "sub-01_task-casino.jsonl")
    notes.add("other", '=1+1 "Cz"\tcame\noff')
    notes.add("talking")
    notes.path.write_bytes(notes.path.read_bytes()[:-30])
    notes.add("electrode", "Pz")
    assert [note.text for note in notes.read()] == ["'=1+1 'Cz' came off", "", "Pz"]


def test_notes_go_on_in_a_file_whose_columns_a_lab_has_changed(tmp_path):
    notes = Notes(tmp_path / "sub-01_task-casino.jsonl")
    saved = "\ufeffKind\tseen\tnote\ttime\ttrial\tphase\ttext\r\ntalking\tyes\t1\t10:00\t\t\tloud\r\n"
    notes.path.write_bytes(saved.encode())
    notes.add("movement", trial=3)
    assert [(n.note, n.kind, n.trial) for n in notes.read()] == [("1", "talking", ""), ("2", "movement", "3")]
    notes.path.write_bytes(saved.replace("\t", ";").encode())
    with pytest.raises(BadInput, match="tab-separated"):
        notes.add("movement")
