"""Time cuelock beside its peers on the bench: python -m benchmarks.timing [--only NAME ...]"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from benchmarks import timing_report
from benchmarks.measures import Measures, Usage, measure_cuelock, measure_peer
from benchmarks.peers import common

HERE = Path(__file__).resolve().parent
PORTS = {"parallel": "/dev/parport0", "serial": "/dev/ttyBENCH"}
SHARED = {"timing.settle": 0.2, "timing.unattended_rest": 0.2, "timing.goodbye": 0.2, "timing.too_slow": 0.2}
# The peers' trial.
GONOGO = {"timing.cue": common.CUE, "timing.wait": common.WAIT, "timing.target": common.TARGET}
GONOGO |= {"timing.delay": common.DELAY, "timing.outcome": common.FEEDBACK, "timing.iti": common.ITI}
CASINO = {"timing.iti": 0.1, "timing.door_delay": 0.15, "timing.points_delay": 0.15, "timing.points": 0.1}
CASINO |= {"timing.outcome_delay": 0.35, "timing.outcome": 0.1}
BRIEF = {f"timing.{name}": 0.067 for name in ("cue", "wait", "target", "delay", "outcome", "iti")}
ORDINARY, BUSY = "ordinary user", "ordinary user, busy PC"
MASH = ("--press-every", "25", "--hold", "5")


@dataclass(frozen=True)
class Scenario:
    """`share` scales the number of trials. None is the whole task, with the paper's timing."""

    protocol: str = "gonogo-social"
    port: str = "parallel"
    share: float | None = 1
    settings: dict = field(default_factory=dict)
    bench: tuple[str, ...] = ()
    hz: float = 60
    launcher: bool = False
    user: str = ""
    """ORDINARY is denied all priority. BUSY is too, while other programs fill every core."""


SCENARIOS = {
    "Go/No-Go, parallel": Scenario(),
    "Go/No-Go, serial": Scenario(port="serial", share=0.6),
    f"Go/No-Go, {ORDINARY}": Scenario(user=ORDINARY),
    f"Go/No-Go, {BUSY}": Scenario(user=BUSY),
    "Casino, parallel": Scenario("casino", share=0.4),
    "With the launcher following": Scenario(share=0.6, launcher=True),
    "Keys every 30 ms, 10 times the trials": Scenario(share=10, settings=BRIEF, bench=MASH),
    "Slow disk, 3,000-pixel faces": Scenario(
        share=2,
        settings=BRIEF | {"faces": "photographs"},
        bench=("--slow-disk", "200", "--press-every", "40"),
    ),
    "Frozen 100 ms every 3 s": Scenario(share=0.4, bench=("--stall", "100")),
    "144 Hz": Scenario(share=0.3, hz=144),
}
# Only when named. The keys come about as fast as a participant's.
FULL_LENGTH = {
    "Full-length casino": Scenario("casino", share=None, bench=("--press-every", "500")),
    "Full-length Go/No-Go": Scenario(share=None, bench=("--press-every", "1200")),
}
SLEEPING_FLOOR = f"floor.py, {BUSY}"
PEERS = ("floor.py", SLEEPING_FLOOR, "PsychoPy Builder", "Expyriment")
SAMPLE_EVERY_S = 0.2


@contextmanager
def as_user(user: str) -> Iterator[list[str]]:
    """Yield the words to put before a command."""
    without_root = ["setpriv", "--bounding-set=-sys_nice"] if os.geteuid() == 0 else []
    with ExitStack() as stack:
        for _ in range(os.cpu_count() if user == BUSY else 0):
            spin = [sys.executable, "-c", "while True: pass"]
            stack.callback(stack.enter_context(subprocess.Popen(spin, start_new_session=True)).kill)
        yield ["prlimit", "--rtprio=0", "--nice=0", *without_root] if user else []


def under_bench(command: list, folder: Path, options: list, trials: int, user: str = "") -> list[Usage]:
    """Run a command under the bench, and return what it used, five times a second."""
    bench = [sys.executable, HERE / "labbench.py", "--out", folder / "bench", "--seconds", 3600, *options]
    usage, environment = [], os.environ | {"TRIALS": str(trials), "HOME": str(folder.parent)}
    with (folder / "output.txt").open("w") as output, as_user(user) as prefix:
        words = [*map(str, bench), "--", *prefix, *map(str, command)]
        process = psutil.Popen(words, cwd=folder, env=environment, stdout=output, stderr=output)
        program = None
        while process.poll() is None:
            time.sleep(SAMPLE_EVERY_S)
            with suppress(psutil.Error, StopIteration, OSError):
                program = program or next(c for c in process.children() if "LABBENCH_LOG" in c.environ())
                # What clock_getcpuclockid gives on Linux. It counts finer than psutil.
                cpu_s = time.clock_gettime(~program.pid << 3 | 2)
                usage.append(Usage(time.monotonic(), cpu_s, program.memory_info().rss / 1e6))
    if json.loads((folder / "bench/summary.json").read_text())["exit_status"]:
        sys.exit((folder / "output.txt").read_text())
    return usage


def run_peer(name: str, folder: Path, trials: int, expyriment: str) -> Measures:
    command, user = [sys.executable, HERE / "peers/floor.py"], ""
    if name == SLEEPING_FLOOR:
        command, user = [*command, "--sleep"], BUSY
    if name == "Expyriment":
        command = [expyriment, HERE / "peers/run_expyriment.py"]
    if name == "PsychoPy Builder":
        under_bench([sys.executable, HERE / "peers/builder.py", folder / "built.py"], folder, [], trials)
        command = [sys.executable, folder / "built.py"]
    usage = under_bench(command, folder, ["--press", "space"], trials, user)
    return measure_peer(folder / "bench", usage=usage)


def run_cuelock(scenario: Scenario, folder: Path, trials: int) -> Measures:
    casino, stream = scenario.protocol == "casino", folder.parent.name
    (folder / "rig.toml").write_text(
        f"[display]\ndiagonal_inch = 17\ndistance_cm = 70\nrefresh_hz = {scenario.hz}\n"
        f'[[triggers]]\nkind = "{scenario.port}"\naddress = "{PORTS[scenario.port]}"\n'
        f'[[triggers]]\nkind = "lsl"\nname = "{stream}"\n'
    )
    settings = {} if casino else {"faces": "drawn"}
    if scenario.share:
        trials = round(trials * scenario.share)
        settings |= SHARED | (CASINO if casino else GONOGO)
        per_condition = {"trials_per_condition": max(1, trials // 4)}
        settings |= {"blocks": 1, "trials_per_block": trials} if casino else per_condition
    if scenario.settings.get("faces"):
        make_photographs(folder / scenario.settings["faces"])
    changes = [f"--set={name}={value}" for name, value in (settings | scenario.settings).items()]
    command = [sys.executable, "-P", "-m", "cuelock", "run", scenario.protocol, "--participant=01"]
    if scenario.launcher:
        # It ends with the bench's screen.
        command = ["sh", "-c", '"$0" -P -m cuelock & exec "$0" "$@"', *command]
    options = ["--press", "f,j,c,m" if casino else "space", "--hz", scenario.hz, *scenario.bench]
    with ExitStack() as stack:
        listen = [sys.executable, HERE / "lsl_recorder.py", stream, folder / "lsl.tsv"]
        recorder = stack.enter_context(subprocess.Popen(listen, stderr=subprocess.DEVNULL))
        stack.callback(recorder.kill)
        usage = under_bench([*command, "--unattended", *changes], folder, options, trials, scenario.user)
    journal = next(folder.glob("data/sourcedata/*/*.jsonl"))
    result = measure_cuelock(folder / "bench", journal, scenario.hz, usage)
    result.markers_lost += result.markers - len((folder / "lsl.tsv").read_text().splitlines())
    return result


def make_photographs(folder: Path) -> None:
    for mood in ("happy", "angry"):
        (folder / mood).mkdir(parents=True)
        for n in range(36):
            grain = np.random.default_rng(n).integers(60, 200, (300, 240, 3), "uint8")
            Image.fromarray(grain).resize((2400, 3000)).save(folder / mood / f"{n:02}{'FM'[n % 2]}.jpg")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--only", nargs="+", default=[""], help="the runs whose names hold one of these")
    parser.add_argument("--expyriment", default="", help="the Python of an environment that has Expyriment")
    parser.add_argument("--plot", type=Path, help="where to save the distributions")
    options = parser.parse_args()
    names = [name for name in (*PEERS, *SCENARIOS) if any(word in name for word in options.only)]
    names += [name for name in FULL_LENGTH if name in options.only]
    scenarios, results = SCENARIOS | FULL_LENGTH, {}
    common.faces()
    with tempfile.TemporaryDirectory() as scratch:
        # So that no run pays for PsychoPy's first start.
        under_bench(
            [sys.executable, "-c", "from psychopy import visual"], Path(tempfile.mkdtemp(dir=scratch)), [], 1
        )
        for name in names:
            print(name, file=sys.stderr)
            folder = Path(tempfile.mkdtemp(dir=scratch))
            if name in scenarios:
                results[name] = run_cuelock(scenarios[name], folder, options.trials)
            elif name != "Expyriment" or options.expyriment:
                results[name] = run_peer(name, folder, options.trials, options.expyriment)
            if name in results:
                print(timing_report.tables({name: results[name]}).splitlines()[2], file=sys.stderr)
    print(timing_report.tables(results))
    if options.plot:
        timing_report.plot(results, options.plot)


if __name__ == "__main__":
    main()
