"""The trial and event tables, made from a journal's events alone."""

from datetime import datetime
from typing import Any

from cuelock.data.journal import Event, Journal

Row = dict[str, Any]

INTERRUPTED, KEYBOARD_LOST, FOCUS_LOST = "interrupted", "keyboard_lost", "focus_lost"
FOCUS = "focus"
KEY_FAULTS = {"keyboard": KEYBOARD_LOST, FOCUS: FOCUS_LOST}
"""The status of a trial with a fault of this device. Its responses may not be the participant's own."""
FIRST_COLUMNS = ("trial", "block", "status")
LAST_COLUMNS = ("cents", "balance_cents", "late_frames")
FAST_RESPONSE = "fast_response"
# Seeing a screen and moving a finger take longer than this, so a faster response began before the screen.
FASTEST_RT_S = 0.1
EVENT_COLUMNS = ("onset", "duration", "trial", "trial_type", "value", "response_time", "phase", "source")
MORE_EVENT_COLUMNS = ("stretch", "marker_delay", "marker_lost")
ALL_EVENT_COLUMNS = EVENT_COLUMNS + MORE_EVENT_COLUMNS


def trial_columns(journal: Journal) -> list[str]:
    own = [name for name in journal.header["columns"] if name not in FIRST_COLUMNS + LAST_COLUMNS]
    # An older journal gives the very table that it gave then.
    added = [FAST_RESPONSE] if journal.header.get("flags_fast_responses") else []
    return [*dict.fromkeys([*FIRST_COLUMNS, *own, *LAST_COLUMNS, *added])]


def is_fast_response(event: Event) -> bool:
    return bool(event.get("rt", FASTEST_RT_S) < FASTEST_RT_S)


def trial_rows(journal: Journal, phase: str = "trial") -> list[Row]:
    """Return a row for each trial that was begun: the real ones, or those of the "practice"."""
    blank = {name: column["default"] for name, column in journal.header["columns"].items()}
    blank |= {"status": INTERRUPTED, "cents": 0, "late_frames": 0, FAST_RESPONSE: 0}
    rows: dict[int, Row] = {}
    for event in journal.events:
        if event.get("phase") != phase:
            continue
        row = rows.get(event["trial"])
        if row is None:
            row = rows[event["trial"]] = blank | {"trial": event["trial"], "block": event.get("block")}
        if "facts" in event:
            row.update(event["facts"])
        if "cents" in event:
            row["cents"] += event["cents"]
        if "late_frames" in event:
            row["late_frames"] += event["late_frames"]
        if "rt" in event and is_fast_response(event):
            row[FAST_RESPONSE] = 1
        if "stray" in event:
            row[event["stray"]] = 1
        if row["status"] == INTERRUPTED:
            row["status"] = KEY_FAULTS.get(event.get("device", "")) or event.get("status", INTERRUPTED)
    balance_cents = journal.header["settings"]["start_cents"]
    for row in rows.values():
        row["balance_cents"] = balance_cents = balance_cents + row["cents"]
    return list(rows.values())


def event_rows(journal: Journal) -> list[Row]:
    """Return a row for each screen and press, in seconds from the start of the run.

    A resume is placed by the PC's calendar clock, so the gap before it is only roughly right.
    """
    rows: list[Row] = []
    for number, events in enumerate(journal.segments(), 1):
        started = datetime.fromisoformat(events[0]["wall"])
        elapsed_s = (started - datetime.fromisoformat(journal.events[0]["wall"])).total_seconds()
        earliest_s = rows[-1]["onset"] + 1 if rows else 0
        rows += _segment_rows(events, number, max(elapsed_s, earliest_s) - events[0]["t"])
    return rows


def _segment_rows(events: list[Event], segment: int, shift_s: float) -> list[Row]:
    sent_markers = {(event["t"], event["code"]): event for event in events if event["event"] == "marker"}
    rows: list[Row] = []
    screen_up: Row | None = None
    for event in events:
        source = event["event"]
        if source != "screen" and source != "press":
            continue
        code = event.get("code")
        sent = sent_markers.get((event["t"], code)) if code else None
        row = {
            "onset": round(event["t"] + shift_s, 6),
            "duration": 0 if source == "press" else None,
            "trial": event["trial"] if event["phase"] == "trial" else None,
            "trial_type": event.get("marker") or _unmarked_name(event),
            "value": code,
            "response_time": event.get("rt"),
            "phase": event["phase"],
            "source": source,
            "stretch": segment,
            "marker_delay": sent.get("delay", 0) if sent else None,
            "marker_lost": int("lost" in sent) if sent else None,
        }
        if source == "screen":
            if screen_up:
                screen_up["duration"] = round(row["onset"] - screen_up["onset"], 6)
            screen_up = row
        rows.append(row)
    return sorted(rows, key=lambda row: row["onset"])


def _unmarked_name(event: Event) -> str:
    """No slashes, and no marker's name: selecting a marker in MNE must not take these along."""
    if event["event"] == "screen":
        return f"screen_{event['screen']}"
    return f"key_{event['choice']}" if "choice" in event else str(event.get("stray", "key_ignored"))
