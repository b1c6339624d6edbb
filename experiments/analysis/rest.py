"""What the report says about the resting state. Its EEG is not analysed."""

from collections.abc import Iterator, Sequence

import cuelock as cl


class RestAnalysis(cl.Analysis):
    def title(self, run: cl.Run) -> str:
        return "Resting state"

    def citation(self, run: cl.Run) -> str:
        return f"A resting-state recording (label {run.task})"

    def methods(self, runs: Sequence[cl.Run], everyone: Sequence[cl.Run]) -> Iterator[str]:
        settings = runs[0].settings
        periods = (
            f"{settings['timing'][f'eyes_{eyes}']:g} s with the eyes {eyes}" for eyes in settings["eyes"]
        )
        yield (
            f"Its periods were, in this order: {', '.join(periods)}. A fixation cross was shown throughout "
            "each."
        )
        if "closed" in settings["eyes"]:
            yield f"{'A tone' if settings['tone'] else 'The experimenter'} told them when to open their eyes."
