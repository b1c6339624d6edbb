"""Data folders as they really are, and what is written from them."""

import html
import re

import pandas as pd
import pytest

from cuelock.analysis.report import charts
from cuelock.analysis.study import analyse
from cuelock.data.folder import DataFolder
from cuelock.errors import BadInput
from tests.analysis.studies import SHORT_CASINO, SHORT_GONOGO, pressing, save, simulate
from tests.lab import cuelock, read_tsv
from tests.virtual import play


def test_the_command_writes_tables_that_join_to_the_events_and_a_report_that_needs_no_network(tmp_path):
    data = simulate(simulate(tmp_path / "data", "casino", 3, *SHORT_CASINO), "gonogo", 3, *SHORT_GONOGO)
    DataFolder(data).exclude("02", "fell <b>asleep</b>")
    out = data / "derivatives" / "report"
    done = cuelock("analyse", "data", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "Fitting" in done.stderr
    assert "Participants: 2, after excluding 1." in done.stdout

    fits = read_tsv(out / "fits.tsv")
    assert [*fits[0]][:5] == ["participant", "task", "model", "nll", "aic"]
    assert [row["participant"] for row in fits] == ["01"] * 8 + ["03"] * 8
    events = read_tsv(data / "sub-03/beh/sub-03_task-casino_events.tsv")
    values = read_tsv(out / "casino_values.tsv")
    errors = {row["trial"]: row["outcome_error"] for row in values if row["participant"] == "03"}
    bars = [row for row in events if row["trial_type"].startswith("casino/")]
    assert len(bars) > 25
    assert all((float(errors[row["trial"]]) > 0) == ("/win" in row["trial_type"]) for row in bars)

    page = (out / "report.html").read_text(encoding="utf-8")
    links = re.findall(r'(?:src|href)="(?!#|data:)([^"]*)', page)
    assert sorted(links) == sorted(
        path.relative_to(out).as_posix() for path in (*out.glob("*.tsv"), *out.glob("figures/*"))
    )
    assert (
        page.count("<figure>") == len([*out.glob("figures/*.svg")]) == len([*out.glob("figures/*.png")]) == 13
    )
    assert "Monetary Go/No-Go</a>" in page
    assert "asleep" not in page
    assert "Social against monetary" in page and "True against fitted" in page
    assert "<h2>Methods</h2>" in page.rsplit("<section", 1)[1]


def test_odd_runs_are_flagged_and_stop_nothing(tmp_path):
    data, casino = tmp_path / "data", play("casino", *SHORT_CASINO, attended=True)
    gonogo = play("gonogo-monetary", *SHORT_GONOGO, 'label="mine"', attended=True)
    save(data, gonogo, participant="007")
    for who, keys in {"never": (), "onekey": ("f", "space")}.items():
        save(data, play("casino", *SHORT_CASINO, script=pressing(*keys), who=who))
        save(
            data,
            play("gonogo-social", *SHORT_GONOGO, "max_silent_trials=99", script=pressing(*keys), who=who),
        )
    save(data, casino, [], participant="empty", label="unstarted")
    save(data, casino, participant="third", label="bandit", task="/lab/bandit.py")
    faulty = [
        event | {"marker": {"lost": ["serial"]}, "screen": {"late_frames": 1}}.get(event["event"], {})
        for event in gonogo.events
    ]
    save(data, gonogo, faulty, participant="faulty")
    for journal in (casino, gonogo):
        places = [n for n, event in enumerate(journal.events) if event.get("phase") == "trial"]
        for place in places[:14]:
            save(data, journal, journal.events[: place + 1], participant=f"cut{place}")

    results = analyse(data)
    page = html.unescape(results.write(tmp_path / "out").read_text(encoding="utf-8"))
    quality = results.quality.set_index(["participant", "task"])
    assert quality.problems["never", "casino"] == "unfinished, many misses"
    assert quality.problems["never", "gonogosocial"] == "hardly pressed, chance performance"
    assert quality.problems["onekey", "gonogosocial"] == "always pressed, chance performance"
    assert "one key" in quality.problems["onekey", "casino"]
    assert (
        quality.timeouts_after_good["onekey", "casino"] + quality.timeouts_after_bad["onekey", "casino"] == 30
    )
    assert quality.problems["faulty", "mine"].startswith("late frames, lost markers")
    assert quality.problems["empty", "unstarted"] == "unfinished"
    assert quality.trials["007", "mine"] == 24, "practice is left out"
    assert "bandit" not in {*results.fits.task} and "third · bandit" in page
    never = next(
        row for row in read_tsv(tmp_path / "out/gonogo_measures.tsv") if row["participant"] == "never"
    )
    assert (never["ri"], never["ps"], never["ppb"]) == ("n/a", "0.5", "n/a")
    assert not re.search(r"\b(nan|None)\b", re.sub(r'src="[^"]*"', "", page))


@pytest.mark.parametrize("protocol", ["casino", "gonogo-social"])
@pytest.mark.parametrize("screens", [0, 1, 4, 9])
def test_one_participant_with_next_to_no_trials_gets_a_report(tmp_path, protocol, screens):
    journal = play(protocol, "blocks=1" if protocol == "casino" else "trials_per_condition=1")
    places = [n for n, e in enumerate(journal.events) if e["event"] == "screen" and e["phase"] == "trial"]
    save(tmp_path, journal, journal.events[: places[screens]])
    page = analyse(tmp_path).write(tmp_path / "out").read_text(encoding="utf-8")
    assert "planned trials are complete" in page and "Data from 0 participants" in page


def test_frequent_timeouts_after_a_bad_first_outcome_are_flagged(tmp_path):
    def script(step, part):
        points = getattr(step.screen, "points", ())
        return [] if len(points) == 1 and points[0][1] == 0 else None

    save(tmp_path, play("casino", *SHORT_CASINO, script=script))
    (row,) = analyse(tmp_path).quality.to_dict("records")
    assert (
        "frequent timeouts after a bad first outcome" in row["problems"] and row["timeouts_after_good"] == 0
    )


def test_pressing_at_the_shape_is_flagged_even_in_a_short_run(tmp_path):
    def script(step, part):
        return [("space", 0.3)] if step.screen.kind == "cue" else []

    save(tmp_path, play("gonogo-monetary", "trials_per_condition=3", "max_silent_trials=99", script=script))
    assert [*analyse(tmp_path).quality.problems] == ["many early presses"]


def test_an_empty_cell_is_told_from_a_zero():
    (axes,) = charts.panels(1)
    charts.bars(axes, "", pd.DataFrame({"zero": [0.0], "empty": [float("nan")]}), ["zero", "empty"])
    assert [(text.get_position()[0], text.get_text()) for text in axes.texts] == [(1, "no data")]


def test_nobody_is_at_chance_where_there_is_nothing_to_learn(tmp_path):
    even = "machine_probabilities=[0.5, 0.5, 0.5, 0.5]", "better_casino_probability=0.4"
    quality = analyse(simulate(tmp_path, "casino", 3, *SHORT_CASINO, *even, player="random")).quality
    assert quality.chance_p.isna().all() and quality.problems.isna().all()


def test_names_from_a_table_stay_text(tmp_path):
    table = tmp_path / "table.csv"
    rows = [f"{who},../$x^$ <i>,go_to_win,{go},1" for who in ("=1+1", "<script>", "NA", "007") for go in "01"]
    table.write_text("\n".join(["participant,task,condition,go,outcome", *rows]))
    page = analyse(table).write(tmp_path / "out").read_text(encoding="utf-8")
    assert "<script>" not in page and "^$ <i>" not in page
    written = pd.read_csv(tmp_path / "out/hbayesdm_task-xi.txt", sep="\t", keep_default_na=False)
    assert [*written.subjID[::2]] == ["'=1+1", "<script>", "NA", "007"]


def test_a_folder_that_would_give_a_wrong_result_is_refused(tmp_path, without_pictures):
    with pytest.raises(BadInput, match="There is no"):
        analyse(tmp_path / "typo")
    with pytest.raises(BadInput, match="holds no runs"):
        analyse(tmp_path)
    path = save(tmp_path, play("casino", *SHORT_CASINO))
    with pytest.raises(BadInput, match="cannot be written"):
        analyse(tmp_path).write(path)
