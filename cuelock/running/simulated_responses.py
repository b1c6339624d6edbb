"""Connects a simulated player to a station's keyboard."""

from collections.abc import Mapping
from typing import Any

from cuelock.config.protocols import Protocol
from cuelock.running.header import plans_of, run_seed
from cuelock.running.presenter import Watcher
from hardware.virtual import ScriptedKeyboard
from tasks.players import Player
from tasks.practice import is_watched
from tasks.random_draws import RandomGenerator
from tasks.scheduler import Part, Phase
from tasks.steps import Ask, Show

READING_S = 1.0


def make_player(
    protocol: Protocol, header: dict[str, Any], name: str | None, fixed: Mapping[str, float]
) -> Player:
    """Make the player for a run, and put its true parameters in the run's header."""
    name, kind = protocol.experiment.player(name)
    seed = run_seed(header["seed"], header["participant"], header["label"], header.get("session_number", 1))
    rng = RandomGenerator(f"player {seed}")
    if kind.same_in_each_task:
        person = RandomGenerator(f"person {header['seed']} {header['participant']}")
        fixed = kind(protocol.settings, person, fixed).parameters
    player = kind(protocol.settings, rng, fixed)
    trials = [trial for block in plans_of(header)[Phase.TRIAL].blocks for trial in block]
    header["player"] = {"name": name, "parameters": player.parameters, **player.draw_for_trials(trials)}
    return player


def connect_player(player: Player, keyboard: ScriptedKeyboard) -> Watcher:
    """The player responds in the trials. On other screens, any key that continues is pressed."""

    def watch(step: Show | Ask, part: Part, onset: float) -> None:
        if part.phase is Phase.TRIAL:
            player.see(step.screen)
            player.read_facts(part.trial or 0, step.facts or {})
        if not isinstance(step, Ask) or part.phase is Phase.PAUSE or is_watched(step):
            return
        if part.phase is Phase.TRIAL:
            answer = player.answer(step)
        else:
            choices = [choice for choice in step.options.values() if choice != "back"]
            waits = step.within and part.phase is Phase.QUESTIONS and player.chance.random() < 0.5
            answer = (
                None
                if waits
                else (player.chance.choice(choices), min(READING_S, (step.within or READING_S) / 2))
            )
        if answer and (step.within is None or answer[1] < step.within):
            key = next(key for key, choice in step.options.items() if choice == answer[0])
            keyboard.press(key, onset + answer[1])

    return watch
