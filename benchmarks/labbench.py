"""Run an experiment program in an emulated EEG lab and time it from outside (see docs/benchmarks.md)."""

from __future__ import annotations

import argparse
import array
import bisect
import ctypes
import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
AMPLIFIER_HZ = 250
AMPLIFIER_DRIFT = 50e-6
LOCKED_TO_SCREEN_S = 0.003
LOCKED_TO_KEY_S = 0.040


class Frame(NamedTuple):
    time: float
    picture: int
    light: int


class Pulse(NamedTuple):
    start: float
    end: float
    code: int


def build_shim(folder: Path) -> Path:
    """Compile the shim as libGL.so.1, in front of the real one, so that ctypes finds it too."""
    real = subprocess.check_output(["gcc", "-print-file-name=libGL.so.1"], text=True).strip()
    stub, shim = folder / "stub.so", folder / "shim.so"
    gcc = ["gcc", "-O2", "-shared", "-fPIC", "-o"]
    soname = f"-Wl,-soname,{Path(real).resolve()}"
    subprocess.run([*gcc, stub, soname, "-xc", "/dev/null"], check=True)
    link = ["-Wl,-soname,libGL.so.1", "-Wl,--no-as-needed", stub]
    subprocess.run([*gcc, shim, HERE / "shim.c", *link], check=True)
    return shim


def start_display() -> tuple[subprocess.Popen[str], str]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp", "-noreset"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    assert server.stdout
    return server, ":" + server.stdout.readline().strip()


def press_keys(display: str, options: argparse.Namespace, log: Path, stop: threading.Event) -> None:
    """Press random keys at random times through the X server, as a keyboard does."""
    x11, xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(x11.XOpenDisplay(display.encode()))
    rng = random.Random(options.seed)
    with log.open("a", buffering=1) as out:
        while not stop.wait(rng.uniform(0.5, 1.5) * options.press_every / 1e3):
            key = rng.choice(options.press.split(","))
            code = x11.XKeysymToKeycode(connection, x11.XStringToKeysym(key.encode())) & 255
            xtest.XTestFakeKeyEvent(connection, code, 1, 0)
            pressed = time.monotonic()
            x11.XFlush(connection)
            time.sleep(options.hold / 1e3)
            xtest.XTestFakeKeyEvent(connection, code, 0, 0)
            x11.XFlush(connection)
            out.write(f"key\t{pressed:.6f}\t{key}\t0\n")
    x11.XCloseDisplay(connection)


def stall(group: int, milliseconds: float, stop: threading.Event) -> None:
    """Freeze the program every few seconds, as a busy operating system does."""
    while not stop.wait(3.1):
        os.killpg(group, signal.SIGSTOP)
        time.sleep(milliseconds / 1e3)
        os.killpg(group, signal.SIGCONT)


def run(options: argparse.Namespace, log: Path) -> tuple[float, int]:
    """Run the command in the lab; return when it started and its exit status."""
    log.write_text("")
    with tempfile.TemporaryDirectory() as scratch:
        shim = build_shim(Path(scratch))
        server, display = start_display()
        _, terminal = os.openpty()
        started = time.monotonic()
        environment = os.environ | {
            "DISPLAY": display,
            "LD_PRELOAD": str(shim),
            "LSLAPICFG": str(HERE / "lsl_api.cfg"),
            "LABBENCH_LOG": str(log),
            "LABBENCH_HZ": str(options.hz),
            "LABBENCH_PTY": os.ttyname(terminal),
            "LABBENCH_FSYNC_S": str(options.slow_disk / 1e3),
            "LABBENCH_UNPLUG_AT": str(options.unplug_at and started + options.unplug_at),
        }
        stop = threading.Event()
        threads = []
        try:
            program = subprocess.Popen(options.command, env=environment, start_new_session=True)
            if options.press:
                threads.append(threading.Thread(target=press_keys, args=(display, options, log, stop)))
            if options.stall:
                threads.append(threading.Thread(target=stall, args=(program.pid, options.stall, stop)))
            for thread in threads:
                thread.start()
            try:
                program.wait(options.seconds)
            except (subprocess.TimeoutExpired, KeyboardInterrupt):
                os.killpg(program.pid, signal.SIGKILL)
        finally:
            stop.set()
            for thread in threads:
                thread.join()
            server.terminate()
        return started, program.wait()


def read_log(log: Path) -> tuple[list[Frame], list[Pulse], list[float]]:
    rows = sorted((line.split("\t") for line in log.read_text().splitlines()), key=lambda r: float(r[1]))
    frames = [Frame(float(t), int(v), int(light)) for kind, t, v, light in rows if kind == "frame"]
    levels = [(float(t), int(v)) for kind, t, v, _ in rows if kind == "port"]
    edges = [now for before, now in pairwise([(0.0, 0), *levels]) if now[1] != before[1]]
    pulses = [Pulse(t, end, code) for (t, code), (end, _) in pairwise(edges) if code]
    return frames, pulses, [float(t) for kind, t, *_ in rows if kind == "key"]


def spread(seconds: list[float]) -> dict[str, float] | None:
    """Summarise durations in milliseconds."""
    ms = sorted(1e3 * s for s in seconds if s != float("inf"))
    if not ms:
        return None
    figures = {
        "min": ms[0],
        "median": statistics.median(ms),
        "p95": ms[int(0.95 * len(ms))],
        "max": ms[-1],
        "sd": statistics.pstdev(ms),
    }
    return {"n": len(ms)} | {name: round(value, 3) for name, value in figures.items()}


def screen_changes(frames: list[Frame]) -> list[float]:
    pictures = [None, *(frame.picture for frame in frames)]
    return [frame.time for frame, before in zip(frames, pictures, strict=False) if frame.picture != before]


def lag(times: list[float], moment: float, lead: float = 0.0) -> float:
    """Return how long after the latest of `times` a moment comes; it may lead by `lead`."""
    index = bisect.bisect(times, moment + lead)
    return moment - times[index - 1] if index else float("inf")


def sample_pulses(pulses: list[Pulse], origin: float) -> list[tuple[int, int]]:
    """Return the (sample, code) markers that the amplifier sees; it misses short pulses."""
    rate = AMPLIFIER_HZ * (1 + AMPLIFIER_DRIFT)
    markers, level, level_until = [], 0, -1
    for pulse in pulses:
        first, last = int((pulse.start - origin) * rate) + 1, int((pulse.end - origin) * rate)
        if first > last:
            continue
        if pulse.code != level or first > level_until + 1:
            markers.append((first, pulse.code))
        level, level_until = pulse.code, last
    return markers


def write_recording(stem: Path, frames: list[Frame], markers: list[tuple[int, int]], origin: float) -> None:
    """Write what a BrainVision amplifier with a photodiode on the screen's corner would record."""
    rate = AMPLIFIER_HZ * (1 + AMPLIFIER_DRIFT)
    times, noise, samples = [f.time for f in frames], random.Random(0), array.array("f")
    for sample in range(int((frames[-1].time - origin + 2) * rate)):
        shown = bisect.bisect(times, origin + sample / rate)
        light = frames[shown - 1].light if shown else 0
        samples.extend([noise.gauss(0, 10), 40 * light + noise.gauss(0, 50)])
    stem.with_suffix(".eeg").write_bytes(samples.tobytes())
    common = f"\n\n[Common Infos]\nCodepage=UTF-8\nDataFile={stem.name}.eeg\n"
    stem.with_suffix(".vhdr").write_text(
        f"Brain Vision Data Exchange Header File Version 1.0{common}MarkerFile={stem.name}.vmrk\n"
        "DataFormat=BINARY\nDataOrientation=MULTIPLEXED\nNumberOfChannels=2\n"
        f"SamplingInterval={1_000_000 // AMPLIFIER_HZ}\n\n[Binary Infos]\nBinaryFormat=IEEE_FLOAT_32\n\n"
        "[Channel Infos]\nCh1=FCz,,1,µV\nCh2=Photo,,1,µV\n",
        encoding="utf-8",
    )
    lines = (f"Mk{n}=Stimulus,S{code:3},{sample + 1},1,0\n" for n, (sample, code) in enumerate(markers, 2))
    stem.with_suffix(".vmrk").write_text(
        f"Brain Vision Data Exchange Marker File, Version 1.0{common}\n"
        "[Marker Infos]\nMk1=New Segment,,1,1,0\n" + "".join(lines),
        encoding="utf-8",
    )


def summarise(out: Path, started: float) -> dict[str, object]:
    frames, pulses, keys = read_log(out / "log.tsv")
    if not frames:
        return {"frames": 0}
    changes = screen_changes(frames)
    starts_by_code = defaultdict(list)
    for pulse in pulses:
        starts_by_code[pulse.code].append(pulse.start)
    after_screen, after_key, codes = [], [], defaultdict(list)
    for code, starts in sorted(starts_by_code.items()):
        screen = [lag(changes, t, LOCKED_TO_SCREEN_S) for t in starts]
        key = [lag(keys, t) for t in starts]
        if abs(statistics.median(screen)) < LOCKED_TO_SCREEN_S:
            after_screen += screen
            codes["screen"].append(code)
        elif statistics.median(key) < LOCKED_TO_KEY_S:
            after_key += key
            codes["key"].append(code)
        else:
            codes["neither"].append(code)
    markers = sample_pulses(pulses, started)
    write_recording(out / "recording", frames, markers, started)
    return {
        "first_frame_s": round(frames[0].time - started, 2),
        "frames": len(frames),
        "screen_changes": len(changes),
        "pulses": len(pulses),
        "markers_recorded": len(markers),
        "codes_locked_to": codes,
        "trigger_after_screen_ms": spread(after_screen),
        "trigger_after_key_ms": spread(after_key),
        "pulse_width_ms": spread([p.end - p.start for p in pulses]),
        "pulse_gap_ms": spread([b.start - a.end for a, b in pairwise(pulses)]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, required=True, help="folder for log.tsv, summary.json and recording.vhdr")
    add("--hz", type=float, default=60, help="refresh rate; 0 turns vertical sync off")
    add("--seconds", type=float, default=600, help="kill -9 the program after this long")
    add("--press", metavar="KEYS", help="comma-separated X key names to press at random")
    add("--press-every", type=float, default=300, metavar="MS", help="mean pause between presses")
    add("--hold", type=float, default=80, metavar="MS", help="how long each key stays down")
    add("--seed", type=int, default=0, help="seed of the key presses")
    add("--slow-disk", type=float, default=0, metavar="MS", help="delay of each fsync")
    add("--stall", type=float, default=0, metavar="MS", help="freeze the program this long every 3 s")
    add("--unplug-at", type=float, default=0, metavar="S", help="port writes fail from then on")
    add("command", nargs="+")
    options = parser.parse_args()
    out = options.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    started, status = run(options, out / "log.tsv")
    summary = {"exit_status": status} | summarise(out, started)
    (out / "summary.json").write_text(json.dumps(summary, indent=1))
    for name, value in summary.items():
        print(f"{name}: {json.dumps(value)}", file=sys.stderr)


if __name__ == "__main__":
    main()
