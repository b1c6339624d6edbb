"""Small data folders, made and analysed through the command line in the working folder."""

import html
import json
import re
from pathlib import Path

import cuelock
from tests.lab import read_tsv

SHORT = {
    "casino": ["--set=blocks=1", "--set=trials_per_block=30"],
    "gonogo": ["--set=trials_per_condition=8"],
}
RESULTS = Path("data/derivatives/report")


def simulate(command, protocol="gonogo-monetary", count=3, *more, data="data"):
    arguments = ["-n", count, "--seed", 1, "--data", data, *SHORT[protocol[:6]], *more]
    assert command("simulate", protocol, *arguments)[0] == 0


def journal(who, label="gonogomonetary", data="data"):
    return Path(data, f"sourcedata/sub-{who}/sub-{who}_task-{label}.jsonl")


def change_header(path, **values):
    header, rest = path.read_text("utf-8").split("\n", 1)
    path.write_text(json.dumps(json.loads(header) | values) + "\n" + rest, "utf-8")


def cut(path, trial):
    """End a journal just before this trial."""
    text = path.read_text("utf-8")
    path.write_text(
        text[: text.rindex("\n", 0, text.index(f'"phase":"trial","trial":{trial},')) + 1], "utf-8"
    )


def analysed():
    return sorted({*cuelock.analyse("data").fits.participant})


def report(command, *more):
    """Run `analyse`, and return the report's text."""
    status, output = command("analyse", "data", *more)
    assert status == 0, output
    return html.unescape(re.sub(r"<[^>]*>", "", (RESULTS / "report.html").read_text("utf-8")))


def result(name):
    return read_tsv(RESULTS / f"{name}.tsv")


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
