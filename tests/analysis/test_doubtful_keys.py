"""A trial whose response may be the operator's is in no measure and no likelihood."""

from cuelock.analysis.study import analyse
from hardware.reports import Fault
from hardware.virtual import VirtualStation
from tests.analysis.studies import save
from tests.virtual import play


def test_whatever_was_pressed_in_it_changes_no_result(tmp_path):
    results = []
    for pressed in (True, False):
        station = VirtualStation()

        def script(step, part, pressed=pressed, station=station):
            if step.screen.kind != "target":
                return []
            if part.trial == 12:
                station.reports.append(Fault("focus", "Typed elsewhere."))
            return (
                [("space", 0.3 + part.trial / 100)]
                if (pressed if part.trial == 12 else part.trial % 2)
                else []
            )

        journal = play("gonogo-monetary", "trials_per_condition=3", script=script, station=station)
        save(tmp_path / str(pressed), journal)
        (run,) = analyse(tmp_path / str(pressed)).runs
        assert [row["status"] for row in run.all_rows][-2:] == ["complete", "focus_lost"]
        results.append((run.measures, [fit["nll"] for fit in run.tables["fits"]]))
    assert results[0] == results[1] and len(results[0][1]) == 3
