import numpy as np
import pytest

from cuelock.alignment.markers import Markers, code_of
from cuelock.alignment.recordings import read_recording
from cuelock.errors import BadInput
from tests.alignment import formats
from tests.alignment.damage import casino, copy, gonogo
from tests.alignment.formats import WRITERS, command, noise, table
from tests.conftest import ROOT
from tests.lab import read_tsv

SAMPLES = ROOT.parent / "shared" / "data" / "recordings"
samples = pytest.mark.skipif(not SAMPLES.exists(), reason="needs the sample data")
LOG = gonogo(1, 12)
SEEN = copy(LOG, rate_hz=250).markers


def aligned(tmp_path, log, recording, *options):
    assert command("align", log, recording, "--out", tmp_path / "out.tsv", *options) == 0
    return read_tsv(tmp_path / "out.tsv")


def onsets(rows):
    return np.array([float(row["onset"].replace("n/a", "nan")) for row in rows])


@pytest.mark.parametrize(
    ("text", "code"),
    [("7", 7), ("7.0", 7), ("S  7", 7), ("Stimulus/S107", 107), ("Event/254", 254), ("Response/R  1", 1001)]
    + [(text, 0) for text in ("n/a", "", "KeyPad Response 2", "Comment/13", "New Segment/", "7.5", "-1")],
)
def test_a_code_is_read_however_it_is_spelled(text, code):
    assert code_of(text) == code


@samples
@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("brainvision/test.vhdr", [253, 255, 254, 255, 254, 255, 253, 255, 1255, 254, 255, 2001]),
        ("brainvision/testv2.vhdr", [253, 255, 254, 255, 254, 255, 253, 255, 1255, 254, 255]),
        ("bdf/test_bdf_stim_channel.bdf", [4, 2, 1, 1, 1, 1, 1, 1, 1]),
        ("edf/test.edf", [4096, 4100] * 6 + [4096]),
    ],
)
def test_real_recordings_give_their_markers_and_align(name, codes, tmp_path):
    (seen,) = [s.markers for s in read_recording(SAMPLES / name).sources if s.markers.codes.tolist() == codes]
    log = table(tmp_path / "log.tsv", Markers(seen.times + 100, seen.codes))
    assert onsets(aligned(tmp_path, log, SAMPLES / name)) == pytest.approx(seen.times, abs=1e-6)


@samples
@pytest.mark.parametrize(
    "name",
    ["brainvision/test_old_layout_latin1_software_filter.vhdr", "xdf/minimal.xdf", "xdf/empty_streams.xdf"],
)
def test_a_recording_without_codes_says_so(name):
    with pytest.raises(BadInput, match="holds no marker codes"):
        read_recording(SAMPLES / name)


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_onsets_from_its_first_sample(name, tmp_path):
    path = WRITERS[name](tmp_path / name, SEEN, noise(SEEN))
    rows = aligned(tmp_path, table(tmp_path / "log.tsv", LOG), path)
    assert onsets(rows) == pytest.approx(SEEN.times, abs=1e-4)
    assert {row["matched"] for row in rows} == {"1"}


@pytest.mark.parametrize("name", [*WRITERS, "eeg.docx", "eeg.tsv"])
def test_a_damaged_recording_is_bad_input(name, tmp_path, capsys):
    (tmp_path / name).write_bytes(bytes(range(256)) * 3)
    assert command("align", table(tmp_path / "log.tsv", LOG), tmp_path / name) == 2
    assert name in capsys.readouterr().err


def test_the_right_one_of_two_xdf_streams_is_used(tmp_path, capsys):
    path = formats.xdf(tmp_path / "two.xdf", SEEN, noise(SEEN), others=[copy(gonogo(2, 10)).markers])
    assert onsets(aligned(tmp_path, table(tmp_path / "log.tsv", LOG), path)) == pytest.approx(SEEN.times)
    assert "stream markers1\n" in capsys.readouterr().out


def test_xdf_streams_that_share_the_work_are_joined(tmp_path):
    path = formats.xdf(
        tmp_path / "two.xdf", SEEN[SEEN.codes != 76], noise(SEEN), others=[SEEN[SEEN.codes == 76]]
    )
    assert {row["matched"] for row in aligned(tmp_path, table(tmp_path / "log.tsv", LOG), path)} == {"1"}


def test_a_pause_in_an_xdf_signal_takes_no_time(tmp_path):
    recording = read_recording(formats.xdf(tmp_path / "a.xdf", SEEN, noise(SEEN), pause=(12000, 30)))
    assert recording.breaks_s.tolist() == [48]
    assert recording.sources[0].markers.times == pytest.approx(SEEN.times)


def test_a_new_segment_is_a_break(tmp_path):
    path = formats.brainvision(tmp_path / "a.vhdr", SEEN, noise(SEEN))
    with path.with_suffix(".vmrk").open("a") as file:
        file.write("Mk999=New Segment,,5001,1,0,20240101120000000000\n")
    assert read_recording(path).breaks_s.tolist() == [20]


def test_high_bits_split_off_as_r_markers_are_joined_and_reported(tmp_path, capsys):
    log = casino(1, 10)
    halves = [
        (t, f"S{code & 15:3}", f"R{code >> 4:3}") for t, code in zip(log.times + 5, log.codes, strict=True)
    ]
    lines = [f"{t}\t{text}\n" for t, *texts in halves for text in texts if text[1:].strip() != "0"]
    (tmp_path / "eeg.tsv").write_text("onset\tvalue\n" + "".join(lines))
    rows = aligned(tmp_path, table(tmp_path / "log.tsv", log), tmp_path / "eeg.tsv")
    assert onsets(rows) == pytest.approx(log.times + 5, abs=1e-5)
    (fault,) = [line for line in capsys.readouterr().out.splitlines() if line.startswith("Wiring")]
    assert "give all 8 bits the type Stimulus" in fault


def test_an_untidy_log_keeps_its_order_and_its_columns(tmp_path):
    order = np.random.default_rng(0).permutation(len(LOG))
    lines = [f"{LOG.times[n]:.4f};{LOG.codes[n]},0;note {n}".replace(".", ",") for n in order]
    text = "\r\n".join(["\ufeffOnset;VALUE;Remark", "3;n/a;no marker", "", *lines, "n/a;75;no time"])
    (tmp_path / "log.csv").write_bytes(text.encode())
    *rows, last = aligned(tmp_path, tmp_path / "log.csv", table(tmp_path / "eeg.tsv", SEEN, "S{:3}"))
    assert onsets(rows) == pytest.approx(SEEN.times[order])
    assert [row["Remark"] for row in rows] == [f"note {n}" for n in order]
    assert (last["onset"], last["matched"]) == ("n/a", "0")


@pytest.mark.parametrize("signs", [",.", ".,", "\xa0,", "'."])
def test_onsets_may_be_grouped_in_thousands(signs, tmp_path):
    texts = [f"{at + 980:,.3f}".translate(str.maketrans(",.", signs)) for at in SEEN.times]
    lines = [f"{text}\t{code}\n" for text, code in zip(texts, SEEN.codes, strict=True)]
    (tmp_path / "eeg.tsv").write_text("onset\tvalue\n" + "".join(lines), "utf-8")
    rows = aligned(tmp_path, table(tmp_path / "log.tsv", LOG), tmp_path / "eeg.tsv")
    assert onsets(rows) == pytest.approx(SEEN.times + 980)


@pytest.mark.parametrize("name", ["a.eeg", "a.vmrk"])
def test_a_missing_brainvision_file_is_named(name, tmp_path, capsys):
    path = formats.brainvision(tmp_path / "a.vhdr", SEEN, noise(SEEN))
    (tmp_path / name).unlink()
    assert command("align", table(tmp_path / "log.tsv", LOG), path) == 2
    assert f"needs {name}, which is missing" in capsys.readouterr().err


def test_a_table_whose_clock_restarts_is_two_segments(tmp_path):
    second = gonogo(2, 12)
    log = Markers(np.r_[LOG.times, second.times], np.r_[LOG.codes, second.codes])
    seen = Markers(np.r_[LOG.times, second.times + 300] + 5, log.codes)
    rows = aligned(tmp_path, table(tmp_path / "log.tsv", log), table(tmp_path / "eeg.tsv", seen))
    assert onsets(rows) == pytest.approx(seen.times, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time\tvalue\n1\t2\n", "column `onset`"),
        ("onset\tvalue\nsoon\t2\n", "line 2"),
        ("onset\tvalue\n1\tgo\n", "no marker codes"),
    ],
)
def test_a_bad_log_names_its_cause(text, cause, tmp_path, capsys):
    (tmp_path / "log.tsv").write_text(text)
    assert command("align", tmp_path / "log.tsv", table(tmp_path / "eeg.tsv", SEEN)) == 2
    assert cause in capsys.readouterr().err


def test_out_never_replaces_anything_but_an_earlier_result(tmp_path):
    log, path = table(tmp_path / "log.tsv", LOG), formats.brainvision(tmp_path / "a.vhdr", SEEN, noise(SEEN))
    for precious in (log, path.with_suffix(".eeg")):
        before = precious.read_bytes()
        assert command("align", log, path, "--out", precious) == 2
        assert precious.read_bytes() == before
    assert aligned(tmp_path, log, path) == aligned(tmp_path, log, path)


def test_the_summary_counts_what_happened(tmp_path, capsys):
    log = gonogo(1, 60)
    whole = copy(log, ppm=-120).markers
    kept = whole[np.r_[0:50, 53:200]]
    seen = Markers.of(np.r_[1, kept.times, 100.5, 101.5], np.r_[9, kept.codes, 200, 200])
    aligned(tmp_path, table(tmp_path / "log.tsv", log), table(tmp_path / "eeg.tsv", seen))
    said = {line[:11].strip(): line[11:] for line in capsys.readouterr().out.splitlines()}
    assert said["Matched"] == f"197 of {len(log)} markers"
    assert [
        said[name].split()[0] for name in ("Missing", "Extra", "Outside", "Elsewhere", "Drift", "Jitter")
    ] == [*("3", "2", str(len(log) - 200), "1", "-120.0", "0.00")]


@pytest.mark.parametrize("polarity", [1, -1])
def test_screens_can_be_timed_at_the_light_and_presses_stay(polarity, tmp_path, capsys):
    screens, signal = SEEN.codes != 76, noise(SEEN)
    for start in formats.samples(SEEN[screens & (np.arange(len(SEEN)) != 2)]) + 6:
        signal[1, start : start + 12] += polarity * 1e-3
    path = formats.brainvision(tmp_path / "a.vhdr", SEEN, signal, ("FCz", "Aux1"))
    log = table(tmp_path / "log.tsv", LOG)
    assert onsets(aligned(tmp_path, log, path, "--photodiode", "aux1")) == pytest.approx(SEEN.times)
    assert "+24.0 ms after the marker" in capsys.readouterr().out
    corrected = aligned(tmp_path, log, path, "--photodiode", "aux1", "--at-light")
    assert onsets(corrected) == pytest.approx(SEEN.times + 0.024 * screens)
    assert command("align", log, path, "--photodiode", "FCz", "--at-light") == 2
    assert "flashes at only 0 screens" in capsys.readouterr().err
