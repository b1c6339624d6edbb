"""The timing benchmark's tables and plot."""

from pathlib import Path

import numpy as np

from benchmarks.measures import PULSE_MS, Measures

EXPYRIMENT = "Expyriment"
PLOTTED = 9


def spread(values: list[float]) -> str:
    return "{:.2f} / {:.2f}".format(*np.percentile(values, [50, 95])) if values else "–"


def number(value: float, decimals: int) -> str:
    return "–" if np.isnan(value) else f"{value:.{decimals}f}"


def table(heading: list[str], rows: list[list[object]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def tables(results: dict[str, Measures]) -> str:
    heading = ["Run", "After refresh", "After key", "× Expyriment", "Pulse error, 95%", "Markers lost"]
    expyriment_ms = np.median(results[EXPYRIMENT].after_key) if EXPYRIMENT in results else np.nan
    beside_peers = table(
        [*heading, "Mistimed screens", "First frame, marker (s)", "CPU: run, waiting (%)"],
        [
            [
                name,
                spread(run.after_refresh),
                spread(run.after_key),
                number(np.median(run.after_key or np.nan) / expyriment_ms, 2),
                f"{np.percentile(np.abs(np.subtract(run.widths, PULSE_MS)), 95):.2f}",
                f"{run.markers_lost} of {run.markers}",
                f"{run.mistimed_screens} of {run.screens}",
                f"{run.first_frame_s:.2f}, {run.first_marker_s:.2f}",
                f"{number(run.cpu_percent, 0)}, {number(run.waiting_cpu_percent, 1)}",
            ]
            for name, run in results.items()
        ],
    )
    own = {name: run for name, run in results.items() if run.onset_errors}
    journal = table(
        ["Run", "Onset error", "RT within 1 ms", "Taps journalled", "Lines busy", "After key, lines busy"],
        [
            [
                name,
                spread(run.onset_errors),
                f"{sum(error <= 1 for error in run.rt_errors)} of {len(run.rt_errors)}",
                f"{run.taps_journalled} of {run.taps}",
                f"{len(run.after_key_held)} of {len(run.after_key_held) + len(run.after_key)}",
                spread(run.after_key_held),
            ]
            for name, run in own.items()
        ],
    )
    heading = ["Run", "Earliest trigger", "Shortest pulse, gap", "Worst feedback"]
    limits = table(
        [*heading, "Dropped frames: journal, bench", "Screens cut short", "Memory, MB: midway, end"],
        [
            [
                name,
                f"{min(run.after_refresh):.2f}",
                f"{min(run.widths):.2f}, {min(run.gaps):.2f}",
                f"{max(run.feedback_errors):.1f}" if run.feedback_errors else "–",
                f"{run.late_frames_journalled}, {run.late_frames}",
                run.screens_short,
                f"{run.memory_mb[len(run.memory_mb) // 2]:.0f}, {run.memory_mb[-1]:.0f}",
            ]
            for name, run in own.items()
        ],
    )
    return "\n\n".join([beside_peers, journal, limits])


def plot(results: dict[str, Measures], path: Path) -> None:
    from matplotlib.figure import Figure

    shown = dict(list(results.items())[:PLOTTED])
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    panels = {"after_refresh": "Trigger after the refresh", "after_key": "Trigger after the key press"}
    jitter = np.random.default_rng(0)
    for axes, (measure, title) in zip(figure.subplots(1, 2, sharey=True), panels.items(), strict=True):
        for row, run in enumerate(shown.values()):
            values, colour = getattr(run, measure), "#0072B2" if run.onset_errors else "#888888"
            axes.scatter(values, row + jitter.uniform(-0.25, 0.25, len(values)), 6, colour, alpha=0.4, lw=0)
            axes.vlines(np.median(values or np.nan), row - 0.38, row + 0.38, "black")
        axes.set(xscale="log", xlim=(0.02, 40), title=title, xlabel="ms (bar: median)")
        axes.set_xticks([0.03, 0.1, 0.3, 1, 3, 10, 30], ["0.03", "0.1", "0.3", "1", "3", "10", "30"])
        axes.set_yticks(
            range(len(shown)), [f"cuelock: {name}" if shown[name].onset_errors else name for name in shown]
        )
        axes.set_ylim(len(shown) - 0.5, -0.5)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
