"""Someone who is excluded never comes back, whatever happens to participants.tsv."""

import json
import shutil
from pathlib import Path

import pytest

from tests.folders import analysed, report, simulate
from tests.lab import read_tsv

pytestmark = pytest.mark.usefixtures("without_pictures")

TABLE = Path("data/participants.tsv")
OLD_TABLE = "participant_id\texclusion_reason\tnote\nsub-01\tn/a\t\nsub-02\twithdrew\t\nsub-03\tn/a\t\n"
OLD_SIDECAR = {
    "exclusion_reason": {
        "Description": "Why the participant is left out of the analysis; n/a if they are not"
    }
}


@pytest.fixture(autouse=True)
def study(command):
    simulate(command)


def as_version_0_1_left_it(text):
    TABLE.write_text(text)
    TABLE.with_suffix(".json").write_text(json.dumps(OLD_SIDECAR))


@pytest.mark.parametrize(
    ("old", "new"), [("sub-0", ""), ("exclusion_reason", "Grund"), ("withdrew", ""), ("withdrew", "NA")]
)
def test_an_exclusion_outlives_any_edit_of_the_table(command, old, new):
    assert command("exclude", "02", "--reason", "withdrew")[0] == 0
    TABLE.write_text(TABLE.read_text().replace(old, new))
    assert analysed() == ["01", "03"]


def test_an_exclusion_comes_along_when_two_folders_are_merged(command):
    simulate(command, count=5, data="other")
    command("exclude", "05", "--reason", "withdrew", "--data", "other")
    shutil.copytree(
        "other", "data", dirs_exist_ok=True, copy_function=lambda a, b: Path(b).exists() or shutil.copy(a, b)
    )
    assert analysed() == ["01", "02", "03", "04"]
    assert "participants.tsv does not list 04." in report(command)


@pytest.mark.parametrize(
    "text",
    [
        OLD_TABLE,
        OLD_TABLE.replace("sub-0", ""),
        OLD_TABLE.replace("sub-02", "sub-2") + "sub-02\tn/a\t\n",
        OLD_TABLE.replace("exclusion_reason", "Exclusion reason").replace("participant_id", "Participant ID"),
        "sep=;\n" + OLD_TABLE.replace("\t", ";"),
    ],
)
def test_an_exclusion_that_is_only_in_the_table_is_honoured_and_then_kept(text):
    as_version_0_1_left_it(text)
    assert analysed() == ["01", "03"]
    TABLE.unlink()
    TABLE.with_suffix(".json").unlink()
    assert analysed() == ["01", "03"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (OLD_TABLE.replace("exclusion_reason", "Grund"), "had a column exclusion_reason"),
        (OLD_TABLE.replace("n/a\t\n", 'n/a\t"tired\n', 1).replace("n/a\t\n", 'n/a\tcap 22"\n'), "line 2"),
        (OLD_TABLE + "Total:\n", "Delete a row that is no participant's"),
    ],
)
def test_a_table_that_may_hide_an_exclusion_stops_the_analysis_but_not_an_exclusion(command, text, words):
    as_version_0_1_left_it(text)
    status, output = command("analyse")
    assert status == 2 and words in output
    assert command("exclude", "03", "--reason", "withdrew")[0] == 0 and TABLE.read_text() == text
    TABLE.write_text(OLD_TABLE)
    assert analysed() == ["01"]


@pytest.mark.parametrize("word", ["NA", "none", "None", "#N/A", "nan", "-", "no", "0", "FALSE"])
def test_a_word_for_no_reason_excludes_nobody(command, word):
    as_version_0_1_left_it(OLD_TABLE.replace("withdrew", word))
    assert analysed() == ["01", "02", "03"]
    assert command("exclude", "02", f"--reason={word}")[0] == 2


def test_undo_takes_one_person_back_and_leaves_the_others_excluded(command):
    as_version_0_1_left_it(OLD_TABLE)
    command("exclude", "03", "--reason", "asleep")
    assert [row["exclusion_reason"] for row in read_tsv(TABLE)] == ["n/a", "withdrew", "asleep"]
    assert command("exclude", "02", "--undo")[0] == 0
    assert analysed() == ["01", "02"]
