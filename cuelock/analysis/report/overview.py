"""The top of the report: whose data are usable, and which effects were found."""

from collections.abc import Iterator, Mapping, Sequence

from cuelock.analysis.report.tables import Tables, of_session
from cuelock.analysis.runs import Group, Run
from cuelock.data.names import in_session
from cuelock.data.tables import Row

# By the sign of this study's effect times the expected one, for an effect that is expected.
VERDICTS = {1: "Found", 0: "Not found", -1: "Opposite"}
# With fewer participants, an effect that is not found says nothing.
FEWEST_TO_JUDGE = 5


def usable_data(runs: Sequence[Run], tables: Tables, titles: Mapping[str, str]) -> Iterator[Row]:
    """Yield a row for each task and session. A run that could not be read counts as left out."""
    left_out = tables["left_out"].to_dict("records") if "left_out" in tables else []
    for task, session in dict.fromkeys((run.task, run.session) for run in runs):
        own = [run for run in runs if (run.task, run.session) == (task, session)]
        usable = [run for run in own if not run.left_out]
        with_eeg = [
            run for run in usable if any(eeg and not eeg.left_out for eeg in (run.erp, run.band_power))
        ]
        lost = [row for row in left_out if row["task"] == task and (not session or row["session"] == session)]
        recorded = any(run.erp or run.band_power for run in own)
        yield {
            "title": in_session(titles[task], session),
            "usable": len(usable),
            "left_out": [row["participant"] for row in lost],
            "flagged": [run.participant for run in usable if run.tables["quality"][0]["problems"]],
            "eeg": len(with_eeg) if recorded else None,
            "without_eeg": [run.participant for run in usable if recorded and run not in with_eeg],
        }


def main_results(groups: Sequence[Group], tables: Tables, titles: Mapping[str, str]) -> Iterator[Row]:
    """Yield each group's title and findings."""
    for group in groups if "findings" in tables else ():
        rows = of_session(tables, group.session)["findings"]
        if own := [
            row | _verdict(row, len(group.runs)) for row in rows[rows.task == group.task].to_dict("records")
        ]:
            yield {"title": in_session(titles[group.task], group.session), "rows": own}


def _verdict(row: Row, participants: int) -> Row:
    sign, expected = row["sign"], row["expected_sign"]
    if not sign and participants < FEWEST_TO_JUDGE:
        return {"verdict": "Too few participants", "style": "hint"}
    words = VERDICTS[sign * expected] if expected else VERDICTS[abs(sign)]
    if sign == expected:
        return {"verdict": f"✓ {words}", "style": "agrees"}
    return {"verdict": f"✗ {words}", "style": "flag"}
