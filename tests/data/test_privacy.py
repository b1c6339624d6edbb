"""The data folder gets shared: it names nobody, and runs nothing in a spreadsheet."""

import shutil
from pathlib import Path

import pytest

from cuelock.data.files import table_text
from tests.folders import RESULTS, contents, journal, report, simulate
from tests.lab import ROOT, cuelock, quick, read_tsv, virtual_screen
from tests.stimuli.looks import photograph
from tests.stimuli.test_wording import DEJAVU


def with_word(word, folder="data"):
    return [path.name for path, content in contents(folder).items() if word.encode() in content]


def social_protocol(folder, person="ann f"):
    for expression in ("happy", "angry"):
        photograph(folder / "faces" / expression / f"{person}.png")
    shutil.copy(DEJAVU, folder / "font.ttf")
    (folder / "words.toml").write_text('font = "font.ttf"')
    (folder / "social.toml").write_text(
        'extends = "gonogo-social"\nfaces = "faces"\nwomen = 1\nmen = 0\nwording = "words.toml"'
    )
    return folder / "social.toml"


def test_the_reason_for_an_exclusion_is_in_no_result(command):
    simulate(command)
    command("exclude", "02", "--reason", "Jane had a seizure")
    assert "02: excluded by the lab" in report(command)
    assert with_word("Jane", RESULTS) == []


def test_no_file_names_a_folder_of_the_pc_and_the_journals_still_replay(command, tmp_path):
    home = tmp_path / "Users" / "janedoe"
    protocol, script = social_protocol(home), shutil.copy(ROOT / "docs/examples/doors.py", home)
    for own in (protocol, script):
        assert command("simulate", own, "--data", tmp_path / "data")[0] == 0
    journal("01", "gonogosocial").with_name("sub-01_task-casino.jsonl").touch()
    report(command)
    assert with_word("janedoe") == with_word(tmp_path.name) == []
    assert [command("replay", journal("01", label))[0] for label in ("doors", "gonogosocial")] == [0, 0]


def test_a_run_in_the_window_names_no_folder_even_in_an_error(tmp_path):
    protocol = social_protocol(tmp_path / "janedoe")
    (tmp_path / "janedoe/faulty.py").write_text(
        "from experiments.gonogo import experiment\nfrom stimuli.renderer import Renderer\n"
        "def draw(self, screen): raise ValueError(f'cannot open {__file__}')\nRenderer.draw = draw"
    )
    run = ["run", protocol, "--participant=01", "--dry-run", "--unattended", "--data=data", *quick("gonogo")]
    with virtual_screen() as env:
        cuelock(*run, "--set=task=janedoe/faulty.py", cwd=tmp_path, env=env)
    assert with_word("cannot open faulty.py", tmp_path / "data")
    assert with_word("janedoe", tmp_path / "data") == []


def test_a_faces_file_name_is_no_formula(command, tmp_path):
    command("simulate", social_protocol(tmp_path, "=1+1 f"), "--data", "data")
    faces = {row["face"] for row in read_tsv(Path("data/sub-01/beh/sub-01_task-gonogosocial_beh.tsv"))}
    assert faces == {"'=1+1 f", "n/a"}


@pytest.mark.parametrize(
    ("cell", "written"),
    [(text, f"'{text}") for text in ("=A1", "+cmd", "-1+1", "@sum", " =A1")]
    + [(text, text) for text in ("-1", "+0.5", "-1e-3", "-", "=", "a=b")]
    + [(-1, "-1"), (float("nan"), "n/a")],
)
def test_every_table_quotes_formulas_and_leaves_numbers(cell, written):
    assert table_text(["a"], [{"a": cell}]) == f"a\n{written}\n"
