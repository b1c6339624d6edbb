import subprocess
import sys

import pytest

from cuelock.cli.demo import short_protocols
from tests.lab import cuelock, quick, read_tsv, virtual_screen


def test_codes_lists_both_versions_with_no_code_twice(command):
    status, output = command("codes", "gonogo")
    codes = [int(line[:4]) for line in output.splitlines() if line[:4].strip().isdigit()]
    assert status == 0 and len(set(codes)) == len(codes) == 66 and max(codes) <= 253
    assert "  71  cue/go_to_win" in output


@pytest.mark.parametrize("arguments", [["--help"], ["codes", "casino"], ["simulate", "gonogo"]])
def test_a_command_without_a_window_imports_nothing_heavy(tmp_path, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "cuelock", *arguments]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert not {line.split("|")[-1].strip() for line in imports.splitlines()} & {
        "psychopy",
        "pandas",
        "numpy",
        "PyQt6",
    }


def test_a_seed_repeats_a_simulation_on_one_core_or_many_and_more_are_added(tmp_path):
    short = ["simulate", "casino", "--seed", 5, "--set", "blocks=1", "--set", "trials_per_block=4"]
    for folder, count in (("few", 2), ("few", 1), ("many", 60)):
        assert cuelock(*short, "-n", count, "--data", folder, cwd=tmp_path).returncode == 0
    few, many = (
        [read_tsv(p) for p in sorted(tmp_path.glob(f"{name}/*/beh/*_beh.tsv"))] for name in ("few", "many")
    )
    assert few == many[:3] and few[0] != few[1] and len(many) == 60
    assert len(read_tsv(tmp_path / "many/participants.tsv")) == 60


def test_the_demo_without_a_display_says_so_and_ends_with_a_report(command, tmp_path, monkeypatch):
    # Windows and macOS always have one, and there the demo would wait for a key.
    if sys.platform == "linux":
        monkeypatch.delenv("DISPLAY", raising=False)
    else:
        monkeypatch.setattr("hardware.display.has_display", lambda: False)
    status, output = command("demo")
    assert status == 0 and "no display" in output, output
    assert len(list(tmp_path.glob("demo/sub-01/beh/*_beh.tsv"))) == 3
    assert "<html" in (tmp_path / output.split("Report: ")[1].strip()).read_text("utf-8")


def test_a_learner_plays_the_demo_in_the_window(tmp_path):
    shorter = {name: (*quick(name)[1::2], *short) for name, short in short_protocols().items()}
    quicker = f"from cuelock.cli import demo, main; demo.short_protocols = lambda: {shorter}; "
    quicker += "main.main(['demo', '--watch'])"
    with virtual_screen() as env:
        subprocess.run([sys.executable, "-c", quicker], cwd=tmp_path, env=env, check=True)
    tables = [read_tsv(path) for path in sorted(tmp_path.glob("demo/sub-01/beh/*_beh.tsv"))]
    assert [len(table) for table in tables] == [4, 8, 8]
    assert any(row["go"] == "1" for row in tables[1] + tables[2])
