"""What the launcher lets through, and what it makes of a data folder."""

import json
from contextlib import ExitStack
from pathlib import Path

import pytest
from PIL import Image

from cuelock.checking import outputs
from cuelock.command_result import RESULT_FILE_VARIABLE, read_result
from cuelock.config.protocols import load_protocol
from cuelock.config.rig_file import load_rig
from cuelock.data.folder import REAL, DataFolder
from cuelock.data.journal_writer import create_journal
from cuelock.data.locks import lock_journal
from cuelock.errors import BadInput
from cuelock.launcher import protocol_list
from cuelock.launcher.child_process import ChildProcess
from cuelock.launcher.requests import new_run, resumed_run
from cuelock.launcher.session_reader import RunFinder, SessionReader
from cuelock.launcher.sessions import counts_line, find_sessions
from cuelock.launcher.widgets import items_html
from cuelock.running.preparation import RunRequest, prepare_runs
from cuelock.running.runner import MemoryRecorder, Runner, RunOptions
from cuelock.running.session import write_and_summarise
from hardware.virtual import VirtualStation
from tasks.errors import TaskError
from tests.lab import write_rig

CASINO = ("blocks=1", "trials_per_block=3")
GONOGO = ("trials_per_condition=1", "faces=drawn", "timing.iti=[0.5, 0.6]", "currency=€")
DATA = Path("data")


@pytest.fixture(autouse=True)
def lab_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rig(tmp_path, "triggers = []")


def prepared(protocol, who, changes, **more):
    with ExitStack() as locks:
        return prepare_runs(
            RunRequest(load_protocol(protocol, changes), who, load_rig(None), DATA, REAL, **more), locks
        )


def play(protocol, who, changes, *, events=None, **more):
    """Leave the journal of the protocol's first part, cut after so many events."""
    run, recorder = prepared(protocol, who, changes, **more)[0], MemoryRecorder()
    Runner(
        VirtualStation(60, []), run.scheduler, recorder, RunOptions(False, pause_without_responses=False)
    ).run()
    create_journal(run.path, run.header, recorder[:events], sync=False)
    return run.path


def ask(protocol, who, *, dry_run=False, group=None, session=""):
    return new_run(protocol, who, dry_run, {}, group or {}, session)


@pytest.mark.parametrize(
    ("protocol", "who", "group", "message"),
    [
        ("", "08", None, "Choose a protocol"),
        ("casino", "0 8", None, "letters"),
        ("gonogo-monetary", "7", None, "too similar to 007"),
        ("casino", " sub-007 ", None, "nothing is overwritten"),
        ("casino-reversed", "007", {"better_casino": "right"}, "keeps it"),
        ("gonogo", "08", None, "Choose the faces"),
    ],
)
def test_a_mistake_is_refused_before_anything_starts(protocol, who, group, message):
    play("casino", "007", CASINO)
    with pytest.raises(BadInput, match=message):
        ask(protocol, who, group=group)


def test_only_someone_who_has_been_here_before_needs_a_confirmation():
    play("casino", "01", CASINO)
    again, other_task, new = ask("casino-reversed", "01"), ask("gonogo-monetary", "01"), ask("casino", "02")
    assert "know this task" in again.question and "--repeat" in again.run_arguments()
    assert "same person" in other_task.question and "--repeat" not in other_task.run_arguments()
    assert not new.question and "--repeat" not in new.run_arguments()
    DataFolder(DATA).exclude("01", "fell asleep")
    assert "fell asleep" in ask("gonogo-monetary", "01").question


def test_a_new_id_after_an_unfinished_run_needs_a_confirmation():
    play("casino", "01", CASINO, events=9)
    assert "01 has not finished" in ask("casino", "02").question
    DataFolder(DATA).exclude("01", "went home")
    assert not ask("casino", "02").question


@pytest.mark.parametrize(
    ("protocol", "changes", "line"),
    [
        ("casino", CASINO, "Casino task, 3 trials"),
        ("gonogo", GONOGO[:1], "Monetary Go/No-Go, 4 trials\nSocial Go/No-Go, 4 trials"),
    ],
)
def test_a_protocol_is_described_by_its_tasks_and_trials(protocol, changes, line):
    assert protocol_list.describe(load_protocol(protocol, changes)) == line


def test_the_single_bits_of_the_test_pulses_stand_in_one_row(monkeypatch):
    monkeypatch.setattr(outputs, "BETWEEN_PULSES_S", 0)
    *items, _ = outputs.send([], outputs.codes_to_send(load_protocol("gonogo")))
    assert "<td>1, 2, 4, 8, 16, 32, 64, 128</td>" in items_html(items)
    assert "<td>61, 62, " in items_html(items) and items_html(items).count("<tr>") == 2


def test_the_counts_include_the_empty_levels():
    play("casino", "01", CASINO)
    line = counts_line(folder := DataFolder(DATA), find_sessions(folder))
    assert line == "1 included, 0 excluded.  Better casino: left 1, right 0."


def test_a_dry_run_needs_no_rig_and_no_faces_and_stays_out_of_the_data():
    Path("rig.toml").unlink()
    request = ask("gonogo", "01", dry_run=True)
    assert "--dry-run" in request.run_arguments() and {p.parts[0] for p in request.paths} == {"dry-run"}


def test_the_list_tells_finished_from_stopped():
    play("casino", "01", CASINO)
    play("casino", "02", CASINO, events=1)
    play("gonogo", "03", GONOGO)
    play("gonogo-monetary", "04", GONOGO)
    assert {one.participant: one.state() for one in find_sessions(DataFolder(DATA))} == {
        "01": "Finished",
        "02": "Stopped at 0 of 3",
        "03": "Stopped after run 1 of 2",
        "04": "Finished",
    }


@pytest.mark.parametrize(
    ("protocol", "changes", "events", "left"),
    [
        ("casino-reversed", CASINO, 9, ["casinoreversed"]),
        ("gonogo", GONOGO, None, ["gonogosocial"]),
        ("gonogo", GONOGO, 9, ["gonogomonetary", "gonogosocial"]),
        ("gone.toml", GONOGO, 9, ["gonogosocial"]),
    ],
)
def test_any_unfinished_run_resumes_with_the_settings_it_began_with(protocol, changes, events, left):
    Path("gone.toml").write_text('extends = "gonogo-social"')
    play(protocol, "01", changes, events=events)
    Path("gone.toml").unlink()
    request = resumed_run(*find_sessions(DataFolder(DATA)), dry_run=False)
    runs = prepared(request.protocol, "01", request.changes, resume=True)
    assert [run.header["label"] for run in runs] == left
    assert {run.path for run in runs} <= {*request.paths}


def test_a_visit_resumes_with_each_runs_own_settings_although_its_file_has_changed():
    Path("visit.toml").write_text('runs = [{ extends = "casino", timing.iti = 0.2 }, "gonogo-social"]')
    play("visit.toml", "01", (*CASINO, *GONOGO[:2]), session="pre")
    Path("visit.toml").write_text('runs = ["casino", "gonogo-social"]\ntiming.iti = 3')
    (session,) = find_sessions(DataFolder(DATA))
    request = resumed_run(session, dry_run=False)
    (run,) = prepared(request.protocol, "01", request.changes, resume=True, session=request.session)
    assert "--session=pre" in request.run_arguments() and run.path == request.paths[1]
    assert (run.header["trials"], run.header["settings"]["timing"]["iti"]) == (4, [1, 2])
    assert not session.ends_the_visit
    play(request.protocol, "01", request.changes, resume=True, session="pre")
    assert session.ends_the_visit
    run.path.unlink()
    Path("visit.toml").write_text('runs = ["casino"]')
    with pytest.raises(BadInput, match="with these runs: casino, gonogosocial"):
        resumed_run(session, dry_run=False)


def test_an_older_journal_resumes_with_the_other_run_of_its_protocol():
    header, events = (path := play("gonogo", "01", GONOGO)).read_text("utf-8").split("\n", 1)
    older = {key: value for key, value in json.loads(header).items() if key not in ("runs", "session_number")}
    path.write_text(f"{json.dumps(older)}\n{events}", "utf-8")
    request = resumed_run(*find_sessions(DataFolder(DATA)), dry_run=False)
    (run,) = prepared(request.protocol, "01", request.changes, resume=True)
    assert (run.header["label"], run.header["trials"]) == ("gonogosocial", 4)


def test_a_second_session_is_confirmed_with_what_it_moves_and_needs_no_repeat():
    play("casino", "01", CASINO)
    again, stranger = ask("casino", "01", session="2"), ask("casino", "02", session="2")
    assert "become session 1" in again.question and "--repeat" not in again.run_arguments()
    assert "no earlier session" in stranger.question and "no earlier session" not in again.question
    assert play("casino", "01", CASINO, session="2") == again.paths[0]
    assert sorted(one.title for one in find_sessions(DataFolder(DATA))) == ["01, session 1", "01, session 2"]
    assert not ask("casino", "02").question and ask("casino", "02").session == "1"


def test_a_run_is_followed_only_while_a_task_holds_it():
    path = play("casino", "01", CASINO, events=1)
    assert RunFinder().running() is None
    with lock_journal(path):
        assert RunFinder().running().paths == (path,)


def test_the_reader_moves_on_to_the_second_run():
    paths = ask("gonogo", "01", dry_run=True).paths
    paths = [DATA.joinpath(*path.parts[1:]) for path in paths]
    reader = SessionReader(paths)
    assert reader.add_note("movement") is None
    play("gonogo", "01", GONOGO)
    assert reader.add_note("movement").trial == "4" and not reader.finished
    (second,) = prepared("gonogo", "01", GONOGO, resume=True)
    create_journal(second.path, second.header, sync=False)
    reader.poll()
    assert reader.current == second.path


def test_the_labs_protocols_are_offered_and_its_other_files_are_not():
    Path("mine.toml").write_bytes(b'\xef\xbb\xbfextends = "casino"\r\n')
    Path("flanker.py").write_text("experiment = cuelock.Experiment(Rules, Look)")
    Path("analysis.py").write_text("raise SystemExit")
    assert protocol_list.listed_protocols()[:3] == ["flanker.py", "mine.toml", "casino"]


def test_faces_are_chosen_once_for_both_social_protocols():
    folder = Path("Zoë's faces")
    folder.mkdir()
    with pytest.raises(TaskError, match="no pictures"):
        protocol_list.save_folder("gonogo", folder)
    assert "gonogo" in protocol_list.listed_protocols()
    for name in (f"{n:02}{'FM'[n % 2]}_{look}_O.BMP" for n in range(36) for look in ("HA", "AN")):
        Image.new("RGB", (8, 10), "tan").save(folder / name)
    assert protocol_list.save_folder("gonogo", folder) == "gonogo-with-faces.toml"
    social = [
        name
        for name in protocol_list.listed_protocols()
        if name.startswith("gonogo") and "monetary" not in name
    ]
    assert social == ["gonogo-social-with-faces.toml", "gonogo-with-faces.toml"]
    for name in social:
        assert Path(load_protocol(name).protocols[-1].settings.faces) == folder.absolute()
        assert ask(name, "01").protocol == name


def test_a_refusal_to_start_reaches_the_operator():
    child = ChildProcess(["run", "--participant=01", "--", "kasino"])
    child.process.wait()
    assert "Did you mean casino?" in child.failure()
    child.discard()


def test_a_labs_file_with_a_similar_name_hides_no_protocol():
    Path("casino-with-faces.toml").write_text('extends = "casino"')
    assert {"casino", "casino-with-faces.toml"} <= {*protocol_list.listed_protocols()}


def test_a_crash_reaches_the_operator_whatever_is_printed_after_it():
    Path("broken.py").write_text("import atexit, sys\natexit.register(print, 'bye', file=sys.stderr)\n1 / 0")
    child = ChildProcess(["codes", "broken.py"])
    child.process.wait()
    assert child.failure() == "ZeroDivisionError: division by zero"
    child.discard()


def test_a_table_that_cannot_be_written_is_reported_as_data(monkeypatch):
    monkeypatch.setenv(RESULT_FILE_VARIABLE, "result")
    path = play("casino", "01", CASINO)
    write_and_summarise(path, DATA)
    assert read_result(Path("result")) == {}
    (table := DATA / "sub-01/beh/sub-01_task-casino_beh.tsv").unlink()
    table.mkdir()
    write_and_summarise(path, DATA)
    assert table.name in read_result(Path("result"))["warning"]


def test_the_task_describes_its_counterbalancing_column_however_it_is_retyped():
    play("casino", "01", CASINO)
    (DATA / "participants.tsv").write_text("participant_id\tBetter Casino\nsub-01\tleft\n")
    assert DataFolder(DATA).register_all()
    assert (DATA / "participants.tsv").read_text() == "participant_id\tbetter_casino\nsub-01\tleft\n"
    assert "Counterbalanced: the side of the better casino" in (DATA / "participants.json").read_text()
