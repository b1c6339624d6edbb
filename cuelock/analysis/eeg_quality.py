"""The quality of one run's EEG, straight after aligning: the cap can then be mended for the next person."""

from collections.abc import Callable
from pathlib import Path

from cuelock.analysis.eeg.study import measure_eeg
from cuelock.analysis.journals import read_run
from cuelock.analysis.report import erp_figures, power_figures
from cuelock.analysis.report.eeg_tables import quality_lines
from cuelock.analysis.report.erp_tables import condition_errors
from cuelock.analysis.report.figures import saved, styled
from cuelock.analysis.runs import Run
from cuelock.analysis.settings import load_settings
from cuelock.config.study_files import find_settings
from cuelock.data.files import write_whole
from cuelock.data.folder import DataFolder
from cuelock.data.journal import read_header
from cuelock.data.names import RunName
from cuelock.errors import INPUT_ERRORS


def check_quality(journal: Path, say: Callable[[str], object]) -> tuple[str, Path | None]:
    """Return a verdict and a picture, where there are any. Nothing found here undoes the alignment."""
    try:
        if not (folder := DataFolder.holding(journal)) or journal.suffix.lower() != ".jsonl":
            return _unchecked(say, "Only a recording that is filed with its journal can be checked.")
        header = read_header(journal)
        run = read_run(journal.resolve(), header["task"], RunName.of(journal, header).session)
        if not isinstance(run, Run):
            return _unchecked(say, f"{run.reason}.")
        if not (run.analysis.erp or run.analysis.band_power):
            return _unchecked(say, "This task's analysis declares no ERP and no band power.")
        say("\nEEG quality")
        notes = measure_eeg([run], load_settings(find_settings(folder.root)), folder.eeg_folder)
        if not (measured := run.erp or run.band_power):
            return _unchecked(say, notes[-1] if notes else "No recording is filed.")
        for line in quality_lines(measured, condition_errors(run.erp) if run.erp else {}):
            say(line)
        picture = measured.job.output("quality.png")
        with styled():
            if figure := (erp_figures if run.erp else power_figures).run_figure(measured):
                write_whole(picture, saved(figure)["png"])
    except (*INPUT_ERRORS, OSError) as error:
        return _unchecked(say, str(error))
    if measured.left_out:
        return "The EEG cannot be used as it is: see below.", picture if figure else None
    quality, problems = measured.result.quality, " See the problems below." if [*measured.problems()] else ""
    verdict = (
        f"EEG: {quality['kept']} of {quality['epochs']} epochs kept; bad channels: "
        f"{', '.join(measured.faults) or 'none'}."
    )
    return verdict + problems, picture if figure else None


def _unchecked(say: Callable[[str], object], reason: str) -> tuple[str, None]:
    say(f"Quality    not checked. {reason}")
    return "", None
