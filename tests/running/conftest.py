from contextlib import contextmanager

import pytest

from benchmarks import labbench
from cuelock.data.journal import read_journal
from cuelock.running.replay import replay
from tests import lab
from tests.typist import Typist


class Lab:
    """One participant's real run under the bench, in a folder with spaces and accents."""

    def __init__(self, folder, protocol, rig, settings):
        self.folder, label = folder / "mein Labor é", protocol.replace("-", "")
        self.folder.mkdir()
        self.set_rig(rig)
        self.command = ["run", protocol, "--participant", "01", *lab.quick(protocol, **settings)]
        self.path = self.folder / f"data/sourcedata/sub-01/sub-01_task-{label}.jsonl"
        self._tables = self.folder / f"data/sub-01/beh/sub-01_task-{label}"

    def set_rig(self, text):
        lab.write_rig(self.folder, *text.split("[display]"))

    @contextmanager
    def with_typist(self, *more, options=()):
        with lab.start_bench(*self.command, *more, cwd=self.folder, options=options) as process:
            yield Typist(process, self.path)
        self.summary = lab.bench_summary(self.folder)

    def run(self, *more, options=()):
        self.summary = lab.bench(*self.command, *more, cwd=self.folder, options=options)
        return self.summary

    def events(self, kind):
        journal = read_journal(self.path)
        replay(journal)
        return [event for event in journal.events if event["event"] == kind]

    def table(self, name="beh"):
        return lab.read_tsv(self._tables.with_name(f"{self._tables.name}_{name}.tsv"))

    def pulses(self):
        return labbench.read_log(self.folder / "bench/log.tsv")[1]

    def levels(self):
        rows = [line.split("\t") for line in (self.folder / "bench/log.tsv").read_text().splitlines()]
        return [int(row[2]) for row in rows if row[0] == "port"]


@pytest.fixture
def make_lab(tmp_path):
    return lambda protocol, rig=lab.PARALLEL, **settings: Lab(tmp_path, protocol, rig, settings)
