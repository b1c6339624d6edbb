import pytest
from pytest import approx

from cuelock.data.progress import Progress
from cuelock.data.tables import event_rows, trial_rows
from cuelock.running.replay import replay
from hardware.reports import Fault, KeyPress
from hardware.virtual import IdlePort, VirtualStation
from tasks.steps import Ask
from tests.virtual import of_kind, play, timeline

ANSWERS = {"when": "j", "reward": "f", "luck": "j"}
FEW = "trials_per_condition=2"


@pytest.mark.parametrize("hz", [59.94, 60, 75, 120, 144])
def test_durations_are_whole_frames_and_feedback_is_nearest_to_press_plus_delay(hz):
    journal = play("casino", "blocks=1", "timing.iti=[0.3, 0.9]", station=VirtualStation(hz))
    steps = [step for trial in range(1, 39) for step in timeline(journal, trial) if "options" not in step]
    for step in steps:
        if "since" in step:
            assert step["t"] + step["lasted"] == approx(step["since"] + step["seconds"], abs=0.5 / hz + 1e-5)
        else:
            assert step["lasted"] * hz == approx(round(step["seconds"] * hz), abs=1e-3)
    assert sum("since" in step for step in steps) == 4 * 38
    assert not any(row["late_frames"] for row in trial_rows(journal))


def test_a_dropped_frame_is_counted_and_shortens_nothing():
    class Slow(VirtualStation):
        def draw(self, screen, *, flash):
            if screen.kind == "outcome":
                self.wait_briefly(self.now() + 1.04)

    journal = play("gonogo-monetary", FEW, station=Slow(), script=lambda *_: [])
    blank, outcome = timeline(journal)[3:5]
    assert (blank["lasted"], outcome["lasted"]) == approx((1.05, 2), abs=1e-5)
    assert {row["late_frames"] for row in trial_rows(journal)} == {3}
    assert Progress.of(journal).late_frames == 24


def test_a_press_in_the_last_frame_beats_the_time_out():
    def script(step, part):
        return [("f", 2.9995)] if step.marker == "doors" else None

    (row,) = trial_rows(play("casino", "blocks=1", "trials_per_block=1", script=script))
    assert (row["status"], row["door_rt"]) == ("complete", approx(2.9995))


def escaping(kind, seconds, then):
    def script(step, part):
        if part.phase == "pause":
            return [("space", 1), (then, 5)]
        if part.trial == 2 and step.screen.kind == kind:
            return [("escape", at) for at in seconds]
        return None

    return script


@pytest.mark.parametrize(("kind", "at"), [("cue", 0.1), ("outcome", 2.98)])
def test_escape_pauses_after_the_running_trial_and_enter_goes_on_with_a_fixation(kind, at):
    journal = play("gonogo-monetary", FEW, "timing.iti=1", script=escaping(kind, [at], "return"))
    screens = of_kind(journal, "screen")
    n = [screen["phase"] for screen in screens].index("pause")
    assert [(s["phase"], s.get("trial")) for s in screens[n - 1 : n + 3]] == [
        ("trial", 2), ("pause", None), ("settle", None), ("trial", 3),
    ]  # fmt: skip
    assert [screens[k + 1]["t"] - screens[k]["t"] for k in (n - 1, n, n + 1)] == approx([1, 5, 2], abs=0.02)
    assert journal.finished and len(trial_rows(journal)) == 8
    assert replay(journal).scheduler.upcoming() is None


@pytest.mark.parametrize(("seconds", "last"), [([0.1], "complete"), ([0.1, 0.3], "interrupted")])
def test_a_second_escape_quits_at_once(seconds, last):
    journal = play("gonogo-monetary", FEW, script=escaping("cue", seconds, "escape"))
    assert [row["status"] for row in trial_rows(journal)] == ["complete", last]
    assert journal.events[-1]["reason"] == "the operator pressed Escape"
    assert replay(journal).scheduler.upcoming().trial == 3


@pytest.mark.parametrize("kind", ["page", "question", "rest"])
def test_escape_on_a_screen_that_waits_pauses_at_once(kind):
    escapes = [[("escape", 1)]]

    def script(step, part):
        if part.phase == "pause":
            return [("space", 1), ("f", 2), ("return", 3)]
        return escapes.pop() if escapes and step.screen.kind == kind else None

    journal = play("gonogo-monetary", FEW, "break_every=4", script=script, attended=True)
    screens = of_kind(journal, "screen")
    n = [screen["screen"] for screen in screens].index("paused")
    assert screens[n - 1]["screen"] == screens[n + 1]["screen"] == kind
    assert screens[n]["t"] - screens[n - 1]["t"] == approx(1, abs=0.04)
    assert journal.finished and replay(journal).scheduler.upcoming() is None


def test_pressing_at_the_shape_is_pointed_out_to_the_operator():
    def script(step, part):
        return [("space", 0.3), ("space", 0.6)] * (step.screen.kind == "cue")

    progress = Progress.of(play("gonogo-monetary", FEW, script=script))
    assert "early press 8" in progress.line()
    assert "Warning: 8 trials had the flag early_press" in "".join(progress.summary())


def test_a_key_just_after_a_quit_is_no_response_in_the_replay_either():
    def script(step, part):
        return [("escape", 0.001), ("escape", 0.002), ("f", 0.005)] if step.marker == "doors" else []

    journal = play("casino", script=script, station=VirtualStation(60, [IdlePort("port", 10, 10)]))
    assert replay(journal).scheduler.upcoming().trial == 2


def test_a_trial_without_a_keyboard_does_not_pass_for_holding_back():
    station = VirtualStation()

    def script(step, part):
        if (part.trial, step.screen.kind) in ((2, "target"), (3, "fixation")) and step.stray != "early_press":
            station.reports.append(Fault("keyboard", "Unplugged."))

    rows = trial_rows(play("gonogo-monetary", FEW, script=script, station=station))
    assert [row["status"] for row in rows[:4]] == ["complete", "keyboard_lost", "complete", "complete"]


class BusyStation(VirtualStation):
    """The system wakes it 6 ms late from every fifth flip."""

    flips = 0

    def _swap(self, on_refresh):
        super()._swap(lambda: None)
        self.flips += 1
        woken_at = self.now() + (0.006 if self.flips % 5 == 0 else 0)
        while self.now() < woken_at:
            self.wait_briefly(woken_at)
        on_refresh()


@pytest.mark.parametrize("rt", [0.003, 0.4])
def test_a_late_wake_up_is_journalled_and_moves_neither_onsets_nor_reaction_times(rt):
    station = BusyStation(60, [IdlePort("port", 10, 10)])

    def script(step, part):
        if step.screen.kind == "cue":
            # Planned ahead, since the key goes down before the program knows that the circle is up.
            station.keyboard.press("space", station.frames.nearest(station.now() + 1.5) + rt)
        return []

    journal = play("gonogo-monetary", FEW, "timing.wait=0.5", script=script, station=station)
    screens = of_kind(journal, "screen")
    late = {screen["t"] for screen in screens if screen.get("woke_late") == pytest.approx(0.006, abs=2e-6)}
    assert len(late) == len(screens) // 5 and any(s["t"] in late for s in screens if s["screen"] == "target")
    assert [s["t"] * 60 for s in screens] == pytest.approx([round(s["t"] * 60) for s in screens], abs=1e-3)
    assert [row["rt"] for row in trial_rows(journal)] == pytest.approx([rt] * 8, abs=1e-5)
    marked = {(screen["t"], screen.get("code")) for screen in screens if screen["t"] in late}
    delays = [
        marker["delay"] for marker in of_kind(journal, "marker") if (marker["t"], marker["code"]) in marked
    ]
    assert delays and delays == pytest.approx([0.006] * len(delays), abs=2e-6)
    assert replay(journal).scheduler.upcoming() is None


def test_a_key_typed_for_another_program_pauses_after_the_trial_and_is_not_analysed():
    station, pauses = VirtualStation(), []

    def script(step, part):
        station.typed_elsewhere = lambda _: part.phase == "trial" and part.trial == 2
        if part.phase == "pause":
            pauses.append(step.screen.problem)
            return [("return", 1)]
        return [("space", 0.3)] if step.screen.kind == "target" else None

    journal = play("gonogo-monetary", FEW, "practice_trials=0", script=script, station=station, attended=True)
    assert [row["status"] for row in trial_rows(journal)] == ["complete", "focus_lost", *["complete"] * 6]
    assert len(pauses) == 1 and "another program" in pauses[0]
    ends = [(event["phase"], event.get("trial")) for event in of_kind(journal, "end")]
    assert ends[ends.index(("trial", 2)) + 1] == ("pause", None)


def test_the_operators_keyboard_has_only_enter_and_escape_and_the_choices_that_a_screen_gives_it():
    station, choices = VirtualStation(), iter(["space", "return"])
    # Scripted keys have no keyboard's number, so here they are the operator's.
    station._response_keyboards = {7}

    def script(step, part):
        if step.screen.kind == "operator_chooses":
            return [(next(choices), 1)]
        if part.phase == "practice_failed":
            return [("return", 1)]
        if isinstance(step, Ask) and part.phase not in ("practice", "trial"):
            key = ANSWERS[step.screen.name] if step.screen.kind == "question" else "space"
            station.keyboard.planned.append(KeyPress(key, 0, station.now() + 1, keyboard=7))
        return [("space", 0.3)] if step.screen.kind == "target" else []

    journal = play("gonogo-monetary", FEW, "practice_rounds=1", script=script, station=station, attended=True)
    assert len(of_kind(journal, "end", phase="instructions")) == 2
    assert [row["go"] for row in trial_rows(journal)] == [0] * 8


def test_a_long_silence_stops_the_run():
    journal = play("gonogo-monetary", script=lambda *_: [])
    assert len(trial_rows(journal)) == 20 and "No key was pressed" in journal.events[-1]["reason"]


def test_instructions_page_both_ways_and_a_wrong_answer_is_asked_again():
    turns, answers = iter(["space", "left"] + ["space"] * 9), iter("fjjf")

    def script(step, part):
        keys = {"page": turns, "question": answers}.get(step.screen.kind)
        return keys and [(next(keys), 1)]

    journal = play("casino", "blocks=1", script=script, attended=True)
    assert [page["shows"]["number"] for page in of_kind(journal, "screen", screen="page")] == [
        1,
        2,
        1,
        2,
        3,
        4,
        5,
    ]
    asked = [question["shows"]["name"] for question in of_kind(journal, "screen", screen="question")]
    assert asked == ["colour", "colour", "points", "bar"]
    assert "1 wrong answer" in "".join(Progress.of(journal).summary())


@pytest.mark.parametrize("name", ["casino", "gonogo-monetary"])
def test_practice_pays_nothing_stays_apart_and_changes_no_draw(name):
    journal = play(name, attended=True)
    practice, rows = trial_rows(journal, "practice"), trial_rows(journal)
    assert len(practice) == journal.header["settings"]["practice_trials"]
    assert {row["cents"] for row in practice} == {0} and len(rows) == journal.header["trials"]
    assert not {row.get("shape") for row in practice} & {row.get("shape", "") for row in rows}
    codes = {True: set(), False: set()}
    for row in event_rows(journal):
        codes[row["phase"] == "practice"] |= {row["value"]} - {None}
    assert max(codes[False]) < 128 < min(codes[True])
    assert journal.header["plans"]["trial"] == play(name, "practice_trials=0").header["plans"]["trial"]
