"""What a command tells the launcher that started it: named texts, in a file of JSON lines."""

import json
import os
from contextlib import suppress
from pathlib import Path

RESULT_FILE_VARIABLE = "CUELOCK_RESULT_FILE"
# The exit status of a command that reached its end. A library can end the process earlier, with status 0.
FINISHED_WITH = "finished_with"


def add_result(**fields: str) -> None:
    """The launcher shows `cause`, `remedy`, `warning` and `verdict`. Without a launcher, do nothing."""
    if path := os.environ.get(RESULT_FILE_VARIABLE):
        # A full disk must not hide the error that is being reported.
        with suppress(OSError), Path(path).open("a", encoding="utf-8") as file:
            file.write(json.dumps(fields) + "\n")


def read_result(path: Path) -> dict[str, str]:
    """Return the fields so far. The texts of a field that was added twice are joined."""
    fields: dict[str, str] = {}
    for line in path.read_text("utf-8").split("\n")[:-1] if path.exists() else ():
        for name, text in json.loads(line).items():
            fields[name] = f"{fields.get(name, '')} {text}".strip()
    return fields
