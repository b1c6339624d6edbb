import numpy as np
import pytest

from cuelock.alignment.align_files import align_files
from cuelock.alignment.markers import Markers
from tests.alignment.damage import gonogo
from tests.alignment.formats import command, table

LOG = gonogo(1, 60)[:200]


def without(count):
    return LOG[np.setdiff1d(np.arange(200), 20 + 13 * np.arange(count))]


def with_extra(count):
    return Markers.of(np.r_[LOG.times, LOG.times[20 : 20 + count] + 0.07], np.r_[LOG.codes, [200] * count])


def jittered(seconds):
    return Markers(LOG.times + seconds * np.resize([1, -1], 200), LOG.codes)


@pytest.mark.parametrize(
    ("seen", "verdict"),
    [
        (jittered(0.0035), "Good"),
        (jittered(0.0045), "Check the wiring before the next participant: the markers' timing"),
        (without(4), "Usable: 4 lost markers filled in"),
        (without(5), "Check the wiring before the next participant: 5 of 200"),
        (with_extra(1), "Usable: 1 extra marker ignored"),
        (with_extra(5), "Check the wiring before the next participant: 5 extra"),
        (LOG[:150], "Usable: 50 events not in this recording"),
        (Markers(LOG.times, LOG.codes | 128), "Check the wiring before the next participant: codes"),
    ],
)
def test_the_last_line_is_the_verdict_by_the_manuals_thresholds(seen, verdict, tmp_path, capsys):
    assert command("align", table(tmp_path / "log.tsv", LOG), table(tmp_path / "eeg.tsv", seen)) == 0
    assert capsys.readouterr().out.splitlines()[-1].startswith(f"Verdict    {verdict}")


@pytest.mark.parametrize(("held", "hinted"), [(100, True), (160, False)])
def test_a_wholly_absent_segment_asks_for_the_other_recording(held, hinted, tmp_path, capsys):
    rows = [f"{LOG.times[n]},{LOG.codes[n]},{1 + n // 100}" for n in range(200)]
    (tmp_path / "log.csv").write_text("\n".join(["onset,value,stretch", *rows]))
    assert command("align", tmp_path / "log.csv", table(tmp_path / "eeg.tsv", LOG[:held])) == 0
    assert ("lacks segment 2 of 2 of the run. Align the other" in capsys.readouterr().out) == hinted


def test_the_verdict_is_returned_apart_from_the_printed_lines(tmp_path):
    log, seen, lines = table(tmp_path / "log.tsv", LOG), table(tmp_path / "eeg.tsv", without(1)), []
    verdict = align_files(log, seen, None, None, say=lines.append, at_light=False)
    assert verdict == "Usable: 1 lost marker filled in from the fit."
    assert [line.split()[0] for line in lines] == ["Matched", "Missing", "Extra", "Drift", "Jitter"]
