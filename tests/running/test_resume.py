import os
from contextlib import ExitStack, suppress
from dataclasses import replace
from random import Random

import pytest

from cuelock.built_in import BUILT_IN_PROTOCOLS
from cuelock.config.protocols import load_protocol
from cuelock.data import journal_writer
from cuelock.data.folder import DataFolder
from cuelock.data.journal import read_journal
from cuelock.data.journal_writer import JournalWriter, create_journal
from cuelock.data.tables import event_rows, trial_rows
from cuelock.errors import BadInput, Quit
from cuelock.running import preparation
from cuelock.running.preparation import RunRequest, prepare_runs
from cuelock.running.replay import replay
from cuelock.running.runner import Runner, RunOptions
from cuelock.running.simulated_responses import connect_player
from hardware.rig import Rig
from hardware.virtual import IdlePort, VirtualStation
from tasks.players import Player
from tasks.random_draws import RandomGenerator
from tasks.scheduler import TRIALS

CUTS = int(os.environ.get("CUELOCK_TEST_CUTS", 200))
SHORT = {
    "casino": ("blocks=2", "trials_per_block=2", "outcomes=deck"),
    "gonogo": ("trials_per_condition=1", "break_every=2"),
    "rest": ("eyes=['open', 'closed', 'closed', 'open']", "timing.eyes_open=15", "timing.eyes_closed=5"),
}


class Careless(Player):
    def answer(self, ask):
        return None if self.chance.random() < 0.15 else super().answer(ask)


def short(name, root, *changes, **options):
    session = load_protocol(name, (*SHORT[name[:6]], "practice_trials=1", *changes))
    return RunRequest(session, "01", Rig(triggers=[]), root, options.pop("mode", "dry-run"), **options)


def run_carelessly(request, rng):
    """Play the booked runs on a virtual station with the real journal, with stray keys and pauses."""
    with ExitStack() as locks, suppress(Quit):
        for run in prepare_runs(request, locks):
            station = VirtualStation(60, [IdlePort("port", 10, 10)])
            play = connect_player(Careless(None, RandomGenerator(rng.random()), {}), station.keyboard)

            def watch(step, part, onset, station=station, play=play):
                if part.phase == "pause":
                    station.keyboard.press("return", onset + 1)
                elif part.phase in TRIALS and rng.random() < 0.1:
                    escape = step.marker and step.marker.startswith(("cue", "doors"))
                    station.keyboard.press("escape" if escape else rng.choice(["space", "c"]), onset + 0.001)
                play(step, part, onset)

            if run.events_before is None:
                create_journal(run.path, run.header, sync=False)
            writer = JournalWriter(run.path)
            try:
                options = RunOptions(attended=rng.random() < 0.5, watcher=watch)
                Runner(station, run.scheduler, writer, options).run(run.events_before or 0)
            finally:
                writer.close()


@pytest.fixture
def hasty(monkeypatch):
    """Leave out the slow preparations, which change no journal."""
    monkeypatch.setattr(journal_writer, "RESERVE_BYTES", 1)
    monkeypatch.setattr(journal_writer.os, "fsync", lambda _: None)
    monkeypatch.setattr(preparation, "preflight_check", lambda *_: {})
    monkeypatch.setattr(preparation, "require_fit", lambda *_: None)


@pytest.mark.parametrize("name", BUILT_IN_PROTOCOLS)
def test_a_run_cut_at_any_byte_resumes_to_its_full_count_and_replays_clean(name, tmp_path, hasty):
    rng, request, statuses = Random(name), short(name, tmp_path), set()
    for cut in range(CUTS):
        # Each resumed run is cut again, so that cuts pile up.
        if cut % 4 == 0:
            for path in DataFolder(tmp_path).journals():
                path.unlink()
            run_carelessly(replace(request, seed=cut), rng)
        paths = DataFolder(tmp_path).journals()
        path = rng.choice(paths)
        if path == paths[0] and len(paths) == 2:
            paths[1].unlink()
        whole, rows_before = path.read_bytes(), trial_rows(read_journal(path))
        kept = whole[: rng.randint(whole.index(b"\n") + 1, len(whole))]
        path.write_bytes(kept)
        rows_kept = trial_rows(read_journal(path))

        run_carelessly(replace(request, resume=True), rng)

        assert path.read_bytes().startswith(kept) and DataFolder(tmp_path).journals() == paths
        journal = read_journal(path)
        rows = trial_rows(journal)
        assert journal.finished and [row["trial"] for row in rows] == [1, 2, 3, 4]
        assert rows[: len(rows_kept)] == rows_kept
        assert replay(journal).scheduler.balance_cents == rows[-1]["balance_cents"]
        for old, new in zip(rows_before, rows, strict=True):
            assert all(old.get(key) == new.get(key) for key in ("condition", "shape", "better_casino"))
        statuses |= {row["status"] for row in rows}
    onsets = [row["onset"] for row in event_rows(journal)]
    assert onsets == sorted(onsets) and {"complete", "interrupted"} <= statuses


@pytest.fixture
def begun(tmp_path, hasty):
    """A casino run that was cut just after its first bar was shown."""
    request = short("casino", tmp_path, seed=1)
    run_carelessly(request, Random(1))
    (path,) = DataFolder(tmp_path).journals()
    whole = path.read_bytes()
    path.write_bytes(whole[: whole.index(b"\n", whole.index(b'"marker":"casino/'))])
    return request, path


def test_money_that_was_shown_counts_and_its_trial_is_not_repeated(begun):
    request, path = begun
    cut = trial_rows(read_journal(path))[-1]
    assert (cut["status"], abs(cut["cents"])) == ("interrupted", 10)
    with ExitStack() as locks:
        (run,) = prepare_runs(replace(request, resume=True), locks)
    assert run.scheduler.balance_cents == cut["balance_cents"]
    assert run.scheduler.upcoming().trial != cut["trial"]


def test_a_begun_run_is_never_started_again(begun):
    with pytest.raises(BadInput, match="Add --resume"), ExitStack() as locks:
        prepare_runs(begun[0], locks)


def test_a_mistake_in_the_id_resumes_nothing(begun):
    with pytest.raises(BadInput, match="no casino run of 02"), ExitStack() as locks:
        prepare_runs(replace(begun[0], participant="02", resume=True), locks)


def test_a_changed_protocol_is_refused_by_its_settings(begun):
    changed = short("casino", begun[0].root, "timing.iti=2", "blocks=3", resume=True)
    with (
        pytest.raises(BadInput, match=r"timing.iti was 1.0, not 2.0; blocks was 2, not 3"),
        ExitStack() as locks,
    ):
        prepare_runs(changed, locks)


def test_a_study_that_has_moved_resumes_unless_its_files_have_changed(tmp_path, hasty):
    def request(folder, **options):
        return short("casino", folder / "data", f"wording={folder / 'own.toml'}", **options)

    (here := tmp_path / "here").mkdir()
    (here / "own.toml").write_text('shared.too_slow = "Zu langsam"')
    run_carelessly(request(here), Random(1))
    there = here.rename(tmp_path / "there")
    with ExitStack() as locks:
        prepare_runs(request(there, resume=True), locks)
    (there / "own.toml").write_text('shared.too_slow = "Trop lent"')
    with pytest.raises(BadInput, match="`wording` differs"), ExitStack() as locks:
        prepare_runs(request(there, resume=True), locks)


def test_runs_that_start_together_get_different_groups_and_no_look_alike_ids(tmp_path, hasty):
    first = short("casino", tmp_path)
    with ExitStack() as locks:
        runs = [prepare_runs(replace(first, participant=who), locks)[0] for who in ("01", "02")]
        assert [run.header["kept"]["better_casino"] for run in runs] == ["left", "right"]
        with pytest.raises(BadInput, match="too similar to 01"):
            prepare_runs(replace(first, participant="1"), locks)
    with ExitStack() as locks:
        (run,) = prepare_runs(replace(first, participant="03"), locks)
    assert run.header["kept"]["better_casino"] == "left", "a run that never started holds no group"


def test_a_second_casino_protocol_needs_a_confirmation_and_keeps_the_group(tmp_path, hasty):
    run_carelessly(short("casino", tmp_path, mode="real", group={"better_casino": "right"}), Random(0))
    second = short("casino-reversed", tmp_path, mode="real")
    with pytest.raises(BadInput, match="--repeat"), ExitStack() as locks:
        prepare_runs(second, locks)
    with ExitStack() as locks:
        (run,) = prepare_runs(replace(second, repeat_confirmed=True), locks)
    assert run.header["plans"]["trial"]["given"]["better_casino"] == "right"
