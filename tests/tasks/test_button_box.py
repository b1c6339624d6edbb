"""A box with only the trials' buttons is enough for a whole run."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from cuelock.config.protocols import load_protocol
from cuelock.data.journal import as_stored
from cuelock.data.journal_writer import create_journal
from cuelock.errors import BadInput
from cuelock.running.preparation import RunRequest, prepare_runs
from cuelock.running.replay import replay
from hardware.rig import Rig
from tasks.scheduler import Phase
from tests.lab import ROOT
from tests.virtual import of_kind, play

ONE = ("trials_per_condition=1", "keys.go='1'")
FOUR = (
    "blocks=1",
    "trials_per_block=2",
    "keys={left='1', right='4', top_left='1', top_right='4', bottom_left='2', bottom_right='3'}",
)
TWO = ("blocks=2", "trials_per_block=1", "keys={left_answer='1', right_answer='2'}")
OLD_KEYS = "keys={next='space', back='left', left_answer='f', right_answer='j'}"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("name", "changes", "buttons"),
    [
        ("gonogo-social", ONE, "1"),
        ("casino", FOUR, "1234"),
        (str(ROOT / "docs/examples/doors.py"), TWO, "12"),
    ],
)
def test_no_screen_asks_for_a_key_that_the_box_lacks(name, changes, buttons, seed):
    journal = play(name, *changes, attended=True, seed=seed)
    assert journal.finished and {"instructions", "practice"} <= {
        event.get("phase") for event in journal.events
    }
    assert {key for screen in of_kind(journal, "screen") for key in screen.get("options", ())} == {*buttons}
    assert load_protocol(name, changes).protocols[0].rules().needed_keys() == {*buttons}


def test_one_button_answers_with_the_side_that_is_framed_and_waiting_starts_the_question_again():
    framed = []

    def script(step, part):
        if step.screen.kind != "one_key_question":
            return None
        framed.append(step.screen.framed)
        return [("1", 0.5)] if not step.screen.framed or (len(framed) > 5 and len(framed) % 2) else []

    journal = play(
        "gonogo-monetary", *ONE, script=lambda *now: script(*now) if len(framed) < 9 else None, attended=True
    )
    assert framed[:7] == ["", "left", "right", "left", "right", "", "left"]
    answers = [press["choice"] for press in of_kind(journal, "press", phase=Phase.QUESTIONS)]
    assert answers[:3] == ["start", "start", "left"]
    journal.events[:] = as_stored(journal.events)
    assert replay(journal).scheduler.upcoming() is None


def test_keys_that_the_lab_sets_stay_and_the_check_asks_for_them():
    (default,), (own,) = (load_protocol("gonogo-monetary", sets).protocols for sets in ((), (*ONE, OLD_KEYS)))
    assert default.rules().needed_keys() == {"space", "f", "j"}
    assert own.rules().needed_keys() == {"1", "space", "f", "j"}
    with pytest.raises(BadInput, match="each need a key of their own"):
        load_protocol("casino", ["keys.back='space'"])


def test_a_run_begun_with_the_earlier_keys_and_wording_resumes_with_them(tmp_path):
    (words := tmp_path / "words.toml").write_text('[shared]\nnext = "Weiter"\n')
    changes = (*ONE, f"wording='{words}'")
    begun = play("gonogo-monetary", *changes, OLD_KEYS, attended=True, kept={})
    wording = begun.header["materials"]["wording"]
    for key in [key for key in wording if "one_key" in key]:
        del wording[key]
    path = Path(tmp_path, "data/sourcedata/sub-01/sub-01_task-gonogomonetary.jsonl")
    create_journal(path, begun.header, begun.events[:4], sync=False)
    session = load_protocol("gonogo-monetary", changes)
    with ExitStack() as locks:
        (run,) = prepare_runs(
            RunRequest(session, "01", Rig(triggers=[]), tmp_path / "data", "simulated", True), locks
        )
    assert run.protocol.settings.keys.next == "space"
