import re
from pathlib import Path

import edfio
import mne
import numpy as np
import pytest

from cuelock.alignment.markers import Markers, code_of
from tests.alignment import formats
from tests.alignment.filed import JOURNAL, channel_column, filed, filed_raw, sidecar
from tests.alignment.formats import RATE_HZ, WRITERS, command, noise, table
from tests.alignment.test_reading import SAMPLES, aligned, onsets, samples
from tests.lab import cuelock, read_tsv


def smooth(markers):
    """Slow waves on an offset, with a little noise, as EEG is."""
    white = noise(markers)
    times_s = np.arange(white.shape[1]) / RATE_HZ
    return white / 10 + 2e-5 * np.sin(np.outer([7, 60], times_s)) + [[1e-4], [-5e-5]]


def assert_filed(signal, seen, within=1e-8):
    assert np.abs(filed_raw().get_data()[:2] - signal).max() < within
    logged = [float(row["onset"]) + float(row["marker_delay"]) for row in read_tsv(filed("events.tsv"))]
    assert logged == pytest.approx(seen.times, abs=1e-4)


@pytest.mark.parametrize("make", [noise, smooth])
@pytest.mark.parametrize("width", [2, 4])
@pytest.mark.parametrize("count", [None, 0, 77, 10**8])
def test_a_neuroscan_file_is_read_whatever_its_header_counts(make, width, count, lab, seen):
    path = formats.neuroscan(lab / "a.cnt", seen, make(seen), width=width, count=count)
    assert command("align", JOURNAL, path) == 0
    assert_filed(make(seen), seen)


@pytest.mark.parametrize("make", [noise, smooth])
def test_the_signal_shows_16_bits_when_the_events_do_not(make, lab, seen):
    odd = Markers((formats.samples(seen) | 1) / RATE_HZ, seen.codes)
    path = formats.neuroscan(lab / "a.cnt", odd, make(seen), width=2, count=0)
    content = bytearray(path.read_bytes())
    # The response pad's event is the last, and the only one at an even sample.
    content[-4:] = content[-12:-8]
    path.write_bytes(content)
    assert command("align", JOURNAL, path) == 0
    assert_filed(make(seen), odd)


@pytest.mark.parametrize("block", [1, 50])
def test_neuroscan_channels_are_not_mixed_whether_or_not_the_stated_blocks_are_real(block, lab, seen):
    path = formats.neuroscan(lab / "a.cnt", seen, smooth(seen), width=2, block=block, stated_block=50)
    assert command("align", JOURNAL, path) == 0
    assert_filed(smooth(seen), seen)


def test_a_neuroscan_file_of_unknown_width_is_refused_with_a_remedy(lab, seen, capsys):
    assert command("align", JOURNAL, formats.neuroscan(lab / "a.cnt", seen, 0 * noise(seen), count=0)) == 2
    assert re.search(r"16 or 32 bits.*export it as EDF", capsys.readouterr().err)


@samples
def test_a_real_neuroscan_file_gives_its_two_eye_channels_unmixed():
    from cuelock.alignment.amplifier_files import read_signal

    signal = read_signal(SAMPLES / "neuroscan/test.cnt")
    assert (signal.length, [channel.type for channel in signal.channels]) == (25605, ["VEOG", "HEOG"])
    stored = np.fromfile(signal.path, "<i2", 2 * signal.length, offset=1050).reshape(-1, 2).T
    for read, own in zip(signal.read(0, signal.length), stored, strict=True):
        assert np.corrcoef(read, own)[0, 1] == pytest.approx(1)


@samples
@pytest.mark.parametrize("name", ["Float.cdt", "Float.cdt.dpo"])
def test_a_real_curry_file_aligns_and_converts(name, tmp_path):
    from cuelock.alignment.recordings import read_recording
    from cuelock.alignment.signal_files import write_signal

    raw = mne.io.read_raw_curry(SAMPLES / "curry/Float.cdt", verbose="error")
    markers = Markers.of(raw.annotations.onset, map(code_of, raw.annotations.description))
    log = table(tmp_path / "log.tsv", Markers(markers.times + 100, markers.codes))
    assert onsets(aligned(tmp_path, log, SAMPLES / "curry" / name)) == pytest.approx(markers.times)
    signal, folder = read_recording(SAMPLES / "curry" / name).signal(), tmp_path / "filed"
    folder.mkdir()
    channels = write_signal(signal, markers, [], folder, "a")
    assert (signal.manufacturer, channels[-1].type, channels[-1].unit) == ("Neuroscan", "VEOG", "µV")
    assert mne.io.read_raw(folder / "a.vhdr", verbose="error").get_data() == pytest.approx(raw.get_data())


@pytest.mark.parametrize(
    ("write", "name", "given", "maker", "channels"),
    [
        (formats.ant, "a.cnt", "a.cnt", "ANT Neuro", 2),
        (formats.egi, "a.mff", "a.mff", "EGI", 33),
        (formats.egi, "a.mff", "a.mff/signal1.bin", "EGI", 33),
    ],
)
def test_ant_and_egi_recordings_are_filed(write, name, given, maker, channels, lab, seen):
    write(lab / name, seen, noise(seen))
    assert command("align", JOURNAL, given) == 0
    # ANT's library stores steps of 1/128 µV.
    assert_filed(noise(seen), seen, within=1e-8)
    assert (sidecar()["Manufacturer"], channel_column("type")) == (maker, ["EEG"] * channels)


@pytest.mark.parametrize("name", ["p01.cnt", "p01.fif", "p01.xdf"])
def test_a_converted_recording_keeps_its_marker_codes(name, lab, seen):
    assert command("align", JOURNAL, WRITERS[name](lab / name, seen, noise(seen))) == 0
    texts = filed_raw().annotations
    markers = Markers.of(texts.onset, map(code_of, texts.description))
    assert (markers.codes.tolist(), markers.times) == (seen.codes.tolist(), pytest.approx(seen.times))


@pytest.mark.parametrize("name", ["p01.bdf", "p01.cnt"])
@pytest.mark.parametrize(("restarts", "kind"), [((), "continuous"), ((25000,), "discontinuous")])
def test_a_paused_recording_is_filed_as_discontinuous(name, restarts, kind, lab, seen):
    if restarts:
        kept = seen[(seen.times < 100) | (seen.times > 120)]
        seen = Markers(kept.times - 20 * (kept.times > 100), kept.codes)
    assert command("align", JOURNAL, WRITERS[name](lab / name, seen, noise(seen), restarts=restarts)) == 0
    assert sidecar()["RecordingType"] == kind


def test_a_pause_between_edf_records_takes_no_time(lab, seen):
    path, signal = lab / "a.edf", noise(seen)
    edfio.Edf(
        [edfio.EdfSignal(1e6 * signal[0], RATE_HZ, label="Cz", physical_dimension="uV")],
        annotations=[
            edfio.EdfAnnotation(at, None, str(code)) for at, code in zip(seen.times, seen.codes, strict=True)
        ],
    ).write(path)
    content = path.read_bytes()
    header, records = (
        content[:768],
        np.frombuffer(content[768:], np.uint8).reshape(signal.shape[1] // RATE_HZ, -1),
    )
    kept = np.delete(records, np.s_[100:120], axis=0)
    header = header[:192] + b"EDF+D".ljust(44) + str(len(kept)).ljust(8).encode() + header[244:]
    path.write_bytes(header + kept.tobytes())
    rows = aligned(lab, JOURNAL, path)
    found_s = onsets(rows) + [float(row["marker_delay"]) for row in rows]
    assert found_s[seen.times > 121] == pytest.approx(seen.times[seen.times > 121] - 20, abs=1e-4)
    assert sidecar()["RecordingType"] == "discontinuous"


def test_a_renamed_brainvision_recording_uses_the_files_of_its_own_name(lab, seen, capsys):
    formats.brainvision(lab / "old.vhdr", seen, noise(seen))
    for suffix in (".vhdr", ".vmrk", ".eeg"):
        Path(f"old{suffix}").rename(f"P01{suffix}")
    assert command("align", JOURNAL, "P01.vhdr") == 0
    assert "Used instead: P01.eeg and P01.vmrk" in capsys.readouterr().out
    assert_filed(noise(seen), seen)


def test_no_library_speaks_to_the_operator(lab, seen):
    channels = [("Cz", "EEG", "uV"), ("Cz", "ACC", "g")]
    path = formats.xdf(lab / "a.xdf", seen, noise(seen), channels=channels)
    # The recorder stopped in the middle of a chunk of samples.
    path.write_bytes(path.read_bytes() + formats.xdf_chunk(3, b"\1\0\0\0\1\5\10abc"))
    done = cuelock("align", JOURNAL, path, cwd=lab)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Damaged ")
    assert all(re.match(r"[A-Z][a-z ]{9} \S", line) for line in done.stdout.splitlines())


def test_every_changed_code_is_listed_and_written(lab, seen, capsys):
    changes = {code: code + 100 for code in (10, 20, 25, 26, 30, 42)}
    arrived = [changes.get(code, code) for code in seen.codes.tolist()]
    rows = aligned(lab, JOURNAL, table(lab / "a.tsv", Markers(seen.times, np.array(arrived))))
    said = capsys.readouterr().out
    assert all(f"{code} as {became} (" in said for code, became in changes.items())
    assert [int(row["recorded_value"]) for row in rows] == arrived
