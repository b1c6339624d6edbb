"""Saving a timing test's result: the delay in the rig file, and the plot and the text beside its journal."""

from pathlib import Path

from cuelock.config.rig_writer import write_rig
from cuelock.data.files import write_whole
from cuelock.errors import BadInput
from cuelock.timing_test.measuring import Measurement
from cuelock.timing_test.plot import plot_png
from hardware.rig import Rig


def save_results(found: Measurement, rig: Rig, rig_path: Path) -> tuple[list[str], Path]:
    """Return the lines to print, and the plot's path."""
    journal = found.aligned.log.path
    plot = journal.with_suffix(".png")
    try:
        lines = [*found.lines(), _save_delay(found, rig, rig_path), f"Plot       {plot}"]
        lines.append("Verdict    {}: {}".format(*found.verdict()))
        write_whole(plot, plot_png(found))
        write_whole(journal.with_suffix(".txt"), "\n".join([*lines, ""]))
    except OSError as error:
        raise BadInput(
            f"The result cannot be saved in {rig_path} and {journal.parent}: {error.strerror}.",
            "Close any file that is open there, and try again.",
        ) from None
    return lines, plot


def _save_delay(found: Measurement, rig: Rig, rig_path: Path) -> str:
    if found.onset_faults():
        return "Not saved  the delay cannot be trusted, so the rig file is unchanged"
    tested = rig.model_copy(update={"timing_test": found.result()})
    if not tested.current_timing_test:
        return "Not saved  the rig's screen or trigger output has changed since this test"
    write_rig(rig_path, tested)
    return f"Saved      in {rig_path}. For runs from now on, `align` adds the delay to each screen's onset"
