"""The timing benchmark's tables and plot."""

from pathlib import Path

import numpy as np

from benchmarks.measures import PULSE_MS, Measures

BUILDER = "PsychoPy Builder"
PLOTTED = 7


def spread(values: list[float]) -> str:
    return "{:.2f} / {:.2f}".format(*np.percentile(values, [50, 95])) if values else "–"


def table(heading: list[str], rows: list[list[object]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def tables(results: dict[str, Measures], memories: dict[str, list[float]]) -> str:
    builder_ms = np.median(results[BUILDER].after_key) if BUILDER in results else np.nan
    heading = ["Run", "After refresh", "After key", "× Builder", "Pulse error, 95%", "Markers lost"]
    beside_peers = table(
        [*heading, "Mistimed screens", "First frame, s"],
        [
            [
                name,
                spread(run.after_refresh),
                spread(run.after_key),
                f"{builder_ms / np.median(run.after_key):.0f}",
                f"{np.percentile(np.abs(np.subtract(run.widths, PULSE_MS)), 95):.2f}",
                f"{run.markers_lost} of {run.markers}",
                f"{run.mistimed_screens} of {run.screens}",
                run.first_frame_s,
            ]
            for name, run in results.items()
        ],
    )
    own = {name: results[name] for name in memories}
    keys = table(
        ["Run", "After key, flip pending", "After key, lines busy", "RT within 1 ms", "Taps journalled"],
        [
            [
                name,
                f"{spread(run.after_key_in_flip)} (n = {len(run.after_key_in_flip)})",
                f"{spread(run.after_key_held)} (n = {len(run.after_key_held)})",
                f"{sum(error <= 1 for error in run.rt_errors)} of {len(run.rt_errors)}",
                f"{run.taps_journalled} of {run.taps}",
            ]
            for name, run in own.items()
        ],
    )
    heading = [
        "Run",
        "Earliest trigger",
        "Shortest pulse, gap",
        "Worst feedback",
        "Dropped frames: journal, bench",
    ]
    limits = table(
        [*heading, "Screens cut short", "Memory, MB: midway, end"],
        [
            [
                name,
                f"{min(run.after_refresh):.2f}",
                f"{min(run.widths):.2f}, {min(run.gaps):.2f}",
                f"{max(run.feedback_errors):.1f}" if run.feedback_errors else "–",
                f"{run.late_frames_journalled}, {run.late_frames}",
                run.screens_short,
                f"{memories[name][len(memories[name]) // 2]:.0f}, {memories[name][-4]:.0f}",
            ]
            for name, run in own.items()
        ],
    )
    return "\n\n".join([beside_peers, keys, limits])


def plot(results: dict[str, Measures], path: Path) -> None:
    from matplotlib.figure import Figure

    shown = dict(list(results.items())[:PLOTTED])
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    panels = {"after_refresh": "Trigger after the refresh", "after_key": "Trigger after the key press"}
    jitter = np.random.default_rng(0)
    for axes, (measure, title) in zip(figure.subplots(1, 2, sharey=True), panels.items(), strict=True):
        for row, (name, run) in enumerate(shown.items()):
            values, colour = getattr(run, measure), "#0072B2" if "," in name else "#888888"
            axes.scatter(values, row + jitter.uniform(-0.25, 0.25, len(values)), 6, colour, alpha=0.4, lw=0)
            axes.vlines(np.median(values), row - 0.38, row + 0.38, "black")
        axes.set(xscale="log", xlim=(0.02, 40), title=title, xlabel="ms (bar: median)")
        axes.set_xticks([0.03, 0.1, 0.3, 1, 3, 10, 30], ["0.03", "0.1", "0.3", "1", "3", "10", "30"])
        axes.set_yticks(range(len(shown)), [f"cuelock: {name}" if "," in name else name for name in shown])
        axes.set_ylim(len(shown) - 0.5, -0.5)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
