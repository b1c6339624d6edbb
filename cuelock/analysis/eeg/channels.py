"""A recording's channels: their standard names, their positions and their roles."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import mne
import numpy as np
from numpy.typing import NDArray

from cuelock.alignment.channel_types import channel_type
from cuelock.analysis.settings import ChannelSettings
from cuelock.errors import BadInput

MASTOIDS = (("M1", "M2"), ("A1", "A2"), ("TP9", "TP10"))
# A triangulation also joins far electrodes at the cap's rim. This limit is in medians of its distances.
FEWEST_FOR_NEIGHBOURS, FARTHEST_NEIGHBOUR = 8, 2
_SYNONYMS = {"lm": "m1", "rm": "m2", "left mastoid": "m1", "right mastoid": "m2"}
# As in "EEG Pz-M1Ref", "EEG FP1-REF" and "Fcz.". A name such as "Fp1-F7" is a bipolar channel, and stays.
_DECORATION = re.compile(
    r"^(eeg|eog)[ _:-]+(?=[a-z]\w)|[ _-]+(\w*ref\w*|le|avg|[am][12])$|\.+$", re.IGNORECASE
)


@dataclass(frozen=True)
class Channels:
    """The channels that an analysis uses, by their standard names.

    Attributes
    ----------
    recorded : dict
        The name in the file of each channel to read.
    scalp : list of str
        The EEG channels, with the mastoids and the online reference.
    online_reference : str or None
        If the file lacks it, it is in `scalp` but not in `recorded`.
    mastoids : list of str
        Both, or none.
    eyes : dict
        For "VEOG" and "HEOG", one bipolar channel or two to subtract.
    """

    recorded: Mapping[str, str]
    scalp: Sequence[str]
    online_reference: str | None
    mastoids: Sequence[str]
    eyes: Mapping[str, Sequence[str]]
    positions: Mapping[str, Sequence[float]]


def name_key(name: str) -> str:
    """Return what is left of a name without its case and decoration."""
    key = _DECORATION.sub("", name.strip()).lower()
    return _SYNONYMS.get(key, key)


def find(name: str, among: Iterable[str]) -> str | None:
    return next((each for each in among if name_key(each) == name_key(name)), None)


@cache
def template_positions(montage: str) -> dict[str, list[float]]:
    """Return the electrodes of one of MNE's montages, in metres in MNE's head coordinates."""
    if montage not in mne.channels.get_builtin_montages():
        raise BadInput(
            f"There is no montage {montage}.",
            "Set `montage` under [channels] to one of MNE's, such as biosemi128 or GSN-HydroCel-129.",
        )
    template = mne.channels.make_standard_montage(montage)
    info = mne.create_info(template.ch_names, 1, "eeg", verbose="error").set_montage(
        template, verbose="error"
    )
    return {channel["ch_name"]: channel["loc"][:3].tolist() for channel in info["chs"]}


def mne_info(
    scalp: Sequence[str], positions: Mapping[str, Sequence[float]], rate_hz: float, eyes: Sequence[str] = ()
) -> Any:
    info = mne.create_info([*scalp, *eyes], rate_hz, ["eeg"] * len(scalp) + ["eog"] * len(eyes), "error")
    if known := {name: positions[name] for name in scalp if name in positions}:
        montage = mne.channels.make_dig_montage(known, coord_frame="head")
        info.set_montage(montage, on_missing="ignore", verbose="error")
    return info


def with_own_place(names: Iterable[str], positions: Mapping[str, Sequence[float]]) -> list[str]:
    """Return one name for each known position. Old and new names, such as T3 and T7, share a place."""
    return [*{tuple(positions[name]): name for name in names if name in positions}.values()]


def neighbours_of(names: Sequence[str], positions: Mapping[str, Sequence[float]]) -> NDArray[np.bool_]:
    """Return which channels are neighbours in MNE's triangulation. One without a position has none."""
    neighbours, placed = np.zeros((len(names), len(names)), bool), with_own_place(names, positions)
    if len(placed) < FEWEST_FOR_NEIGHBOURS:
        return neighbours
    with mne.use_log_level("error"):
        joined = mne.channels.find_ch_adjacency(mne_info(placed, positions, 1), "eeg")[0].toarray() > 0
    places = np.array([positions[name] for name in placed])
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    joined &= distances > 0
    rows = [*map(names.index, placed)]
    neighbours[np.ix_(rows, rows)] = joined & (distances <= FARTHEST_NEIGHBOUR * np.median(distances[joined]))
    return neighbours


def resolve_channels(
    types: Mapping[str, str], settings: ChannelSettings, rig_reference: str | None
) -> Channels:
    """`types` has the BIDS type of each channel in the file, or "n/a" where only its name tells."""
    template = template_positions(settings.montage)
    # BioSemi numbers its electrodes A1, A2, A3 …, B1 …, C1 …. These are not the 10-20 system's A1 and C1.
    numbered = bool(find("A3", types))
    if numbered and "A3" not in template:
        template = {}
    spelling = {name_key(name): name for name in template}

    def standard(name: str) -> str:
        return spelling.get(name_key(name)) or _DECORATION.sub("", name.strip())

    recorded: dict[str, str] = {}
    for name in types:
        recorded[name if standard(name) in recorded else standard(name)] = name
    kinds = {name: types[own].upper() for name, own in recorded.items()}
    kinds |= {name: channel_type(name, "EEG") for name, kind in kinds.items() if kind == "N/A"}

    online = settings.online_reference or rig_reference or ""
    online = find(online, recorded) or standard(online)
    # A reference such as "CMS/DRL" or "average" is no electrode that could be added.
    if online not in {*recorded, *template} and not find(online, settings.mastoids or ()):
        online = ""
    present = [*dict.fromkeys([*recorded, *filter(None, [online])])]

    eyes = {}
    for role, given in (("VEOG", settings.veog), ("HEOG", settings.heog)):
        usual = [name for name, kind in kinds.items() if kind == role or (kind == "EOG" and name == role)]
        named = _named(given, present, role.lower()) if given is not None else usual
        if 1 <= len(named) <= 2:
            eyes[role] = named
    # With M2 but no M1, the lab meant those two. TP9 and TP10 must not take their place.
    pair = next((pair for pair in MASTOIDS if {*pair} & {*present} and not numbered), ())
    mastoids = [*pair] if {*pair} <= {*present} else []
    if settings.mastoids:
        mastoids = _named(settings.mastoids, present, "mastoids")
    at_eyes = {name for names in eyes.values() for name in names}
    scalp = [
        name
        for name in present
        if name in mastoids or (kinds.get(name, "EEG") == "EEG" and (name in template or name not in at_eyes))
    ]
    positions = {name: template[name] for name in scalp if name in template}
    for name, usual_name in zip(mastoids, MASTOIDS[0], strict=False):
        if name not in positions and usual_name in template and usual_name not in scalp:
            positions[name] = template[usual_name]
    used = {name: own for name, own in recorded.items() if name in scalp or name in at_eyes}
    return Channels(used, scalp, online or None, mastoids, eyes, positions)


def _named(names: Sequence[str], present: Sequence[str], setting: str) -> list[str]:
    found = {name: find(name, present) for name in names}
    if absent := [name for name in names if not found[name]]:
        raise BadInput(
            f"The recording has no channel {absent[0]}.",
            f"Correct `{setting}` under [channels] in analysis.toml, or set `online_reference` if it was "
            "that.",
        )
    return [*filter(None, found.values())]
