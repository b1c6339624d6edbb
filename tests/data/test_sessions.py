"""Sessions in the data folder, and the move of a folder that had none."""

import errno
import json
import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import mne
import numpy as np
import pytest
import scipy.io

from cuelock.config.protocols import load_protocol
from cuelock.data.folder import SIMULATED, DataFolder
from cuelock.data.journal import read_header, read_journal
from cuelock.data.migration import UNFINISHED, finish_migration, migrate
from cuelock.data.notes import Notes
from cuelock.errors import BadInput
from cuelock.running.preparation import RunRequest, prepare_runs
from hardware.rig import Rig
from tests import folders
from tests.alignment import formats
from tests.alignment.filed import contents, pulses
from tests.lab import bids_errors, read_tsv

SHORT = ("blocks=1", "trials_per_block=8", "timing.iti=[0.5, 1]")
SIMULATE = ["simulate", "casino", "--seed=1", "--data=data", *(f"--set={change}" for change in SHORT)]
DATA = Path("data")
MOVED = DATA / "sourcedata/sub-01/ses-1/sub-01_ses-1_task-casino.jsonl"


@pytest.fixture(scope="module")
def without_sessions(tmp_path_factory):
    """01 has a recording, a table of scans and a note. 02 has not finished, and 03 is excluded."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root := tmp_path_factory.mktemp("study"))
        assert formats.command(*SIMULATE, "-n3") == formats.command("exclude", "03", "--reason=slept") == 0
        seen = pulses(journal := folders.journal("01", "casino"))
        formats.brainvision(Path("p01.vhdr"), seen, formats.noise(seen))
        assert formats.command("align", journal, "p01.vhdr") == 0
        (DATA / "sub-01/sub-01_scans.tsv").write_text("filename\neeg/sub-01_task-casino_run-1_eeg.vhdr\n")
        Notes(journal).add("movement", "sneezed")
        folders.cut(folders.journal("02", "casino"), 4)
        shutil.rmtree(DATA / "sub-02")
        assert formats.command("replay", folders.journal("02", "casino")) == 0
    return root


@pytest.fixture
def study(without_sessions, tmp_path, command):
    shutil.copytree(without_sessions, tmp_path, dirs_exist_ok=True)


def prepare(who, session=None, locks=None, **more):
    request = RunRequest(
        load_protocol("casino", SHORT), who, Rig(triggers=[]), DATA, SIMULATED, session=session, **more
    )
    with ExitStack() as own:
        (run,) = prepare_runs(request, locks or own)
    return run


def test_a_second_session_moves_everything_into_the_first_and_all_of_it_still_works(study, command):
    journal, signal = folders.journal("01", "casino"), mne.io.read_raw("p01.vhdr", verbose="error").get_data()
    before = journal.read_bytes()
    status, output = command(*SIMULATE, "--session=2")
    assert status == 0 and "now session 1" in output and MOVED.read_bytes() == before and not journal.exists()
    assert sorted(path.name for path in DATA.glob("sub-01/*")) == ["ses-1", "ses-2"]
    (scan,) = read_tsv(DATA / "sub-01/ses-1/sub-01_ses-1_scans.tsv")
    filed = mne.io.read_raw(DATA / "sub-01/ses-1" / scan["filename"], verbose="error")
    assert np.array_equal(filed.get_data(), signal) and len(filed.annotations) > 40
    assert [note.text for note in Notes(MOVED).read()] == ["sneezed"]
    assert DataFolder(DATA).excluded == {"03": "slept"}
    for session in "12":
        rows = read_tsv(DATA / f"sub-01/ses-{session}/beh/sub-01_ses-{session}_task-casino_beh.tsv")
        assert [row["session"] for row in rows] == [session] * 8

    # The old path still works, and the tables and the recording are as these commands would write them.
    moved = contents(DATA)
    assert command("replay", journal)[0] == command("align", journal, "p01.vhdr")[0] == 0
    assert contents(DATA) == moved
    resumed = prepare("02", resume=True)
    assert resumed.path.name == "sub-02_ses-1_task-casino.jsonl" and resumed.events_before > 20
    assert (
        command("align", DATA / "sourcedata/sub-01/ses-2/sub-01_ses-2_task-casino.jsonl", "p01.vhdr")[0] == 2
    )
    seen = pulses(second := DataFolder(DATA).journal_path("01", "casino", "2"))
    formats.brainvision(Path("again.vhdr"), seen, formats.noise(seen))
    assert command("align", second, "again.vhdr")[0] == 0
    assert (DATA / "sub-01/ses-2/eeg/sub-01_ses-2_task-casino_run-1_eeg.vhdr").exists()
    assert bids_errors(DATA) == []


class Killed(BaseException):
    pass


def test_a_move_that_is_killed_at_any_step_is_completed_by_the_next_command(study, monkeypatch):
    """After the kill nothing more reaches the disk, so no clean-up runs."""
    shutil.rmtree(DATA / "sub-03")
    shutil.copytree(DATA, "original")
    migrate(DATA)
    whole, steps_left = contents(DATA), None

    def step(change):
        def counted(path, *arguments, **options):
            nonlocal steps_left
            if steps_left is not None and ".locks" not in str(path):
                if steps_left == 0:
                    raise Killed
                steps_left -= 1
            return change(path, *arguments, **options)

        return counted

    for name in ("rename", "replace", "unlink", "fsync"):
        monkeypatch.setattr(os, name, step(getattr(os, name)))
    for steps in range(1000):
        shutil.rmtree(DATA)
        shutil.copytree("original", DATA)
        steps_left = steps
        try:
            migrate(DATA)
            break
        except Killed:
            steps_left = None
        # Before the move has begun, there is nothing to complete.
        (finish_migration if DataFolder(DATA).sessions or (DATA / UNFINISHED).exists() else migrate)(DATA)
        assert contents(DATA) == whole, steps
    assert 40 < steps < 999


def test_an_open_file_stops_the_move_with_its_name_and_analyse_completes_it(study, command, monkeypatch):
    rename = os.rename

    def as_on_windows(old, new):
        if str(old).endswith(".eeg"):
            raise PermissionError(errno.EACCES, "It is used by another process", str(old))
        rename(old, new)

    with monkeypatch.context() as patch:
        patch.setattr(os, "rename", as_on_windows)
        status, output = command(*SIMULATE, "--session=2")
    assert status == 2 and "run-1_eeg.eeg cannot be moved" in output and "Nothing is lost" in output
    assert folders.analysed() == ["01", "02"] and MOVED.exists() and not (DATA / UNFINISHED).exists()


@pytest.mark.parametrize("in_one_variable", [True, False])
def test_an_eeglab_file_gets_the_new_name_of_its_samples(tmp_path, in_one_variable):
    (folder := tmp_path / "sub-01/eeg").mkdir(parents=True)
    fields = {"data": "sub-01_task-a_eeg.fdt", "filename": "sub-01_task-a_eeg.set", "srate": 500.0}
    scipy.io.savemat(folder / fields["filename"], {"EEG": fields} if in_one_variable else fields)
    (folder / fields["data"]).write_bytes(b"samples")
    migrate(tmp_path)
    (header,) = tmp_path.glob("sub-01/ses-1/eeg/*.set")
    stored = scipy.io.loadmat(header, simplify_cells=True)
    stored = stored.get("EEG", stored)
    assert (stored["filename"], stored["srate"]) == (header.name, 500)
    assert header.with_name(stored["data"]).read_bytes() == b"samples"


def test_a_refused_command_and_the_first_session_move_nothing(study):
    before = contents(DATA)
    for session, more, message in (
        ("2", {"resume": True}, "no casino .session 2. run"),
        ("../2", {}, "cannot be a session's label"),
        ("01", {}, "too similar to session 1"),
        ("1", {}, "has finished"),
    ):
        with pytest.raises(BadInput, match=message):
            prepare("01", session, **more)
    assert prepare("04", "ses-1").path == folders.journal("04", "casino")
    with ExitStack() as locks, pytest.raises(BadInput, match="while 04 is being run"):
        prepare("04", locks=locks)
        prepare("01", "2")
    assert contents(DATA) == before


def test_an_older_copy_of_the_folder_joins_the_first_session_unless_it_differs(study, command):
    shutil.copytree(DATA, "backup")
    assert command(*SIMULATE, "--session=2")[0] == 0
    whole = contents(DATA)
    shutil.copytree("backup", DATA, dirs_exist_ok=True)
    assert len(DataFolder(DATA).runs) == 4
    prepare("04")
    assert contents(DATA) == whole
    shutil.copytree("backup", DATA, dirs_exist_ok=True)
    folders.cut(folders.journal("01", "casino"), 3)
    mixed = contents(DATA)
    with pytest.raises(BadInput, match=f"has a different {MOVED.name}"):
        prepare("04")
    assert contents(DATA) == mixed


def test_each_session_is_drawn_anew_from_one_seed_for_the_same_player(command):
    for session in ("pre", "drug", "post"):
        assert command(*SIMULATE, "-n4", "--session", session)[0] == 0
    folder, sides = DataFolder(DATA), set()
    for who in sorted(folder.ids):
        headers = [read_header(folder.journal_path(who, "casino", one)) for one in ("pre", "drug", "post")]
        plans = [header["plans"]["trial"] for header in headers]
        assert [header["session_number"] for header in headers] == [1, 2, 3]
        for part in ("given", "luck", "jitters"):
            assert len({json.dumps(plan[part]) for plan in plans}) == 3
        assert headers[0]["player"] == headers[2]["player"]
        sides |= {plan["given"]["better_casino"] == headers[0]["kept"]["better_casino"] for plan in plans[1:]}
    assert sides == {True, False}
    for session, message in (
        (None, "has the sessions drug, post, pre"),
        ("Pre", "too similar to session pre"),
    ):
        with pytest.raises(BadInput, match=message):
            prepare("05", session)
    assert prepare("05", "post").header["session_number"] == 1
    shutil.rmtree(DATA / "sourcedata/sub-01/ses-pre")
    assert prepare("01", "late").header["session_number"] == 4


def test_a_later_session_needs_its_label_and_keeps_its_number_for_every_task(study, command):
    assert command(*SIMULATE, "--session=2")[0] == 0
    folders.simulate(command, "gonogo-monetary", 1, "--session=2")
    assert (
        read_journal(DataFolder(DATA).journal_path("01", "gonogomonetary", "2")).header["session_number"] == 2
    )
    with pytest.raises(BadInput, match="none is given for 01"):
        prepare("01")


def test_one_session_is_excluded_and_included_again(study, command):
    assert command(*SIMULATE, "--session=2")[0] == 0
    assert command("exclude", "02", "--session=2", "--reason=x") == (
        2,
        "02 has no session 2 in data. Choose one of: 1.\n",
    )
    assert command("exclude", "01", "--session=2", "--reason=noisy") == (0, "Session 2 of 01 is excluded.\n")
    folder = DataFolder(DATA)
    assert (folder.exclusion("01", "1"), folder.exclusion("01", "2")) == (None, "noisy")
    assert "Session 2 stays excluded" in command("exclude", "01", "--undo")[1]
    assert (
        command("exclude", "01", "--session=2", "--undo")[0] == 0 and not DataFolder(DATA).excluded_sessions
    )
