"""Running the real command on a virtual screen, alone or under the bench."""

import csv
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
# Where the packages under test lie: in the clone, or where the wheel put them.
INSTALLED = Path(find_spec("cuelock").origin).parents[1]
CUELOCK = [sys.executable, "-P", "-m", "cuelock"]
PARALLEL = '[[triggers]]\nkind = "parallel"\naddress = "/dev/parport0"\n'
SERIAL = '[[triggers]]\nkind = "serial"\naddress = "/dev/ttyBENCH"\n'

_SHARED = {"settle": 0.1, "too_slow": 0.1, "unattended_rest": 0.1, "goodbye": 0.1}
_CASINO = {"iti": 0.05, "door_window": 0.3, "door_delay": 0.1, "slot_window": 0.3, "points_delay": 0.1}
_CASINO |= {"points": 0.1, "outcome_delay": 0.2, "outcome": 0.1}
_GONOGO = {"cue": 0.1, "wait": [0.05, 0.1], "target": 0.2, "delay": 0.1, "outcome": 0.1, "iti": [0.05, 0.1]}


def write_rig(folder, outputs, display=""):
    """Write a rig file with the paper's screen, which is the bench's."""
    (folder / "rig.toml").write_text(f"{outputs}\n[display]\ndiagonal_inch = 17\ndistance_cm = 70\n{display}")


def quick(protocol, **settings):
    """Return the --set options that make a trial last under a second, and any others."""
    timing = _SHARED | (_CASINO if protocol.startswith("casino") else _GONOGO)
    settings = {f"timing.{name}": value for name, value in timing.items()} | settings
    return [word for name, value in settings.items() for word in ("--set", f"{name}={json.dumps(value)}")]


def need(*programs):
    """Skip where a program is missing, but never in CI on Linux."""
    missing = [name for name in programs if not shutil.which(name)]
    if missing and not (os.environ.get("CI") and sys.platform == "linux"):
        pytest.skip(f"needs {', '.join(missing)}")


@contextmanager
def own_home():
    """Yield an environment in which PsychoPy's preferences land in a scratch folder."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        caches = {"MPLCONFIGDIR": str(Path(tempfile.gettempdir(), "cuelock-test-matplotlib"))}
        yield os.environ | caches | {"HOME": home, "APPDATA": home}


@contextmanager
def virtual_screen(width=1280, height=1024):
    """Yield the environment for a process that should draw on a new Xvfb."""
    need("Xvfb")
    command = f"Xvfb -displayfd 1 -screen 0 {width}x{height}x24 -nolisten tcp -noreset".split()
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    try:
        with own_home() as environment:
            yield environment | {"DISPLAY": ":" + server.stdout.readline().strip()}
    finally:
        server.terminate()
        server.communicate()


def cuelock(*arguments, cwd, env=None):
    """Run the command to its end. Without `env` it has no display."""
    env = env or {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [*CUELOCK, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=240
    )


@contextmanager
def start_bench(*arguments, cwd, options=(), out="bench"):
    """Start `cuelock ARGUMENTS` under the bench, which writes to `cwd/out`. Its output is in `out.txt`."""
    need("Xvfb", "gcc")
    bench = [sys.executable, ROOT / "benchmarks/labbench.py", "--out", out, "--seconds", 150, *options]
    with own_home() as env, (cwd / f"{out}.txt").open("w") as output:
        command = [*map(str, bench), "--", *CUELOCK, *map(str, arguments)]
        with subprocess.Popen(
            command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        ) as process:
            try:
                yield process
            except BaseException:
                process.send_signal(2)
                raise


def bench(*arguments, cwd, options=(), out="bench"):
    """Run `cuelock ARGUMENTS` under the bench. Return its summary, with what was printed as `output`."""
    with start_bench(*arguments, cwd=cwd, options=options, out=out):
        pass
    return bench_summary(cwd, out)


def bench_summary(cwd, out="bench"):
    return json.loads((cwd / out / "summary.json").read_text()) | {"output": (cwd / f"{out}.txt").read_text()}


def read_tsv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def bids_errors(folder):
    validator = shutil.which("bids-validator-deno", path=sysconfig.get_path("scripts"))
    report = subprocess.run([validator, folder, "--json"], capture_output=True, text=True, timeout=120)
    return [issue for issue in json.loads(report.stdout)["issues"]["issues"] if issue["severity"] == "error"]


def wait_for(condition, seconds=60):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return value
