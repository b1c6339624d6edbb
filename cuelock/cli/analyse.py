"""`cuelock analyse`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def analyse(
    data: Annotated[
        Path, Argument(metavar="DATA", help="A data folder, or one Go/No-Go table (CSV or TSV).")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the tables and report.html.")],
) -> None:
    """Measure behaviour, fit the learning models, and write tables and a report."""
    from rich.console import Console
    from rich.progress import Progress

    from cuelock.analysis import behaviour

    with Progress(console=Console(stderr=True)) as bar:
        fitting = bar.add_task("Fitting", total=None)
        results = behaviour.analyse(data, progress=lambda n, of: bar.update(fitting, completed=n, total=of))
        writing = bar.add_task("Writing", total=None)
        report = results.write(out)
        bar.update(writing, completed=1, total=1)

    quality = results.quality
    for note in results.notes:
        print(note)
    print(
        f"Participants: {quality.participant.nunique()} ({len(results.excluded)} more excluded). "
        f"Runs: {len(quality)} ({quality.problems.count()} flagged in the report)."
    )
    print(f"Report: {report}")
