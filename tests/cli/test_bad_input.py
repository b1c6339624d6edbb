"""Status 2 shows that the refusal came before the window, which would end with 1 here."""

import pytest

from cuelock.config.protocols import load_protocol
from tests.lab import PARALLEL, write_rig

RUN = ("run", "--participant", "01")


@pytest.mark.parametrize(
    ("protocol", "change", "words"),
    [
        ("casino", "blocks=four", "blocks = 'four': it must be a valid integer"),
        ("casino", "blocks=true", "valid integer"),
        ("casino", "good_points=false", "valid integer"),
        ("casino", "blocks=0", "greater than or equal to 1"),
        ("casino", "blocks", "KEY=VALUE"),
        ("casino", "blocks=3000", "over the limit of 100,000"),
        ("gonogo", "trials_per_condition=25001", "over the limit of 100,000"),
        ("casino", "timing.iti=-1", "from 0 to 60"),
        ("casino", "timing.iti=nan", "from 0 to 60"),
        ("casino", "timing.iti=1000", "not milliseconds"),
        ("casino", "timing.iti=0,5", "like 1.5"),
        ("casino", "timing.iti=[2, 1]", "write [1, 2]"),
        ("casino", "timing.outcome=0", "longer than 0"),
        ("casino", "timing=1", "is a section"),
        ("casino", "timing.outcome_delay=0.5", "longer than points_delay"),
        ("casino", "better_casino_probability=60", "less than or equal to 1"),
        ("casino", "better_casino_probability=0.3", "swap them"),
        ("casino", "trials_per_blok=3", "Did you mean trials_per_block?"),
        ("casino", "trials=3", "Did you mean trials_per_block?"),
        ("casino", "iti=3", "Did you mean timing.iti?"),
        ("casino", "Blocks=3", "Did you mean blocks?"),
        ("casino", "keys.left=j", "a key of their own"),
        ("casino", "keys.left=spacebar", "is not a key's name"),
        ("casino", "keys.left=Escape", "reserved for the operator"),
        ("casino", "label=../x", "label = '../x': use 1 to 40 letters"),
        ("casino", "background=grey", 'write a colour like "#404040"'),
        ("gonogo", "deck_size=7", "1.4 cards"),
        ("gonogo-monetary", "stimulus_deg=30", "does not fit"),
        ("gonogo-social", r'faces="C:\temp\faces"', "single quotes"),
        ("casino", "session=2", "no setting session. Remove it, or use one of: background, "),
        ("casino", "timing.beep=2", "use one of: door_delay, "),
        ("casino", "blocks=" + "[" * 2000, "nested too deeply"),
        ("casino", "a." * 2000 + "a=b", "no setting a."),
        ("flanker", "blocks=1", "Name a file, or one of"),
        ("casnio", "blocks=1", "Did you mean casino?"),
    ],
)
def test_a_bad_setting_is_named_with_its_remedy(command, tmp_path, protocol, change, words):
    status, output = command(*RUN, protocol, "--dry-run", "--set", change)
    assert status == 2 and words in output
    assert not list(tmp_path.rglob("*.jsonl"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('extends = "casino"\nblocks = 1\nblocks = 2', "line 3: cannot read `blocks = 2`. This is set twice"),
        ('extends = "gonogo"\nfaces = "C:\\Users\\lab"', "like 'C:\\lab\\files'"),
        ("extends = “casino”", "straight quotes"),
        ('extends = "mine.toml"', "loop (mine.toml → mine.toml)"),
        ('extends = "other.toml"', "no protocol 'other.toml'"),
        pytest.param("a = " + "[" * 2000 + "]" * 2000, "nested too deeply", id="deep list"),
        pytest.param("a." * 2000 + "a = 1", "nested too deeply", id="deep key"),
        pytest.param("a = " + "1" * 5000, "too long", id="long number"),
        ('extends = "casino"\nwording = "deep.toml"', "deep.toml"),
        ("extends = 3", "names one protocol"),
        ("blocks = 2", 'extends = "casino"'),
        ('extends = "casino"\n[timing]\nblocks = 2', "belongs at the top of the file"),
        ('extends = "casino"\norders = 3', "[orders.NAME]"),
        ('task = "absent.py"', "no task script"),
    ],
)
def test_a_bad_protocol_file_is_named(command, tmp_path, text, words):
    (tmp_path / "mine.toml").write_text(text, "utf-8")
    (tmp_path / "deep.toml").write_text("a." * 2000 + "a = 1")
    status, output = command(*RUN, "mine.toml", "--dry-run")
    assert status == 2 and words in output


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[display]\nrefresh_hz = 60", "`triggers = []`"),
        ("[display]\ntriggers = []", "first line"),
        ("triggers = []\n[display]\ndistance = 70", "Did you mean display.distance_cm?"),
        ("triggers = []\n[display]\ndistance_cm = 0.7", "greater than or equal to 10"),
        ("triggers = []\n[display]\ndistance_cm = 300\ndiagonal_inch = 17", "does not fit"),
        ('[[triggers]]\nkind = "usb"', 'needs kind = "parallel"'),
        ('[[triggers]]\nkind = "parallel"', "address is missing"),
        (PARALLEL + "pulse_ms = 0.01", "greater than or equal to 1"),
        (PARALLEL + "pulse_ms = 400\n[display]\ndistance_cm = 70\ndiagonal_inch = 17", "come too close"),
        ("triggers = []\n[display]\ndistance_cm = 70", "lacks diagonal_inch,"),
        ("triggers = []\n[display]\ndiagonal_inch = 24", "lacks distance_cm,"),
        (PARALLEL, "lacks diagonal_inch and distance_cm"),
        (PARALLEL + "volume = 3", "use one of: address, baud"),
        (PARALLEL * 2, "listed twice"),
    ],
)
def test_a_bad_rig_file_is_named(command, tmp_path, text, words):
    (tmp_path / "rig.toml").write_text(text)
    status, output = command(*RUN, "gonogo-monetary", "--set", "timing.delay=0.3")
    assert status == 2 and words in output


def test_a_real_run_needs_a_rig_file_and_a_real_social_run_its_faces(command, tmp_path):
    assert "needs a rig file" in command(*RUN, "casino")[1]
    write_rig(tmp_path, "triggers = []")
    status, output = command(*RUN, "gonogo")
    assert status == 2 and "faces" in output
    assert "no display" in command(*RUN, "gonogo", "--set", "faces=drawn")[1]


def test_a_data_folder_must_take_files_and_never_mixes_real_and_other_runs(command, tmp_path):
    write_rig(tmp_path, "triggers = []")
    status, output = command(*RUN, "casino", "--data", "rig.toml/data")
    assert status == 2 and "cannot be written" in output
    command("simulate", "gonogo-monetary", "--data", "data")
    status, output = command(*RUN, "casino")
    assert status == 2 and "never mix" in output


def test_a_file_from_notepad_in_an_odd_folder_gives_the_same_settings(tmp_path):
    folder = tmp_path / "Étude 1"
    folder.mkdir()
    (folder / "base.toml").write_bytes(
        '\ufeffextends = "Casino"\r\n\r\ncurrency = "€"\r\n[timing]\r\niti = 2'.encode()
    )
    (folder / "mine.toml").write_text(
        "extends = 'base.toml'\nkeys.left = 'D'\nkeys.right = 2\nwording = 'de.toml'"
    )
    changes = ["currency=€", "timing.iti=2", "keys.left=d", "keys.right='2'", f"wording={folder / 'de.toml'}"]
    assert load_protocol(str(folder / "mine.toml")).protocols == load_protocol("casino", changes).protocols
