"""Protocols that list the runs of a visit."""

from collections import Counter
from pathlib import Path

import pytest

from cuelock.config.protocols import load_protocol
from cuelock.data.folder import DataFolder
from cuelock.data.journal import read_header
from tests.lab import read_tsv

AROUND = """
runs = ["casino", "task_order", { extends = "casino", label = "again", blocks = 2, currency = "£" }]
blocks = 1
trials_per_block = 2
trials_per_condition = 1
currency = "€"
timing.cue = 0.5

[orders.task_order]
reversed_first = ["casino-reversed", "gonogo"]
gonogo_first = ["gonogo", "casino-reversed"]

[gonogosocial]
trials_per_condition = 2
"""


def test_counterbalanced_tasks_lie_between_the_fixed_ones_and_each_order_is_used_equally(command):
    Path("visit.toml").write_text(AROUND, "utf-8")
    assert command("simulate", "visit.toml", "-n4", "--data=data")[0] == 0
    orders = Counter(tuple(read_header(path)["runs"]) for path in DataFolder(Path("data")).journals())
    versions = ("gonogomonetary", "gonogosocial")
    middles = [
        order
        for both in (versions, versions[::-1])
        for order in (("casinoreversed", *both), (*both, "casinoreversed"))
    ]
    assert orders == {("casino", *middle, "again"): 5 for middle in middles}
    assert [*read_tsv(Path("data/participants.tsv"))[0]][1:3] == ["task_order", "gonogo_order"]


def test_a_setting_goes_to_each_task_that_has_it_and_a_runs_own_comes_before_it(command):
    Path("visit.toml").write_text(AROUND, "utf-8")
    protocols = load_protocol("visit.toml", ["trials_per_block=3", "casino.timing.iti=0.3"]).protocols
    casino, other, monetary, social, again = (protocol.settings for protocol in protocols)
    assert [(one.blocks, one.trials_per_block, one.timing.iti) for one in (casino, other, again)] == [
        (1, 3, 0.3),
        (1, 3, 1),
        (2, 3, 1),
    ]
    assert [(one.trials_per_condition, one.timing.cue) for one in (monetary, social)] == [(1, 0.5), (2, 0.5)]
    assert "".join(protocol.settings.currency for protocol in protocols) == "€€€€£"
    assert load_protocol("visit.toml", ["blocks=5"]).protocols[-1].settings.blocks == 5


def test_a_labs_task_keeps_its_own_setting_named_runs(command):
    Path("own.py").write_text(
        "import cuelock\nfrom experiments.casino import experiment as base\n"
        "class Settings(base.rules.settings_type):\n    runs: int = 1\n"
        "class Rules(base.rules):\n    settings_type = Settings\n"
        "experiment = cuelock.Experiment(Rules, base.look)\nPROTOCOL = 'casino'\n"
    )
    assert load_protocol("own.py", ["runs=3"]).protocols[0].settings.runs == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('runs = ["casino", "gonogo", "casino"]', 'label = "casino2"'),
        ('runs = ["casino", { extends = "casino", label = "Casino" }]', "two runs have the label casino"),
        ('runs = ["casino", "gonogo"]\ntrials_per_conditon = 2', "Did you mean trials_per_condition?"),
        ('runs = ["casino", "gonogo"]\ntiming.cuee = 2', "Did you mean timing.cue?"),
        ('runs = ["casino", "gonogo"]\nxyz = 2', "no setting xyz"),
        ('runs = [{ extends = "casino", faces = "drawn" }, "gonogo"]', "no setting faces"),
        ('runs = ["casino", "gonogo"]\n[casino]\nfaces = "drawn"', "no setting faces"),
        ('runs = ["casino", "gonogoo"]', "Did you mean gonogo?"),
        ('runs = ["casino", { label = "x" }]', "names no protocol"),
        ('runs = "casino"', "not a list of protocols"),
        ("runs = []", "not a list of protocols"),
        ('runs = ["casino", "visit.toml"]', "forms a loop"),
        ('extends = "casino"\nruns = ["gonogo"]', "also extends a single task"),
        ('extends = "gonogo"\nruns = ["casino"]', "[orders.gonogo_order] is not in `runs`"),
        ('[orders.x]\na = ["casino", "gonogo"]\nb = ["casino-reversed", "gonogo"]', "the same protocols"),
    ],
)
def test_a_faulty_visit_is_refused_with_its_remedy(command, text, message):
    Path("visit.toml").write_text(text)
    status, output = command("codes", "visit.toml")
    assert status == 2 and message in output and "visit.toml" in output
