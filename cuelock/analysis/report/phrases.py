"""Numbers and settings as a methods text writes them, as `cuelock.phrases`."""

from collections.abc import Iterator, Sequence
from typing import Any

from tasks.settings import flatten, format_money


def count(number: int, noun: str) -> str:
    """Return "1 trial" or "2 trials"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def p_value(p: float) -> str:
    """Return "p = 0.012" or "p < 0.001"."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def spell(value: Any, between: str = ", ") -> str:
    """Return a value, or a list of values, without needless zeros."""
    if isinstance(value, list | tuple):
        return between.join(map(spell, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def milliseconds(window_s: Sequence[float], between: str = "–") -> str:
    """Return "100–300 ms", or "−500 to −200 ms"."""
    start, end = (f"{1e3 * time_s:z.0f}".replace("-", "−") for time_s in window_s)
    return f"{start}{' to ' if window_s[0] < 0 else between}{end} ms"


def with_unit(name: str, value: Any, currency: str = "$") -> str:
    """Return a setting's value with the unit that its dotted name implies."""
    if name.endswith("_cents"):
        return format_money(value, currency)
    if name.endswith("_deg"):
        return f"{spell(value, '° × ')}°"
    if name.startswith("timing."):
        return f"{spell(value, '–')} s"
    return spell(value).upper() if name.startswith("keys.") else spell(value)


def settings_text(settings: Any) -> dict[str, str]:
    """Return `with_unit` of each setting, by its dotted name."""
    return {name: with_unit(name, value, settings["currency"]) for name, value in flatten(settings)}


def outcome_draws(settings: Any) -> str:
    """Say how the outcomes were drawn."""
    if settings["outcomes"] == "independent":
        return "independent draws"
    return (
        f"shuffled decks of {settings['deck_size']}"
        if settings["deck_size"]
        else "shuffled decks as long as the run"
    )


def observed_share(what: str, happened: Sequence[bool], probability: float) -> Iterator[str]:
    """Yield a sentence if something happened more or less often than its probability, as by chance."""
    if happened and (share := f"{sum(happened) / len(happened):.0%}") != f"{probability:.0%}":
        yield f"The observed proportion of {what} was {share} ({sum(happened)} of {len(happened)})."
