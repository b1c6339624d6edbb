"""Which cue a participant gets for each condition, in each version and session."""

import re
from collections.abc import Sequence

from tasks.errors import TaskError
from tasks.gonogo.settings import CONDITIONS, GoNoGoSettings
from tasks.random_draws import RandomGenerator
from tasks.task import Setup

# For each session, a set of four for each version. A set has one plain polygon, one curved shape, and two
# others that are unlike these and each other.
NEUTRAL_SHAPES = (
    ("pentagon", "semicircle", "tee", "zigzag", "parallelogram", "peanut", "tripod", "stairs"),
    ("trapezoid", "lens", "aitch", "puzzle", "rectangle", "wave", "cog", "hook"),
    ("wedge", "capsule", "comb", "cushion", "notch", "fan", "zed", "keyhole"),
)
ORIGINAL_SHAPES = ("triangle", "square", "diamond", "star", "hexagon", "heart", "crescent", "hourglass")
PRACTICE_SHAPES = ("arch", "bolt", "drop", "ell")
SHAPES = (*(shape for session in NEUTRAL_SHAPES for shape in session), *ORIGINAL_SHAPES)
PER_VERSION = len(CONDITIONS)
PER_SESSION = 2 * PER_VERSION


def cues_of(setup: Setup, settings: GoNoGoSettings) -> Sequence[str]:
    """Return a run's cues in the order of the conditions.

    They follow from the number in the participant's ID, so two PCs agree on them. Among 1 to 8, 9 to 16 and
    so on, each cue has each condition of each version once (a Latin square).
    """
    social = settings.version == "social"
    if settings.shapes == "original" and setup.session == 1 and not settings.cue_pictures:
        shuffled: list[str] = setup.keep("shapes", lambda rng: rng.shuffled(ORIGINAL_SHAPES))
        return shuffled[PER_VERSION:] if social else shuffled[:PER_VERSION]
    square, place = divmod(_number(setup.participant) - 1, PER_SESSION)
    cues = _new_pictures(setup) if settings.cue_pictures else _new_shapes(setup, square)
    # The order of the versions alternates between participants, so the rows shift from square to square.
    rotation, odd = divmod((place + square) % PER_SESSION, 2)
    own = cues[PER_VERSION:] if (rotation + odd + social) % 2 else cues[:PER_VERSION]
    return [*own[rotation:], *own[:rotation]]


def _number(participant: str) -> int:
    """Return the last number in an ID. An ID without one gets a number that is drawn from it."""
    numbers = re.findall("[0-9]+", participant)
    return int(numbers[-1]) if numbers else RandomGenerator(f"cues {participant}").getrandbits(31)


def _new_shapes(setup: Setup, square: int) -> Sequence[str]:
    """Each eight participants start with another set, so that no set belongs to one session."""
    if setup.session > len(NEUTRAL_SHAPES):
        raise TaskError(
            f"This is session {setup.session} of {setup.participant}, and the built-in shapes cover "
            f"{len(NEUTRAL_SHAPES)} sessions.",
            f"In the protocol, set cue_pictures = 'folder' to {PER_SESSION} pictures for each further "
            "session.",
        )
    return NEUTRAL_SHAPES[(square + setup.session - 1) % len(NEUTRAL_SHAPES)]


def _new_pictures(setup: Setup) -> Sequence[str]:
    """Return the first pictures that the participant has had in no other session, and keep them."""
    pictures, name = setup.materials["cue_pictures"], f"cue_pictures_{setup.session}"
    if name not in setup.kept:
        used = {one for key, kept in setup.kept.items() if key.startswith("cue_pictures_") for one in kept}
        unused = [file for file, picture in pictures.items() if picture["sha256"] not in used]
        if len(unused) < PER_SESSION:
            raise TaskError(
                f"A session needs {PER_SESSION} pictures that {setup.participant} has not seen, and the "
                f"folder of cue_pictures has {len(unused)}.",
                "Add pictures to the folder.",
            )
        setup.kept[name] = [pictures[file]["sha256"] for file in unused[:PER_SESSION]]
    files = {picture["sha256"]: file for file, picture in pictures.items()}
    if not files.keys() >= {*setup.kept[name]}:
        raise TaskError(
            f"A picture that {setup.participant} has in this session is gone from cue_pictures, or has "
            "changed.",
            "Restore it.",
        )
    return [files[sha256] for sha256 in setup.kept[name]]
