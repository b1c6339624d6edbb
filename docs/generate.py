"""Write the manual's tables from the code: python -m docs.generate"""

import re
from collections.abc import Iterable
from pathlib import Path

from cuelock.config.protocols import load_protocol
from tasks.markers import PRACTICE_OFFSET, marker_table

DOCS = Path(__file__).resolve().parent
SECTION = re.compile(r"(<!-- (file|markers|columns) (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(heading: list[str], rows: Iterable[Iterable[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (heading, ["---"] * len(heading), *rows))


def section(kind: str, name: str) -> str:
    if kind == "file":
        language = {"toml": "toml", "py": "python"}[name.rpartition(".")[2]]
        return f"```{language}\n{(DOCS.parent / name).read_text('utf-8')}```\n"
    tasks = [protocol.rules() for protocol in load_protocol(name).protocols]
    if kind == "columns":
        return table(
            ["Column", "Meaning", "Values"],
            (
                (f"`{key}`", column.description, column.units or ", ".join(column.levels or ()))
                for key, column in tasks[0].columns.items()
            ),
        )
    markers = [marker_table(task) for task in tasks]
    return table(
        [*(f"Code, {task.settings.label}" for task in tasks), "Name", "Meaning"],
        (
            (*(one[key].code for one in markers), f"`{key}`", marker.meaning)
            for key, marker in markers[0].items()
            if marker.code < PRACTICE_OFFSET
        ),
    )


def generated(page: Path) -> str:
    return SECTION.sub(
        lambda found: found[1] + section(found[2], found[3]) + found[4], page.read_text("utf-8")
    )


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(generated(page), "utf-8", newline="\n")
