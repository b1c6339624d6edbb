import pandas as pd
import pytest

from cuelock.analysis.study import analyse
from cuelock.errors import BadInput
from experiments.analysis.gonogo.importer import import_table
from tasks.gonogo.settings import CONDITIONS
from tests.analysis.studies import simulate
from tests.conftest import ROOT

pytestmark = pytest.mark.usefixtures("without_pictures")

SAMPLES = ROOT.parent / "shared" / "data" / "gonogo"
HEAD = "participant,condition,go,outcome,rt\n"
CLEAN = HEAD + "007,go_to_win,1,1,0.5\n007,nogo_to_avoid,1,-1,0.625\n007,nogo_to_win,0,0,\n"


def read(tmp_path, text):
    (path := tmp_path / "table.csv").write_bytes(text.encode())
    return [
        (run.participant, row["condition"], row["go"], row["outcome"], row["rt"])
        for run in import_table(path, {})[0]
        for row in run.rows
    ]


@pytest.mark.skipif(not SAMPLES.exists(), reason="needs the sample data")
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("gng_exampleData.txt", [0.955, 0.848, 0.808, 0.765, 0.513, 0.521]),
        ("robotfactory_study01_s1_pgng.csv", [0.935, 0.728, 0.825, 0.840, 0.549, 0.564]),
    ],
)
def test_public_data_give_their_known_measures(name, expected):
    results = analyse(SAMPLES / name)
    accuracy = results.gonogo_conditions.groupby("condition").accuracy.mean()[list(CONDITIONS)]
    assert [*accuracy, *results.gonogo_measures[["ri", "ps"]].mean()] == pytest.approx(expected, abs=0.00051)
    assert len(results.fits) == 30


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n") + ",,,,\r\n",
        CLEAN.replace(",", "\t").upper(),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Go/No-Go study\nExported today,,,,\n\n" + CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        HEAD + "007,Go to win,TRUE,+1,500\n007,No-go to avoid losing,yes,−1,625\n007,NGW,0.0,neutral,0\n",
        HEAD + "007,gw,1,10,0.5\n007,ngal,1,-25,0.625\n007,gw,n/a,n/a,n/a\n007,ngw,0,1,NA\n",
        "trial," + HEAD + "10,007,ngw,0,0,\n1,007,gw,1,1,0.5\n2,007,ngal,1,-1,0.625\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    assert read(tmp_path, text) == [
        ("007", "go_to_win", 1, 1, 0.5),
        ("007", "nogo_to_avoid", 1, -1, 0.625),
        ("007", "nogo_to_win", 0, 0, None),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD, "has no trials"),
        (CLEAN.replace("outcome", "result"), "no column outcome"),
        (CLEAN.replace(",rt", ",Go"), "two columns named go"),
        (CLEAN + "007,win,1,1,", "line 5: condition is 'win'"),
        (CLEAN + "007,gw,2,1,", "line 5: go is '2'"),
        (CLEAN + "007,gw,,1,", "line 5: go is empty"),
        (CLEAN + ",gw,1,1,", "line 5: participant is empty"),
        (CLEAN + "007,gal,1,1,", "line 5: outcome is 1 on a go_to_avoid"),
        (CLEAN + "007,gw,1,11,", "line 5: outcome is 11"),
        (CLEAN + "007,gw,1,1,480", "line 5: rt is 480"),
        (HEAD + "a,gw,1,1,480\na,gw,1,1,1.204\na,gw,1,1,610", "line 3: rt is 1.204"),
        (HEAD + "01,gw,1,1,\n1,gw,1,1,", "'1' is '01' higher up"),
        ("Study 2, pilot\n" + CLEAN, "line 1 has 2 column names.*Delete any title"),
        (HEAD + "p1,gw,1,1,\nP1,gw,1,1,", "Spell it one way"),
        ("subjID,cue,keyPressed,outcome\n1,1,1,1\n1,1,1,-1", "line 3: cue 1 both rewards and punishes"),
        ("subjID,cue,keyPressed,outcome\n1,1,1,10", "line 2: outcome is 10"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(BadInput, match=f"table.csv.*{message}"):
        read(tmp_path, text)


def trials_of(tmp_path, frame, *options, command):
    frame.to_csv(tmp_path / "table.csv", index=False)
    status, output = command("analyse", "table.csv", "--out", "out", *options)
    assert status == 0, output
    return pd.read_csv(tmp_path / "out/gonogo_trials.tsv", sep="\t", dtype=str), output


@pytest.fixture
def played(tmp_path):
    frame = analyse(simulate(tmp_path / "data", "gonogo-social", 2, "trials_per_condition=6")).gonogo_trials
    return frame[["participant", "trial", "condition", "go", "outcome"]].assign(
        block=(frame.trial - 1) // 2 + 1
    )


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda frame: frame.assign(block="Block " + frame.block.astype(str)),
        lambda frame: frame.assign(block="Block " + frame.block.astype(str), trial=(frame.trial - 1) % 2),
        lambda frame: frame.assign(block=frame.block.map(lambda n: "zyxwvutsrqpon"[n])),
        lambda frame: frame.rename(columns={"trial": "Trial_Number", "block": "Block no."}),
    ],
)
def test_a_sorted_table_is_fitted_in_the_order_played(tmp_path, command, played, rewrite):
    found, _ = trials_of(tmp_path, rewrite(played).sort_values(["participant", "outcome"]), command=command)
    assert [*zip(found.condition, found.go.astype(int), strict=True)] == [
        *zip(played.condition, played.go, strict=True)
    ]


def test_an_order_that_the_table_does_not_give_is_noted(tmp_path, command, played):
    assert "rows' order was taken" in trials_of(tmp_path, played.drop(columns="trial"), command=command)[1]
    assert "rows' order" not in trials_of(tmp_path, played, command=command)[1]


def test_test_and_retest_are_runs_of_their_own(tmp_path, command, played):
    found, _ = trials_of(tmp_path, pd.concat([played.assign(session=n) for n in (1, 2)]), command=command)
    assert found.groupby(["task", "session", "participant"]).size().to_dict() == {
        ("gonogo", session, who): 24 for session in "12" for who in ("01", "02")
    }


def test_the_user_can_say_which_column_is_which(tmp_path, command, played):
    short = dict(zip(CONDITIONS, ("GW", "NGW", "GAL", "NGL"), strict=True))
    names = {"participant": "ID", "condition": "Cue", "go": "GoResponse", "outcome": "feedback", "trial": "n"}
    own = played.assign(condition=played.condition.map(short)).rename(columns=names)
    found, _ = trials_of(
        tmp_path, own[::-1], *(f"--column={role}={name}" for role, name in names.items()), command=command
    )
    assert [*found.sort_values("participant", kind="stable").condition] == [*played.condition]
    status, output = command("analyse", "table.csv", "--out", "out")
    assert status == 2 and "--column participant=NAME" in output and "GoResponse" in output


def test_written_tables_read_back_however_the_cues_are_numbered(tmp_path):
    ours, out = analyse(simulate(tmp_path / "data", "gonogo-social", 3)), tmp_path / "out"
    ours.write(out)
    written = out / "hbayesdm_task-gonogosocial.txt"
    table = pd.read_csv(written, sep="\t", dtype={"subjID": str})
    assert (table.congruentOutcome == 2).sum() == 3 * 4 * 9
    table["cue"] = table.cue.replace({2: 3, 3: 2}).where(table.subjID != "02", 5 - table.cue)
    table.to_csv(renumbered := tmp_path / "renumbered.csv", index=False)
    for path in (out / "gonogo_trials.tsv", written, renumbered):
        again = analyse(path)
        assert [*again.fits.nll] == pytest.approx([*ours.fits.nll])
        columns = ["participant", "accuracy", "ri", "ps"]
        assert again.gonogo_measures[columns].equals(ours.gonogo_measures[columns])
    assert "3 is nogo_to_win" in again.notes[0] and "something else for 02" in again.notes[0]
    with pytest.raises(BadInput, match="would replace"):
        analyse(written).write(out)
