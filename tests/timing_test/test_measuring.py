"""Recordings with a known delay and known faults, of a test that ran on the virtual station."""

from pathlib import Path

import numpy as np
import pybv
import pytest

from cuelock.config.rig_file import load_rig
from cuelock.data.journal_writer import create_journal
from cuelock.running.header import Person, draw_header, plans_of
from cuelock.running.runner import MemoryRecorder, Runner, RunOptions
from cuelock.running.session import start_details
from cuelock.timing_test.flashes import MARKERS
from cuelock.timing_test.measuring import measure
from cuelock.timing_test.presenting import FOLDER, flash_protocol
from hardware.virtual import IdlePort, VirtualStation
from tasks.scheduler import Scheduler
from tests.lab import PARALLEL, write_rig

FRAME_MS = 1e3 / 60
NOTE = "# Booth 2, by the window\n"


@pytest.fixture(autouse=True)
def rig(command, tmp_path):
    write_rig(tmp_path, NOTE + PARALLEL)


def flash(name="2027-01-02_100000", seed=0, dropped=0):
    """Write a test's journal, and return its flashes' times and codes."""
    protocol, rig, events = flash_protocol(60, attended=False), load_rig(None), MemoryRecorder()
    header = draw_header(
        "test", protocol, Person("rig", {}), rig, protocol.materials(real=True), seed, "real"
    )
    station, scheduler = (
        VirtualStation(60, [IdlePort("port", 10, 10)]),
        Scheduler(protocol.rules(), plans_of(header)),
    )
    Runner(station, scheduler, events, RunOptions(False, pause_without_responses=False)).run(
        **start_details(rig)
    )
    flashes = [event for event in events if event.get("marker") in MARKERS]
    for event in flashes[:dropped]:
        event["late_frames"] = 1
    create_journal(FOLDER / f"{name}.jsonl", header, events, sync=False)
    return np.array([event["t"] for event in flashes]), np.array([event["code"] for event in flashes])


def record(flashes, delays_ms, *, rate_hz=500, lost=(), sign=1, channel="Photo", codes=lambda codes: codes):
    """The amplifier's clock is fast, and it takes the first sample after each edge. NaN is an unlit flash."""
    times_s = 3.0017 + flashes[0] * 1.00005
    signal = np.random.default_rng(0).normal(0, 1e-5, (2, round((times_s[-1] + 2) * rate_hz)))
    for start_s in times_s + np.asarray(delays_ms) / 1e3:
        if not np.isnan(start_s):
            signal[1, int(start_s * rate_hz) + 1 : int((start_s + 0.1) * rate_hz)] += sign * 1e-3
    events = np.delete(np.c_[(times_s * rate_hz).astype(int) + 1, codes(flashes[1])], list(lost), axis=0)
    where = {"fname_base": "test", "folder_out": ".", "overwrite": True}
    pybv.write_brainvision(
        data=signal, sfreq=rate_hz, ch_names=["Cz", channel], events=events[events[:, 1] > 0], **where
    )
    return Path("test.vhdr")


@pytest.mark.parametrize("seed", range(12))
def test_a_steady_delay_is_measured_within_half_a_millisecond_at_any_sampling_rate(seed):
    random = np.random.default_rng(seed)
    delay_ms, rate_hz = random.uniform(-15, 110), int(random.choice([250, 256, 500, 1000, 2048]))
    path = record(flash(seed=seed), delay_ms, rate_hz=rate_hz, sign=random.choice([-1, 1]))
    found = measure(FOLDER, path, None, None)
    assert found.delay_ms == pytest.approx(delay_ms, abs=0.5)
    assert found.jitter_ms <= 500 / rate_hz + 1e-6 and found.verdict()[0] == "Good"


def test_a_good_test_saves_the_delay_and_a_plot_and_keeps_the_labs_comments(command):
    flash("2027-01-01_090000", seed=1)
    path = record(flash(), 23 + np.random.default_rng(0).normal(0, 1, 150), rate_hz=2000)
    flash("2027-01-03_090000", seed=2)
    status, printed = command("timing-test", path)
    test = load_rig(None).current_timing_test
    assert status == 0 and "Verdict    Good" in printed and "0 of 150 lost" in printed
    assert (test.delay_ms, test.jitter_ms) == pytest.approx((23, 1), abs=0.25) and test.output == "parallel"
    assert NOTE in Path("rig.toml").read_text() and not Path("rig.toml.1").exists()
    assert (FOLDER / "2027-01-02_100000.png").read_bytes().startswith(b"\x89PNG")
    assert (FOLDER / "2027-01-02_100000.txt").read_text("utf-8") == printed


def late(count):
    return 20 + FRAME_MS * (np.arange(150) % (150 // count) == 1)


@pytest.mark.parametrize(
    ("delays_ms", "damage", "figures", "remedy"),
    [
        (20, {"lost": [40]}, "1 of 150 lost", "Check the cable"),
        (20, {"codes": lambda codes: codes & ~8}, "Markers    2", "Bit 3 may be dead"),
        (20, {"codes": lambda codes: codes | 128}, "0 of 150 lost", "it 7"),
        (np.linspace(20, 35, 150), {}, "Jitter     4.", "vertical sync"),
        (late(5), {}, "5 of them on another frame", "vertical sync"),
        (np.where(np.arange(150) % 10, 20, np.nan), {}, "135 of 150 seen", "Fix the photodiode"),
    ],
)
def test_a_fault_of_the_markers_or_the_light_fails_and_saves_no_delay(
    command, delays_ms, damage, figures, remedy
):
    before = Path("rig.toml").read_text()
    status, printed = command("timing-test", record(flash(), delays_ms, **damage))
    assert status == 1 and figures in printed and remedy in printed.partition("Verdict    Failed")[2], printed
    assert Path("rig.toml").read_text() == before


@pytest.mark.parametrize(
    ("delays_ms", "dropped", "verdict"), [(late(1), 0, "Usable"), (20, 3, "Usable"), (20, 4, "Failed")]
)
def test_dropped_frames_lower_the_verdict_but_the_delay_is_saved(command, delays_ms, dropped, verdict):
    _, printed = command("timing-test", record(flash(dropped=dropped), delays_ms))
    assert f"Frames     {dropped} dropped" in printed and f"Verdict    {verdict}" in printed
    assert load_rig(None).current_timing_test.delay_ms == pytest.approx(20, abs=0.5)


def test_a_test_of_another_screen_is_not_saved(command, tmp_path):
    path = record(flash(), 20)
    write_rig(tmp_path, PARALLEL, "refresh_hz = 144")
    assert "Not saved" in command("timing-test", path)[1] and load_rig(None).timing_test is None


def test_what_cannot_be_measured_is_refused_with_its_cause(command):
    def refusal(*arguments):
        status, printed = command("timing-test", *arguments)
        assert status == 2 and load_rig(None).timing_test is None
        return printed

    another = flash(seed=1)
    next(FOLDER.iterdir()).unlink()
    assert "holds no timing test" in refusal(record(another, 20))
    flashes = flash()
    assert "does not match" in refusal(record(another, 20))
    assert "It has: Cz, Erg1" in refusal(record(flashes, 20, channel="Erg1"))
    assert "Cz shows only 0 of 150 flashes" in refusal("test.vhdr", "--photodiode", "Cz")
    assert command("timing-test", "test.vhdr", "--photodiode", "erg1")[0] == 0


def test_a_rig_without_triggers_is_refused_before_the_window_opens(command, tmp_path):
    write_rig(tmp_path, "triggers = []")
    status, printed = command("timing-test")
    assert status == 2 and "no trigger output" in printed
