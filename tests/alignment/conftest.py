import shutil

import pytest

from tests.alignment.filed import JOURNAL, pulses
from tests.alignment.formats import command


@pytest.fixture(scope="package")
def simulated(tmp_path_factory):
    root = tmp_path_factory.mktemp("simulated") / "data"
    changes = ["--set", "blocks=2", "--set", "trials_per_block=12"]
    assert command("simulate", "casino", "-n", 2, "--seed", 1, "--data", root, *changes) == 0
    return root


@pytest.fixture
def lab(simulated, tmp_path, monkeypatch):
    shutil.copytree(simulated, tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def seen(lab):
    """The markers of the first participant's run, as an amplifier records them."""
    return pulses(lab / JOURNAL)
