"""`cuelock analyse`"""

import atexit
import gc
import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cuelock.cli.options import pairs


def analyse(
    data: Annotated[
        Path, Argument(metavar="DATA", help="A study or data folder, or one table of trials (CSV or TSV).")
    ] = Path("data"),
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The folder for the results; DATA/derivatives/report by default."),
    ] = None,
    settings: Annotated[
        Path | None, Option(metavar="FILE", help="The analysis settings; analysis.toml by default.")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=NAME", help="Say which column of a table is which: participant=ID."),
    ] = None,
    no_eeg: Annotated[bool, Option("--no-eeg", help="Skip the aligned recordings.")] = False,
    bayes: Annotated[bool, Option("--bayes", help="Also fit the models by hierarchical Bayes.")] = False,
) -> None:
    """Measure behaviour and EEG, fit the learning models, and write tables and a report."""
    # The work is shared out among processes. Threads inside each would only compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The libraries and tables are millions of small objects, which the garbage collector would search again
    # and again, and once more at the end.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    from rich.console import Console
    from rich.progress import Progress

    from cuelock.analysis import study
    from cuelock.config.study_files import SETTINGS_NAME, find_data, find_settings
    from cuelock.data.folder import DataFolder
    from cuelock.data.names import in_session
    from cuelock.errors import BadInput

    data = find_data(data)
    settings = settings or find_settings(data)
    if out is None and data.is_file():
        raise BadInput(f"{data} is a single table.", "Name a folder for its results with --out.")
    with Progress(console=Console(stderr=True)) as bar:
        fitting = bar.add_task("Fitting", total=None)
        eeg = bar.add_task("EEG", visible=False)
        sampling = bar.add_task("Bayesian fits", visible=False)
        results = study.analyse(
            data,
            parallel=True,
            settings=settings,
            columns=pairs(column, "--column"),
            progress=lambda n, of: bar.update(fitting, completed=n, total=of),
            eeg=not no_eeg,
            eeg_folder=out and out / "eeg",
            eeg_progress=lambda n, of: bar.update(eeg, completed=n, total=of, visible=True),
            bayes=bayes,
            bayes_progress=lambda n, of: bar.update(sampling, completed=n, total=of, visible=True),
        )
        writing = bar.add_task("Writing", total=None)
        report = results.write(out or DataFolder(data).report_folder)
        bar.update(writing, completed=1, total=1)

    quality = results.quality
    for note in results.notes:
        print(note)
    for row in results.left_out.fillna("").to_dict("records"):
        run = in_session(f"{row['participant']} {row['task']}".strip(), row.get("session"))
        print(f"Left out of the group's results: {run}: {row['reason']}.")
    excluded = f", after excluding {len(results.excluded)}" if results.excluded else ""
    print(
        f"Participants: {quality.participant.nunique()}{excluded}. "
        f"Runs: {len(quality)} ({quality.problems.count()} flagged in the report)."
    )
    print(f"Settings: {settings or f'the defaults, since there is no {SETTINGS_NAME}'}")
    print(f"Report: {report}")
