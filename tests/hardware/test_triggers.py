from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardware.errors import DeviceError
from hardware.outputs.base import Stream
from hardware.station import ResponseWindow
from hardware.virtual import IdlePort, VirtualStation


class Scope(IdlePort):
    def __init__(self, name="scope", pulse_ms=10, gap_ms=10):
        super().__init__(name, pulse_ms, gap_ms)
        self.writes, self.plugged = [], True

    def open(self):
        self.write(0)

    def write(self, code):
        if not self.plugged:
            raise DeviceError("Unplugged.", "Plug it in.")
        self.writes.append((self.now(), code))


class Recorder(Stream):
    name = "recorder"
    open = close = None

    def push(self, code, age_s):
        self.pushed = (code, self.now() - age_s)


def wire(*outputs):
    station = VirtualStation(60, outputs)
    station.keys = {"f"}
    for output in outputs:
        output.now = station.now
    return station


def wait(station, until):
    while station.now() < until:
        station.wait_briefly(until)


def marked_flip(station, due, code, window=None):
    assert station.reserve(due) == due
    wait(station, due - 0.01)
    return station.flip(code, window).onset


@given(st.lists(st.tuples(st.integers(4, 9), st.floats(0.001, 0.999)), min_size=1, max_size=20))
def test_pulses_never_merge_or_shrink_and_screens_keep_their_time(trials):
    ports = Scope("a"), Scope("b", 4, 12)
    station, frame, onsets = wire(*ports), 6, []
    for frames, share in trials:
        onsets.append(marked_flip(station, frame / 60, 7, ResponseWindow({"f": 7}, frames / 60)))
        station.keyboard.press("f", onsets[-1] + share * frames / 60)
        frame += frames
    wait(station, frame / 60)
    station.finish_pulses()
    for port in ports:
        assert [code for _, code in port.writes] == [7, 0] * 2 * len(trials)
        for (start, code), (end, _) in pairwise(port.writes):
            assert end - start >= (port.pulse_s if code else port.gap_s) - 1e-9
        assert {*onsets} <= {round(time, 6) for time, code in port.writes if code}


def test_a_response_just_before_a_marked_flip_waits_and_keeps_its_own_time_on_lsl():
    port, stream = Scope(), Recorder()
    station = wire(port, stream)
    marked_flip(station, 0.1, 1, ResponseWindow({"f": 2}, 1))
    station.keyboard.press("f", 0.195)
    station.reserve(0.2)
    wait(station, 0.196)
    assert stream.pushed == (2, pytest.approx(0.195))
    station.flip(3)
    station.finish_pulses()
    assert [(round(time, 3), code) for time, code in port.writes if code] == [(0.1, 1), (0.2, 3), (0.22, 2)]
    sent = station.reports[-1]
    assert (sent.code, sent.held, sent.delay_s) == (2, True, pytest.approx(0.025))


def test_a_failed_port_loses_its_markers_alone_until_it_is_back():
    good, bad = Scope("good"), Scope("bad")
    station = wire(bad, good)
    bad.plugged = False
    marked_flip(station, 0.1, 1)
    station.recover()
    assert station.problems() == ["Unplugged. Plug it in."]
    wait(station, 0.15)
    bad.plugged = True
    station.recover()
    marked_flip(station, 0.2, 2)
    station.finish_pulses()
    assert [code for _, code in good.writes] == [1, 0, 2, 0] and [code for _, code in bad.writes] == [0, 2, 0]
    assert [report.lost for report in station.reports if hasattr(report, "lost")] == [["bad"], []]


@pytest.mark.parametrize("code", [-1, 254, 255, 256])
def test_a_code_that_a_port_would_mangle_is_refused(code):
    with pytest.raises(ValueError, match="1 to 253"):
        wire(Scope()).flip(code)
