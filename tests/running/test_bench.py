"""Whole runs in a real window, seen from outside. They hold what happens; benchmarks/ has how fast."""

import os
import re
import subprocess
import sys
import uuid
from itertools import pairwise
from statistics import median

import pytest

from benchmarks import labbench
from benchmarks.measures import measure_cuelock
from cuelock.data.journal import read_journal
from tests.lab import CUELOCK, PARALLEL, ROOT, SERIAL, bench, cuelock, need, quick, read_tsv, virtual_screen

pytestmark = pytest.mark.bench


@pytest.mark.parametrize(
    ("protocol", "rig", "keys", "settings"),
    [
        ("casino", PARALLEL, "f,j,c,m", {"blocks": 2, "trials_per_block": 2}),
        ("gonogo-social", SERIAL, "space", {"trials_per_condition": 2, "faces": "drawn"}),
    ],
)
def test_every_marker_reaches_the_amplifier_and_lsl_under_mashed_keys_and_a_slow_disk(
    make_lab, protocol, rig, keys, settings
):
    stream = uuid.uuid4().hex
    lab = make_lab(protocol, f'{rig}[[triggers]]\nkind = "lsl"\nname = "{stream}"\n', **settings)
    inlet = [sys.executable, ROOT / "benchmarks/lsl_recorder.py", stream, lab.folder / "lsl.tsv"]
    with subprocess.Popen(inlet) as recorder:
        options = ["--press", keys, "--press-every", 25, "--hold", 5, "--slow-disk", 200]
        summary = lab.run("--unattended", options=options)
        recorder.kill()
    assert summary["exit_status"] == 0, summary["output"]
    assert "Trial " in summary["output"] and "Payment: " in summary["output"]

    marked = [row for row in lab.table("events") if row["value"] != "n/a"]
    recorded = re.findall(r"Stimulus,S *(\d+)", (lab.folder / "bench/recording.vmrk").read_text())
    assert recorded == [row["value"] for row in marked] == [str(e["code"]) for e in lab.events("marker")]
    assert lab.levels()[0] == lab.levels()[-1] == 0

    stamps, codes = zip(*map(str.split, (lab.folder / "lsl.tsv").read_text().splitlines()), strict=True)
    assert list(codes) == recorded
    assert [name.startswith(f"cuelock-{stream}-") for name in lab.events("start")[0]["lsl_source_ids"]] == [
        True
    ]
    # On Linux, LSL's clock is the journal's.
    assert median(abs(float(a) - b["t"]) for a, b in zip(stamps, lab.events("marker"), strict=True)) < 1e-3

    seen = measure_cuelock(lab.folder / "bench", lab.path)
    assert min(seen.after_refresh) > 0 and min(seen.widths) >= 10 and min(seen.gaps) >= 10
    assert seen.taps_journalled == seen.taps > 50
    assert len(lab.table()) == (4 if protocol == "casino" else 8)


@pytest.mark.parametrize("privileged", [True, False])
def test_a_short_tap_counts_a_held_key_does_not_and_other_keys_stay_private(
    make_lab, monkeypatch, privileged
):
    if not privileged:
        need("prlimit", "setpriv")
        # As for an ordinary user, who may not ask for real-time priority.
        drop = ["setpriv", "--bounding-set=-sys_nice"] * (os.geteuid() == 0)
        monkeypatch.setattr("tests.lab.CUELOCK", ["prlimit", "--rtprio=0", *drop, *CUELOCK])
    lab = make_lab("gonogo-monetary", "triggers = []", trials_per_condition=1, **{"timing.target": 1})
    with lab.with_typist("--unattended") as typist:
        typist.until(screen="cue", trial=1)
        typist.key("space", down=True)
        typist.until(screen="blank", trial=1)
        typist.key("space", down=False)
        typist.until(screen="target", trial=2)
        typist.tap("x")
        typist.tap("space", hold_s=0)
    assert [row["go"] for row in lab.table()] == ["0", "1", "0", "0"]
    assert lab.table()[0]["early_press"] == "1"
    assert [press["key"] for press in lab.events("press")] == ["space", "space"]
    assert 0 < float(lab.table()[1]["rt"]) < 0.5


def test_a_frozen_process_has_its_dropped_frames_counted_and_no_screen_cut_short(make_lab):
    lab = make_lab("gonogo-monetary", trials_per_condition=4, **{"timing.target": 0.1})
    assert lab.run("--unattended", options=["--stall", 100])["exit_status"] == 0
    seen = measure_cuelock(lab.folder / "bench", lab.path)
    assert seen.screens_short == 0 and seen.markers_lost == 0 and seen.late_frames > 0
    # A freeze between the refresh and the trigger is journalled one screen before the bench sees it.
    assert seen.late_frames_journalled == pytest.approx(seen.late_frames, abs=4)
    in_trials = [screen for screen in lab.events("screen") if screen["phase"] == "trial"]
    assert sum(int(row["late_frames"]) for row in lab.table()) == sum(
        s.get("late_frames", 0) for s in in_trials
    )


def test_the_photodiode_patch_flashes_with_each_marked_screen(make_lab):
    lab = make_lab("casino", PARALLEL + "[display]\nphotodiode = true\n", blocks=1, trials_per_block=3)
    lab.run("--unattended", options=["--press", "f,j,c,m", "--press-every", 40, "--hold", 10])
    frames = labbench.read_log(lab.folder / "bench/log.tsv")[0]
    flashes = [now.time for before, now in pairwise(frames) if now.light - before.light > 150]
    assert flashes == pytest.approx([s["t"] for s in lab.events("screen") if "code" in s], abs=0.012)


@pytest.mark.parametrize(
    ("rig", "options", "words"),
    [
        (PARALLEL, ["--hz", 75], r"refreshes at 7[45]\.\d\d Hz, but the rig file says 60"),
        (PARALLEL, ["--hz", 0], "unstable"),
        (PARALLEL + "[display]\nresolution = [1920, 1080]\n", [], "1280 × 1024 pixels"),
        (PARALLEL + "[display]\nscreen = 1\n", [], "asks for screen 1"),
        (PARALLEL.replace("/dev/parport0", "absent"), [], "does not open"),
        (SERIAL.replace("/dev/ttyBENCH", "absent"), [], "does not open"),
        ('[[triggers]]\nkind = "lsl"\nname = "unheard"\nwait_s = 0.2', [], "No recorder"),
    ],
)
def test_a_real_run_stops_before_trial_1_on_a_rig_that_is_not_right(make_lab, rig, options, words):
    lab = make_lab("casino", rig)
    summary = lab.run("--unattended", options=options)
    assert summary["exit_status"] == 1 and "Traceback" not in summary["output"]
    assert re.search(words, summary["output"]), summary["output"]
    assert not lab.path.exists()


def test_a_real_run_on_wayland_is_refused_and_fails_the_check(make_lab, monkeypatch):
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    lab = make_lab("casino", blocks=1, trials_per_block=1)
    assert lab.run("--unattended")["exit_status"] == 1 and "Xorg" in lab.summary["output"]
    assert not lab.path.exists() and "FAILED  Screen" in bench("check", cwd=lab.folder)["output"]


def test_a_dry_run_of_both_versions_needs_nothing_and_shows_eight_shapes(tmp_path):
    with virtual_screen(1024, 768) as env:
        options = ["--dry-run", "--unattended", *quick("gonogo", trials_per_condition=1)]
        done = cuelock("run", "gonogo", "--participant", "007", *options, cwd=tmp_path, env=env)
        assert done.returncode == 0, done.stderr
        (payment,) = re.findall("Payment: .*", done.stdout)
        assert "plus $15.00 an hour" in payment and "in total" in payment and "fitting the cap" in payment
        tables = [read_tsv(path) for path in tmp_path.glob("dry-run/sub-007/beh/*_beh.tsv")]
        assert len({row["shape"] for table in tables for row in table}) == 8


def test_a_replay_is_watched_at_the_speed_asked_for(tmp_path):
    short = ["--set=trials_per_condition=1", "--set=timing.settle=0.5"]
    cuelock("simulate", "gonogo-social", "--seed=1", *short, cwd=tmp_path)
    (path,) = tmp_path.glob("simulated/sourcedata/*/*.jsonl")
    assert bench("replay", path, "--watch", "--speed", 4, cwd=tmp_path)["exit_status"] == 0
    onsets = [event["t"] for event in read_journal(path).events if event["event"] == "screen"]
    # The frames before these are blank, and measure the refresh rate.
    shown = [frame.time for frame in labbench.read_log(tmp_path / "bench/log.tsv")[0][-len(onsets) :]]
    assert (shown[-1] - shown[1]) * 4 == pytest.approx(onsets[-1] - onsets[1], rel=0.05)
