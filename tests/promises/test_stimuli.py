"""A run that an earlier version began goes on with its own stimuli, practice and wording."""

import json
from contextlib import ExitStack

import pytest

from cuelock.config.protocols import load_protocol
from cuelock.data.journal import read_journal
from cuelock.data.journal_writer import create_journal
from cuelock.errors import BadInput
from cuelock.running import preparation
from cuelock.running.preparation import RunRequest, prepare_runs
from hardware.rig import Rig
from stimuli.casino.look import DECOR
from stimuli.composition import compose
from stimuli.gonogo.signs import Money
from tasks.casino.rules import Machines
from tasks.gonogo.cues import ORIGINAL_SHAPES
from tasks.gonogo.rules import Outcome
from tasks.screens import Page
from tests.running.record_journals import FOLDER, SHORTER
from tests.stimuli.looks import words_on


@pytest.fixture
def resume(tmp_path, monkeypatch):
    """Cut a pinned journal in its first practice trial, and prepare the last run of its resume."""
    monkeypatch.setattr(preparation, "preflight_check", lambda *_: {})

    def prepare(name, *changes, wording=()):
        first, *lines = min(FOLDER.glob(f"format1_{name}_*.jsonl")).read_text("utf-8").splitlines()
        header = json.loads(first)
        header["materials"]["wording"] |= dict(wording)
        who, cut = header["participant"], next(n for n, line in enumerate(lines) if '"practice"' in line)
        path = tmp_path / f"sourcedata/sub-{who}/sub-{who}_task-{header['label']}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join([json.dumps(header), *lines[: cut + 1], ""]), "utf-8")
        session = load_protocol(name, [*SHORTER[name], *changes])
        with ExitStack() as locks:
            *_, run = prepare_runs(
                RunRequest(session, who, Rig(triggers=[]), tmp_path, header["mode"], True), locks
            )
        assert read_journal(path).header["materials"]["wording"].items() <= run.look.wording.items()
        return run

    return prepare


def test_go_nogo_keeps_its_signs_practice_and_balance(resume):
    run = resume("gonogo-monetary", "language=de")
    assert isinstance(compose(run.look, Outcome(1, None))[0].drawing, Money)
    assert "luck plays a part" in words_on(run.look, Page("learning", 4, 5))
    phases = []
    while (part := run.scheduler.upcoming()).phase != "rest":
        phases.append(part.phase)
        if part.phase == "practice":
            assert not hasattr(next(run.scheduler.play(part)), "options"), (
                "a press at the shape ends no trial"
            )
        run.scheduler.leave(part)
    assert phases.count("practice") == run.protocol.settings.practice_trials - 1
    assert next(run.scheduler.play(part)).screen.balance_cents == 0


def test_the_casino_keeps_its_machines_and_wording(resume):
    look = resume("casino").look
    assert (
        tuple(part.drawing.colour for part in compose(look, Machines(False, "left"))[1:5])
        == DECOR["left"].machines
    )
    assert "thumbs" not in words_on(look, Page("machines", 2, 5))


def test_a_labs_wording_file_resumes_although_the_built_in_text_has_changed(resume, tmp_path):
    (path := tmp_path / "ours.toml").write_text('shared.too_slow = "Zu langsam"', "utf-8")
    resume("casino", f"wording='{path}'", wording={"shared.too_slow": "Zu langsam"})
    with pytest.raises(BadInput, match="`wording` differs"):
        resume("casino", f"wording='{path}'", wording={"shared.too_slow": "Zu spät"})


def test_the_second_version_of_a_resumed_session_has_the_other_original_shapes_and_resumes_too(resume):
    second = resume("gonogo")
    assert second.events_before is None and second.header["settings"]["match_luminance"] is False
    assert [*second.header["plans"]["trial"]["given"]["shapes"].values()] == second.header["kept"]["shapes"][
        4:
    ]
    assert {*second.header["kept"]["shapes"]} == {*ORIGINAL_SHAPES}
    create_journal(second.path, second.header, sync=False)
    assert resume("gonogo").events_before == 0
