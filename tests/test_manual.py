"""The manual's commands work, its tables are the code's, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from cuelock.data.folder import DataFolder
from cuelock.data.journal import read_journal
from docs.generate import generated
from tests.lab import PARALLEL, ROOT, bench, cuelock, need, quick, read_tsv, write_rig
from tests.running.record_journals import FOLDER, SHORTER

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
DOORS = [f"--set=timing.{name}=0.1" for name in ("settle", "iti", "delay", "feedback", "goodbye")]


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    lines = [line.removeprefix("uv run ") for block in blocks for line in block.splitlines()]
    # pytest is running this very test.
    return [words for line in lines if (words := shlex.split(line, comments=True)) != ["pytest"]]


def shortened(words):
    """Add what makes a run take seconds."""
    if words[0] != "run":
        return words
    if "--resume" in words:
        return [*words, "--unattended", *(f"--set={change}" for change in SHORTER["casino"])]
    timing = DOORS if words[1] == "doors.py" else quick("casino")
    return [*words, "--unattended", *timing, "--set=blocks=1", "--set=trials_per_block=1"]


@pytest.fixture
def lab(tmp_path):
    """The example files, a rig, a run of 07 that stopped early, and one of 08 that stopped late."""
    shutil.copytree(ROOT / "docs/examples", tmp_path, dirs_exist_ok=True)
    write_rig(tmp_path, PARALLEL)
    recorded = (FOLDER / "format1_casino_casino.jsonl").read_bytes()
    for who, end in (("07", b'"phase":"practice"'), ("08", b'"phase":"goodbye"')):
        path = DataFolder(tmp_path / "data").journal_path(who, "casino")
        path.parent.mkdir(parents=True)
        path.write_bytes(recorded[: recorded.index(end)].replace(b'"01"', f'"{who}"'.encode(), 1))
    return tmp_path


def case(page):
    real = any(words[1] in ("run", "-m") and "--dry-run" not in words for words in commands(page))
    return pytest.param(page, id=page.name, marks=[pytest.mark.bench] if real else [])


@pytest.mark.parametrize("page", [case(page) for page in PAGES if commands(page)])
def test_each_command_works(page, lab):
    for program, *words in commands(page):
        if program == "python":
            small = ["--trials=4", "--only=No-Go, parallel"]
            need("Xvfb", "gcc")
            subprocess.run([sys.executable, *words, *small], cwd=ROOT, check=True)
        elif words[0] == "run" or "--watch" in words:
            done = bench(*shortened(words), cwd=lab, options=["--press", "f,j,c,m", "--press-every", 50])
            assert done["exit_status"] == 0, done["output"]
        else:
            done = cuelock(*words, cwd=lab)
            assert (program, done.returncode) == ("cuelock", 0), done.stderr
    for script in re.findall(r"```python\n(import pandas.*?)```", page.read_text("utf-8"), re.DOTALL):
        subprocess.run([sys.executable, "-c", script], cwd=lab, check=True)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_up_to_date_and_its_links_exist(page):
    text = page.read_text("utf-8")
    assert text == generated(page), "run: python -m docs.generate"
    for name, heading in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists() and (not heading or heading in anchors(target)), f"{name}#{heading}"
    assert page == PAGES[0] or f"docs/{page.name}" in PAGES[0].read_text("utf-8")


@pytest.mark.bench
def test_the_tutorials_task_gets_triggers_resume_replay_and_alignment(lab):
    assert len((lab / "doors.py").read_text().splitlines()) < 90
    (lab / "tasks.py").write_text("raise SystemExit('not ours')")
    run = ["run", "doors.py", "--participant=03", "--unattended", *DOORS, "--set=blocks=1"]
    keys = ["--press", "f,j", "--press-every", 100]
    assert bench(*run, cwd=lab, options=keys)["exit_status"] == 0
    journal = DataFolder(lab / "data").journal_path("03", "doors")
    whole = journal.read_bytes()

    aligned = cuelock("align", journal, "bench/recording.vhdr", "--out", "aligned.tsv", cwd=lab)
    assert aligned.returncode == 0, aligned.stderr
    assert [row["matched"] for row in read_tsv(lab / "aligned.tsv")] == ["1"] * 62
    assert "win" in read_tsv(next(lab.glob("data/sub-03/eeg/*_events.tsv")))[0]

    journal.write_bytes(whole[: whole.index(b'"trial":19', whole.index(b'"trial":19') + 1)])
    assert bench(*run, "--resume", cwd=lab, options=keys)["exit_status"] == 0
    rows = read_tsv(lab / "data/sub-03/beh/sub-03_task-doors_beh.tsv")
    assert [row["status"] for row in rows] == ["complete"] * 18 + ["interrupted", "complete"]
    assert int(rows[-1]["balance_cents"]) == sum({"1": 50, "0": -25}.get(row["win"], 0) for row in rows)
    assert read_journal(journal).finished and cuelock("replay", journal, cwd=lab).returncode == 0
