import numpy as np
import pytest

from cuelock.alignment.logs import read_log
from cuelock.alignment.markers import Markers
from tests.alignment import formats
from tests.alignment.damage import copy
from tests.alignment.filed import JOURNAL, edit_journal, filed
from tests.alignment.formats import RATE_HZ, command, noise
from tests.alignment.test_reading import aligned, onsets

OURS, OTHER = ("cuelock", "cuelock-cuelock-aaa"), ("cuelock", "cuelock-cuelock-bbb")


def with_port_and_lsl(delay_s):
    """Make the run one with both outputs, in which `delay_s(code)` passed before each pulse."""

    def change(line):
        if "rig" in line:
            line["rig"]["triggers"] = [
                {"kind": "parallel", "address": "0x378"},
                {"kind": "lsl", "name": "cuelock"},
            ]
        elif line["event"] == "marker":
            line["delay"] = delay_s(line["code"])

    edit_journal(change)


def events_and_pulses(lab):
    log = read_log(lab / JOURNAL)
    events_s = log.numbers("onset", 0)
    return [
        copy(Markers(times_s, log.codes), rate_hz=RATE_HZ).markers
        for times_s in (events_s, events_s + log.numbers("marker_delay", 0))
    ]


@pytest.mark.parametrize("delay_s", [lambda _: 0.012, lambda code: 0.012 * (code in (11, 12))])
def test_the_ports_delay_is_not_taken_from_lsl_markers(delay_s, lab):
    with_port_and_lsl(delay_s)
    events, _ = events_and_pulses(lab)
    path = formats.xdf(lab / "a.xdf", events, noise(events), origins=[OURS])
    for log in (JOURNAL, "data/sub-01/beh/sub-01_task-casino_events.tsv"):
        if log != JOURNAL:
            assert command("replay", JOURNAL) == 0
        assert onsets(aligned(lab, log, path)) == pytest.approx(events.times, abs=1e-4)


@pytest.mark.parametrize("name", ["p01.xdf", "p01.vhdr"])
@pytest.mark.parametrize("through_port", [True, False])
def test_the_times_of_other_markers_show_whether_they_came_through_the_port(name, through_port, lab):
    with_port_and_lsl(lambda code: 0.012 * (code in (11, 12)))
    events, pulses = events_and_pulses(lab)
    path = formats.WRITERS[name](lab / name, pulses if through_port else events, noise(events))
    assert onsets(aligned(lab, JOURNAL, path)) == pytest.approx(events.times, abs=0.0041)


def test_the_filed_copy_of_an_xdf_file_gives_the_same_onsets(lab):
    with_port_and_lsl(lambda code: 0.012 * (code in (11, 12)))
    events, _ = events_and_pulses(lab)
    assert command("align", JOURNAL, formats.xdf(lab / "a.xdf", events, noise(events), origins=[OURS])) == 0
    assert onsets(aligned(lab, JOURNAL, filed("eeg.vhdr"))) == pytest.approx(events.times, abs=1e-4)


def two_streams(lab, *, ours_first):
    events, _ = events_and_pulses(lab)
    streams = [(events, OURS), (Markers(events.times + 0.4, events.codes), OTHER)]
    (first, second), origins = zip(*(streams if ours_first else streams[::-1]), strict=True)
    return events, formats.xdf(lab / "a.xdf", second, noise(events), others=[first], origins=origins)


@pytest.mark.parametrize("ours_first", [True, False])
def test_of_two_streams_of_one_name_the_journal_tells_its_own(ours_first, lab):
    edit_journal(lambda line: line.get("event") == "start" and line.update(lsl_source_ids=[OURS[1]]))
    events, path = two_streams(lab, ours_first=ours_first)
    assert onsets(aligned(lab, JOURNAL, path)) == pytest.approx(events.times, abs=1e-4)


def test_two_streams_that_cannot_be_told_apart_are_listed_and_one_can_be_chosen(lab, capsys):
    events, path = two_streams(lab, ours_first=False)
    for options in ((), ("--stream", 9)):
        assert command("align", JOURNAL, path, *options) == 2
        said = capsys.readouterr().err
        assert "2: cuelock, from the PC pc2" in said and "3: cuelock, from the PC pc3" in said
    assert not filed("events.tsv").exists()
    for choice in (3, OURS[1]):
        assert onsets(aligned(lab, JOURNAL, path, "--stream", choice)) == pytest.approx(
            events.times, abs=1e-4
        )


def test_a_stream_of_the_same_name_that_does_not_fit_needs_no_choice(lab):
    events, _ = events_and_pulses(lab)
    other = Markers(np.sort(np.random.default_rng(0).uniform(20, 200, len(events))), events.codes)
    path = formats.xdf(lab / "a.xdf", events, noise(events), others=[other], origins=[OTHER, OURS])
    assert onsets(aligned(lab, JOURNAL, path)) == pytest.approx(events.times, abs=1e-4)


@pytest.mark.parametrize("shift_s", [3000, -3000])
def test_markers_on_another_clock_are_said_to_lie_outside_the_eeg(shift_s, lab, seen, capsys):
    path = formats.xdf(lab / "a.xdf", Markers(seen.times + shift_s, seen.codes), noise(seen))
    assert command("align", JOURNAL, path) == 2
    assert "outside the EEG's time span" in capsys.readouterr().err
