"""A study as version 0.1.0 left it keeps working: its files run, its runs resume, its numbers stay."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from cuelock.data.journal import read_journal
from tests.lab import bench, cuelock, quick, read_tsv, virtual_screen
from tests.promises.record import FAST, KEYS

# The changelog names these.
RENAMED = {
    "accuracy/stake": "accuracy/valence",
    "rt/stake": "rt/valence",
    "accuracy/interaction": "accuracy/conflict",
}


@pytest.fixture
def study(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("release.tar.xz"), tmp_path)
    return tmp_path


@pytest.mark.bench
@pytest.mark.parametrize("protocol", FAST)
def test_a_killed_run_resumes_and_a_new_one_starts_with_the_old_script_protocol_and_rig(study, protocol):
    label = Path(protocol).stem
    path = study / f"data/sourcedata/sub-01/sub-01_task-{label}.jsonl"
    before = path.read_bytes()
    for who, more in (("01", ["--resume"]), ("02", [])):
        run = ["run", protocol, f"--participant={who}", "--unattended", *FAST[protocol], *more]
        done = bench(*run, cwd=study, options=KEYS)
        assert done["exit_status"] == 0 and done["pulses"] > 9, done["output"]
        assert len(read_tsv(study / f"data/sub-{who}/beh/sub-{who}_task-{label}_beh.tsv")) == 6
    assert path.read_bytes().startswith(before) and read_journal(path).finished
    assert cuelock("replay", path, cwd=study).returncode == 0


def test_a_copy_of_the_coder_script_runs(study):
    options = [
        "--participant=03",
        "--dry-run",
        "--unattended",
        *quick("casino", blocks=1, trials_per_block=1),
    ]
    with virtual_screen() as env:
        subprocess.run([sys.executable, "my_casino.py", *options], cwd=study, env=env, check=True)
    assert (
        read_journal(study / "dry-run/sourcedata/sub-03/sub-03_task-casino.jsonl").header["task"] == "casino"
    )


def read_tables(folder):
    paths = (*folder.glob("*.tsv"), *folder.glob("*.txt"))
    return {path.stem: pd.read_csv(path, sep="\t", dtype={"participant": str}) for path in paths}


def test_the_data_folder_analyses_to_the_same_numbers_in_the_same_place(study):
    then = read_tables(results := study / "simulated/derivatives/report")
    done = cuelock("analyse", "simulated", cwd=study)
    assert done.returncode == 0, done.stderr
    now = read_tables(results)
    assert len(then) == 18 and "02" not in {*now["fits"].participant}
    # The conflict effect was the interaction, which is twice its size.
    then["effects"].loc[then["effects"].effect == "accuracy/interaction", ["estimate", "low", "high"]] /= 2
    then["effects"] = then["effects"].replace({"effect": RENAMED}).drop(columns="meaning")
    now["effects"] = then["effects"][["task", "effect"]].merge(now["effects"], how="left")
    for name, old in then.items():
        pd.testing.assert_frame_equal(now[name][[*old]], old, atol=1e-6, obj=name)


def test_a_seed_simulates_the_same_players(study):
    # The changelog names `shapes`.
    changes = {
        "casino": ["--set=blocks=2"],
        "gonogo": ["--set=trials_per_condition=15", "--set=shapes=original"],
    }
    for protocol, sets in changes.items():
        cuelock("simulate", protocol, "-n5", "--seed=1", *sets, "--data=again", cwd=study)
    tables = sorted(path.relative_to(study / "simulated") for path in study.glob("simulated/*/beh/*_beh.tsv"))
    assert len(tables) == 15
    assert [read_tsv(study / "again" / path) for path in tables] == [
        [row | {"fast_response": "0"} for row in read_tsv(study / "simulated" / path)] for path in tables
    ]
