import os
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parents[1]

# These need Windows and its stand-in devices, so they run only when named, as .ci/windows does.
collect_ignore = ["windows"]

# Before anything imports pylsl: keep every packet on this machine.
os.environ["LSLAPICFG"] = str(ROOT / "benchmarks" / "lsl_api.cfg")
# Neither the user's own record of where a lab's files lie, nor their desktop, belongs in a test.
os.environ["XDG_CONFIG_HOME"] = os.environ["APPDATA"] = tempfile.mkdtemp(prefix="cuelock-test-")
for name in ("XDG_SESSION_TYPE", "WAYLAND_DISPLAY"):
    os.environ.pop(name, None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

# The tests start PsychoPy dozens of times, and compiling it anew each time would take minutes.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Files run side by side. The bench's tests run in turn, and start first since they take longest."""
    for item in items:
        item.add_marker(
            pytest.mark.xdist_group("bench" if item.get_closest_marker("bench") else item.path.stem)
        )
    items.sort(key=lambda item: not item.get_closest_marker("bench"))


def pytest_runtest_setup(item):
    """The other tests give way to the bench's, whose refresh check fails on a busy PC."""
    if sys.platform == "linux" and not item.get_closest_marker("bench"):
        os.nice(max(0, 10 - os.nice(0)))


def pytest_xdist_auto_num_workers():
    """One more than the cores, since the bench's tests mostly wait."""
    return (os.cpu_count() or 1) + 1


@pytest.fixture(autouse=True)
def forget_the_rig_check():
    """Which keyboard answered one test's check must not decide another test's run."""
    Path(os.environ["XDG_CONFIG_HOME"], "cuelock", "key-check.json").unlink(missing_ok=True)


@pytest.fixture
def without_pictures(monkeypatch):
    """For tests of a report's numbers and text. Its figures are made but not rendered, which is slow."""
    monkeypatch.setattr("cuelock.analysis.report.page.saved", lambda _: {"svg": b"", "png": b""})


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder with no display. Return its status and all that it printed."""
    from cuelock.cli.main import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("cuelock.running.devices.has_display", lambda: False)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in arguments])
        return stop.value.code, "".join(capsys.readouterr())

    return run
