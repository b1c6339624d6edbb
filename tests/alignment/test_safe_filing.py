import subprocess
import sys
import tracemalloc
from pathlib import Path

import mne_bids  # noqa: F401  (so that importing it is not counted as memory for filing)
import numpy as np
import pytest

from cuelock.alignment.markers import Markers
from tests.alignment import formats
from tests.alignment.filed import JOURNAL, channel_column, contents, filed, filed_raw, sidecar
from tests.alignment.formats import WRITERS, command, noise
from tests.alignment.long_files import Long
from tests.lab import CUELOCK, read_tsv

# Ends the process as a kill does, just before the given number of files has been moved into place.
KILLED = """
import os, sys
from cuelock.cli.main import main
moves, replace = int(sys.argv.pop(1)), os.replace
def counted(source, target):
    global moves
    moves -= "sub-01" in str(target) and "data" in os.path.abspath(target).split(os.sep)
    if not moves:
        os._exit(9)
    replace(source, target)
os.replace = counted
main()
"""


def test_aligns_at_once_file_each_recording_with_its_own_events(lab, seen):
    shifted = [Markers(seen.times + shift_s, seen.codes) for shift_s in (0, 4, 8)]
    paths = [formats.fif(lab / f"{n}.fif", one, noise(one, n)) for n, one in enumerate(shifted)]
    running = [subprocess.Popen([*CUELOCK, "align", JOURNAL, path]) for path in paths]
    assert [process.wait(120) for process in running] == [0, 0, 0]
    signals = {noise(one, n).shape[1]: one.times[0] for n, one in enumerate(shifted)}
    firsts = {filed_raw(n).n_times: float(read_tsv(filed("events.tsv", n))[0]["onset"]) for n in (1, 2, 3)}
    assert firsts == pytest.approx(signals, abs=0.01)


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        *(("p01.vhdr", ending) for ending in ("eeg.eeg", "eeg.vmrk", "eeg.vhdr", "eeg.json", "channels.tsv")),
        ("p01.bdf", "eeg.bdf"),
        ("p01.xdf", "eeg.eeg"),
    ],
)
def test_a_deleted_file_is_filed_again(name, ending, lab, seen):
    path = WRITERS[name](lab / name, seen, noise(seen))
    assert command("align", JOURNAL, path) == 0
    before = contents("data")
    filed(ending).unlink()
    assert command("align", JOURNAL, path) == 0
    assert contents("data") == before


@pytest.mark.parametrize("damage", [lambda content: content[:8000], lambda content: content[::-1]])
def test_a_damaged_signal_is_filed_again_and_kept(damage, lab, seen):
    path = formats.brainvision(lab / "p01.vhdr", seen, noise(seen))
    assert command("align", JOURNAL, path) == 0
    whole = filed("eeg.eeg").read_bytes()
    filed("eeg.eeg").write_bytes(damage(whole))
    assert command("align", JOURNAL, path) == 0
    assert filed("eeg.eeg").read_bytes() == whole
    assert damage(whole) in contents("data/sourcedata").values()


def test_a_recording_that_the_lab_put_in_place_itself_is_not_changed(seen):
    filed("eeg").parent.mkdir()
    before = formats.bdf(filed("eeg.bdf"), seen, noise(seen)).read_bytes()
    assert command("align", JOURNAL, filed("eeg.bdf")) == 0
    assert [(path, path.read_bytes()) for path in Path("data").rglob("*.bdf")] == [(filed("eeg.bdf"), before)]
    assert channel_column("type") == ["EEG", "EEG", "TRIG"]


def test_an_eeglab_signal_read_in_blocks_is_mnes_to_the_last_bit(lab, seen):
    """The stored fingerprints of such files were taken from MNE's numbers."""
    from cuelock.alignment.amplifier_files import read_signal

    signal = read_signal(formats.exported(lab / "a.set", seen, noise(seen)))
    assert signal.read(3, 9000).tobytes() == signal.raw.get_data(start=3, stop=9000).tobytes()


def test_a_freed_run_number_gives_no_second_copy_and_no_stale_sidecar(lab, seen):
    paths = [
        formats.brainvision(lab / f"p{n}.vhdr", seen, noise(seen, n), (f"F{n}", "Cz")) for n in (1, 2, 3)
    ]
    assert [command("align", JOURNAL, path) for path in paths[:2]] == [0, 0]
    for path in Path("data").rglob("*run-1_eeg.*"):
        path.unlink()
    assert command("align", JOURNAL, paths[1]) == 0
    assert not filed("eeg.eeg").exists()
    assert command("align", JOURNAL, paths[2]) == 0
    assert channel_column("name") == ["F3", "Cz"]


@pytest.mark.parametrize("moves", [1, 4])
def test_after_a_kill_nothing_is_hidden_and_the_next_align_completes_the_filing(moves, lab, seen):
    path = formats.brainvision(lab / "p01.vhdr", seen, noise(seen))
    assert (
        subprocess.run([sys.executable, "-P", "-c", KILLED, str(moves), "align", JOURNAL, path]).returncode
        == 9
    )
    assert not [path for path in contents("data") if any(part.startswith(".") for part in path.parts)]
    Path("data/.filing-left").mkdir()
    Path("data/.filing-left/copy.eeg").write_bytes(b"from an earlier version")
    assert command("align", JOURNAL, path) == 0
    assert list(Path("data").rglob("*.eeg")) == [filed("eeg.eeg")]
    assert np.abs(filed_raw().get_data() - noise(seen)).max() < 1e-10


def test_a_recording_keeps_the_fingerprint_that_data_folders_have_stored(lab, seen):
    signal = np.resize(np.arange(-500, 501), (2, 600 * formats.RATE_HZ)) * 1e-7
    formats.xdf(lab / "a.xdf", seen, signal, channels=[("Cz", "EEG", "uV"), ("ACC_X", "ACC", "g")])
    assert command("align", JOURNAL, "a.xdf") == 0
    assert sidecar()["SourceFingerprint"].startswith("bc52152c46efb832")


@pytest.mark.parametrize(
    ("kind", "share"), [("fif", 0.75), ("cnt", 0.75), ("cdt", 0.75), ("set", 0.75), ("xdf", 1.5)]
)
def test_filing_never_holds_a_second_copy_of_the_signal(kind, share, lab, seen):
    path = lab / f"one.{kind}"
    # pyxdf reads sample by sample, which is slow while memory is traced. So its file is short and wide.
    kept = slice(40 if kind == "xdf" else None)
    seconds = int(seen.times[kept][-1]) + 2
    channels = 160 * int(seen.times[-1]) // (seconds - 2)
    getattr(Long(Markers.of(seen.times[kept], seen.codes[kept]), channels, seconds), kind)(path)
    size = path.stat().st_size
    tracemalloc.start()
    try:
        assert command("align", JOURNAL, path) == 0
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        for large in (path, filed("eeg.eeg"), filed("eeg.set")):
            large.unlink(missing_ok=True)
    assert peak < share * size
