"""The timing test's plot: the photodiode's signal around each marker, and each flash's delay."""

import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cuelock.analysis.report.charts import BLUE, GREY, INK, ORANGE, RED
from cuelock.analysis.report.figures import styled
from cuelock.timing_test.measuring import Measurement

FROM_MS, AFTER_LIGHT_MS = -40, 40


def plot_png(found: Measurement) -> bytes:
    with styled():
        figure, png = Figure(figsize=(7.6, 3), layout="constrained"), io.BytesIO()
        signal_axes, delay_axes = figure.subplots(1, 2)
        _draw_signal(signal_axes, found)
        _draw_delays(delay_axes, found)
        figure.suptitle(
            f"{found.verdict()[0]}: delay {found.delay_ms:.1f} ms, jitter {found.jitter_ms:.1f} ms (SD), "
            f"lost markers {found.lost.sum()}, dropped frames {found.dropped_frames}"
        )
        figure.legend(loc="outside lower center", ncols=4)
        figure.savefig(png, format="png", dpi=200)
    return png.getvalue()


def _draw_signal(axes: Axes, found: Measurement) -> None:
    assert found.aligned.light
    signal, samples_per_ms = found.aligned.light.signal, found.rate_hz / 1e3
    last_ms = max(0, np.nanmax(found.delays_ms)) + AFTER_LIGHT_MS
    offsets = np.arange(round(FROM_MS * samples_per_ms), round(last_ms * samples_per_ms) + 1)
    markers = np.round(found.aligned.match.times_s[found.seen] * found.rate_hz).astype(int)
    traces = signal.take(offsets[:, None] + markers, mode="clip")
    axes.plot(offsets / samples_per_ms, traces - traces[0], color=BLUE, alpha=0.15, linewidth=0.8)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.axvline(found.delay_ms, color=INK, linestyle="--", linewidth=0.8, label="Mean delay")
    axes.set(xlabel="Time from the marker (ms)", ylabel=f"Channel {found.channel}", yticks=[])


def _draw_delays(axes: Axes, found: Measurement) -> None:
    numbers = np.arange(1, len(found.delays_ms) + 1)
    shown_ms = np.nan_to_num(found.delays_ms, nan=found.delay_ms)
    axes.axhline(found.delay_ms, color=INK, linestyle="--", linewidth=0.8)
    axes.plot(numbers, found.delays_ms, "o", color=BLUE, ms=2.5)
    for chosen, symbol, colour, label in (
        (found.on_another_frame, "o", ORANGE, "On another frame"),
        (found.lost, "x", RED, "Marker lost"),
        (found.recorded & ~found.seen, "s", GREY, "Flash not seen"),
    ):
        if chosen.any():
            axes.plot(numbers[chosen], shown_ms[chosen], symbol, color=colour, ms=5, label=label)
    # A frame each way, so that a steady delay looks steady.
    frame_ms = 1e3 / found.rig.display.refresh_hz
    axes.update_datalim([(1, found.delay_ms - frame_ms), (1, found.delay_ms + frame_ms)])
    axes.set(xlabel="Flash", ylabel="Marker to light (ms)")
