"""Commands that are typed in another folder than the study's."""

from pathlib import Path

import pytest

import cuelock
from cuelock.config.study_files import find_data, find_settings
from cuelock.errors import BadInput
from tests.folders import simulate


def test_a_study_is_analysed_with_its_own_settings_from_another_folder(command, without_pictures):
    simulate(command, count=1, data="pilot/data")
    assert "Settings: the defaults" in command("analyse", "pilot")[1]
    assert Path("pilot/data/derivatives/report/report.html").exists()

    Path("pilot/analysis.toml").write_text("[inclusion]\nmin_trial_share = 7")
    status, output = command("analyse", "pilot/data")
    assert status == 2 and "min_trial_share = 7" in output
    with pytest.raises(BadInput, match="min_trial_share = 7"):
        cuelock.analyse("pilot")


def test_the_working_folders_settings_come_first_and_a_table_takes_no_others(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (data := Path("pilot/data")).mkdir(parents=True)
    (table := Path("pilot/trials.csv")).touch()
    for folder in (data, data.parent, Path()):
        assert find_settings(table) is None
        (folder / "analysis.toml").touch()
        assert find_settings(data).samefile(folder / "analysis.toml")


def test_a_data_folder_is_not_passed_over_for_one_inside_it(tmp_path):
    (tmp_path / "data/sourcedata").mkdir(parents=True)
    assert find_data(tmp_path) == tmp_path / "data"
    (tmp_path / "sourcedata").mkdir()
    assert find_data(tmp_path) == tmp_path


def test_settings_that_notepad_saved_as_text_are_not_ignored(command):
    Path("data").mkdir()
    Path("analysis.toml.txt").touch()
    status, output = command("analyse")
    assert status == 2 and "Rename it to analysis.toml." in output


@pytest.mark.parametrize("arguments", ["analyse", "check", "timing-test", "exclude 01 --reason=asleep"])
def test_the_wrong_folder_is_named_as_a_cause(command, arguments):
    status, output = command(*arguments.split())
    assert status == 2 and "Type the command in the study's folder" in output


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ('[eeg_regressor.social]\nbnad = "alpha"', "Did you mean eeg_regressor.social.band?"),
        ('[participants."07"]\nbad_chanels = []', "Did you mean participants.07.bad_channels?"),
        ('[participants."07".ica.social]\nxyz = 1', "use one of: keep, remove."),
    ],
)
def test_a_mistyped_key_is_corrected_within_the_section_that_the_lab_named(command, text, remedy):
    Path("data").mkdir()
    Path("analysis.toml").write_text(text)
    status, output = command("analyse")
    assert status == 2 and remedy in output
