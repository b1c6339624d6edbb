"""Looks built from the real protocols, and their screens as arrays."""

import json

import numpy as np
from PIL import Image

from cuelock.config.protocols import load_protocol
from stimuli.composition import compose
from tasks import screens
from tasks.practice import MISTIMED

PROTOCOLS = ("casino", "casino-reversed", "gonogo-monetary", "gonogo-social")
RESOLUTIONS = ((1280, 1024), (1920, 1080), (1024, 768))


def px_per_deg(resolution):
    """For 17 inches at 70 cm."""
    return 70 * 0.017455 * np.hypot(*resolution) / (17 * 2.54)


def protocol_of(name, **settings):
    changes = [f"{key}={json.dumps(value, default=str)}" for key, value in settings.items()]
    return load_protocol(name, changes).protocols[0]


def look_of(name, real=False, **settings):
    protocol = protocol_of(name, **settings)
    kind = protocol.experiment.look
    materials = json.loads(json.dumps(protocol.materials(real=real)))
    return kind(protocol.settings, materials)


def text_screens_of(name):
    rules = protocol_of(name).rules()
    return [
        *(screens.Page(page, n, len(rules.pages)) for n, page in enumerate(rules.pages, 1)),
        *(screens.Question(question) for question in rules.questions),
        *(
            screens.QuestionFeedback(question, right)
            for question in rules.questions
            for right in (True, False)
        ),
        *(screens.PracticeStarts(), screens.TaskStarts(), screens.Ready(), screens.Rest(1, 4, 512)),
        *(screens.PracticeRepeats(("too_early", "too_slow")), screens.PracticeRepeats(("no_response",))),
        *(screens.OperatorCalled(()), screens.OperatorChooses(), *map(screens.Mistimed, MISTIMED)),
        *(screens.Goodbye(None), screens.Paused("The serial box stopped answering. " * 12)),
    ]


def words_on(look, screen):
    drawings = [getattr(part.drawing, "label", part.drawing) for part in compose(look, screen)]
    return "\n".join(drawing.text for drawing in drawings if hasattr(drawing, "text"))


def painted(look, screen, px_per_deg=30):
    """Return the one drawing of a screen as an RGBA array."""
    (part,) = compose(look, screen)
    return np.asarray(part.drawing.paint(px_per_deg))


def linear(rgb):
    level = np.asarray(rgb)[..., :3] / 255
    return np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)


def luminance(rgb):
    return linear(rgb) @ [0.2126, 0.7152, 0.0722]


def photograph(path, size=(40, 50), level=120):
    """Save a grey picture with a brighter disc, half as wide as its shorter side, in its middle."""
    y, x = np.indices(size[::-1])
    disc = np.hypot(x - size[0] / 2, y - size[1] / 2) < min(size) / 4
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.where(disc, level, level // 2).astype("uint8")).convert("RGB").save(path)
    return path
