"""What the rules contribute to a journal's lines. A run writes these, and a replay expects them."""

from cuelock.data.journal import Event
from tasks.scheduler import Part, Scheduler
from tasks.steps import Ask, Press, Show, Step

SCREEN_KEYS = ("screen", "shows", "seconds", "since", "options", "marker", "code", "cents", "facts")
PRESS_KEYS = ("choice", "rt", "marker", "code", "stray")


def place(part: Part) -> Event:
    where = {"phase": part.phase.value, "trial": part.trial, "block": part.block}
    return {name: value for name, value in where.items() if value is not None}


def describe_screen(step: Show | Ask, part: Part, scheduler: Scheduler) -> Event:
    event: Event = {"screen": step.screen.kind}
    if shows := vars(step.screen):
        event["shows"] = shows
    if isinstance(step, Ask):
        event["options"] = step.options
        if step.within is not None:
            event["seconds"] = step.within
    else:
        event["seconds"] = step.seconds
        if step.since:
            event["since"] = step.since.time
        if step.cents:
            event["cents"] = step.cents
    if step.marker:
        event["marker"], event["code"] = scheduler.marker(step.marker, part)
    if step.facts:
        event["facts"] = step.facts
    return event


def response(ask: Ask, key: str, time: float, onset: float) -> Press:
    return Press(ask.options[key], time, round(time - onset, 6))


def describe_response(ask: Ask, press: Press, part: Part, scheduler: Scheduler) -> Event:
    event: Event = {"choice": press.choice, "rt": press.rt}
    if ask.press_marker:
        event["marker"], event["code"] = scheduler.marker(f"{ask.press_marker}/{press.choice}", part)
    return event


def describe_stray(step: Step, key: str, scheduler: Scheduler) -> Event:
    """Describe a key press that was not a response. Only the task's own keys flag the trial."""
    return {"stray": step.stray} if step.stray and key in scheduler.task_keys else {}
