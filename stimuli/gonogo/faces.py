"""A lab's face photographs: finding them by file name, choosing the people, and matching their luminance."""

import os
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from stimuli.canvas import Point
from stimuli.figures import Drawing
from stimuli.pictures import LIGHT, SRGB_WEIGHTS, SUFFIXES, read_picture, sha256
from tasks.errors import TaskError, join_problems

EXPRESSIONS = ("happy", "angry")
MOST_FILES = 50_000
DRAWN_OF_EACH_SEX = 18
FACE_LUMINANCE = 0.25
_BETWEEN_LEVELS = [(LIGHT[v] + LIGHT[v + 1]) / 2 for v in range(255)]

Faces = dict[str, dict[str, Any]]
People = dict[tuple[str, str], dict[str, Path]]


@dataclass(frozen=True)
class Naming:
    """How a set names its frontal pictures, and its codes for the two open-mouthed expressions."""

    title: str
    pattern: str
    happy: str
    angry: str


@dataclass(frozen=True)
class Found:
    """What a picture's path says. `sex` is "" if unknown, and `expression` if it is neither of ours."""

    path: Path
    set: str
    who: str
    sex: str
    expression: str
    second_best: bool = False


NAMINGS = (
    Naming("NimStim", r"(?P<who>\d\d(?P<sex>[fm]))_(?P<look>[a-z]{2}_[ocx])", "ha_o", "an_o"),
    Naming("KDEF", r"[ab](?P<who>(?P<sex>[fm])\d\d)(?P<look>[a-z]{2}(s|[fh][lr]))", "has", "ans"),
    Naming("FACES", r"(?P<who>\d{3}_[ymo]_(?P<sex>[fm]))_(?P<look>[a-z])_[ab]", "h", "a"),
    Naming(
        "Radboud",
        r"rafd090_(?P<who>\d\d_(?!kid)[a-z]+_(?P<sex>f|m)(emale|ale))_(?P<look>[a-z]+)_frontal",
        "happy",
        "angry",
    ),
    Naming("Chicago", r"cfd-(?P<who>[a-z](?P<sex>[fm])-\d{3})-\d{3}-(?P<look>[a-z]{1,2})", "ho", "a"),
)
# In plain folders, a part of the name such as f01, 01_m or woman3 gives the sex.
SEX_IN_NAME = re.compile(r"(?<![a-z])(?:(f|w|female|wom[ae]n)|m|male|m[ae]n)(?![a-z])")


def drawn(women: int, men: int) -> Faces:
    if max(women, men) > DRAWN_OF_EACH_SEX:
        raise TaskError(
            f"There are {DRAWN_OF_EACH_SEX} drawn women and as many men.",
            "Lower `women` and `men`, or set `faces` to a folder of photographs.",
        )
    people = [("f", n) for n in range(women)] + [("m", n) for n in range(men)]
    return {f"drawn_{sex}{n + 1:02}": {"sex": sex, "drawn": n} for sex, n in people}


def _pictures(folder: Path) -> Iterator[Path]:
    """Yield the pictures in an order that is the same on every PC."""
    seen = 0
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen += len(names) + 1
        if seen > MOST_FILES:
            raise TaskError(f"{folder} holds over {MOST_FILES:,} files.", "Set `faces` to the set's folder.")
        folders[:] = sorted((name for name in folders if name[0] != "."), key=str.lower)
        for name in sorted(names, key=str.lower):
            if name[0] != "." and name.lower().endswith(SUFFIXES):
                yield Path(parent, name)


def _identify(path: Path, folder: Path) -> Found | None:
    stem = path.stem.lower()
    above = [part.lower() for part in path.relative_to(folder).parts[:-1]]
    sorted_as = next((part for part in above if part in EXPRESSIONS), "")
    for naming in NAMINGS:
        if found := re.fullmatch(naming.pattern, stem):
            named = {naming.happy: "happy", naming.angry: "angry"}.get(found["look"], "")
            # A lab that has sorted a set's other pictures into the two folders means them to be used.
            who = found["who"].upper()
            return Found(path, naming.title, who, found["sex"], named or sorted_as, not named)
    if not sorted_as:
        return None
    who = "_".join([*(part for part in above if part != sorted_as), stem.replace(sorted_as, "").strip(" _-")])
    sex = SEX_IN_NAME.search(who)
    return Found(path, "plain folders", who, "" if sex is None else "f" if sex[1] else "m", sorted_as)


def _describe(path: Path) -> dict[str, Any]:
    image = read_picture(path, 256)
    if image.convert("RGB").getbbox() is None:
        raise TaskError(f"{path} is all black.", "Put a good copy there.")
    return {"file": str(path), "sha256": sha256(path), "proportions": round(image.width / image.height, 4)}


def find(location: str, women: int, men: int) -> Faces:
    """Return the lowest-numbered women and men who have both expressions, with each file's hash."""
    folder = Path(location).absolute()
    if not folder.is_dir():
        raise TaskError(f"There is no folder {folder}.", 'Set `faces` to a folder of faces, or to "drawn".')
    found = [picture for path in _pictures(folder) if (picture := _identify(path, folder))]
    sets = sorted({picture.set for picture in found})
    if not sets:
        raise TaskError(
            f"{folder} has no pictures named as in {', '.join(naming.title for naming in NAMINGS)}, and "
            "none in folders called happy and angry.",
            "Check the setting `faces`.",
        )
    if len(sets) > 1:
        examples = (f"{name} ({next(p.path.name for p in found if p.set == name)})" for name in sets)
        raise TaskError(f"{folder} mixes {' and '.join(examples)}.", "Set `faces` to a folder with one set.")
    people: People = defaultdict(dict)
    for picture in sorted(found, key=lambda picture: picture.second_best):
        people[picture.who, picture.sex].setdefault(picture.expression, picture.path)

    faces: Faces = {}
    problems = []
    # Pillow and hashlib release Python's lock, so threads read the pictures side by side.
    with ThreadPoolExecutor() as pool:
        described = {
            person: [pool.submit(_describe, people[person][expression]) for expression in EXPRESSIONS]
            for person in _choose(people, women, men, f"{folder} ({sets[0]})")
        }
    for (who, sex), pictures in described.items():
        faces[who] = {"sex": sex or None}
        for expression, description in zip(EXPRESSIONS, pictures, strict=True):
            try:
                faces[who][expression] = description.result()
            except TaskError as problem:
                problems.append((problem.cause, problem.remedy))
    if problems:
        raise TaskError(*join_problems(problems))
    return faces


def _by_number(person: tuple[str, str]) -> tuple[list[int], str]:
    """By name alone, Chicago's people would all come from the group that is first in the alphabet."""
    return [int(digits) for digits in re.findall("[0-9]+", person[0])], person[0]


def _choose(people: People, women: int, men: int, source: str) -> list[tuple[str, str]]:
    sexed = 2 * sum(bool(sex) for _, sex in people) > len(people)
    groups = [("f", "women", women), ("m", "men", men)] if sexed else [("", "people", women + men)]
    chosen, problems = [], []
    for sex, noun, needed in groups:
        group = sorted((person for person in people if not sexed or person[1] == sex), key=_by_number)
        lacks = {person: [name for name in EXPRESSIONS if name not in people[person]] for person in group}
        complete = [person for person in group if not lacks[person]]
        chosen += complete[:needed]
        if len(complete) < needed:
            gaps = [f"{who} has no {' or '.join(lack)} picture" for (who, _), lack in lacks.items() if lack]
            gaps += [f"the name {who} gives no sex" for who, known in people if sexed and not known]
            listed = f" ({'; '.join(gaps[:10])}{'; and more' if gaps[10:] else ''})" if gaps else ""
            problems.append(f"{len(complete)} of the {needed} {noun} needed{listed}")
    if problems:
        raise TaskError(
            f"{source} has both expressions for only {', and '.join(problems)}.",
            "Add the pictures (open-mouthed and frontal where the set says; in plain folders, under one name "
            "in both), or lower `women` and `men` in the protocol.",
        )
    return chosen


def with_substitutes(faces: Faces) -> Faces:
    """Put a drawn face in place of each person whose files are gone or have changed."""
    return {
        who: face
        if "drawn" in face or all(sha256(face[name]["file"]) == face[name]["sha256"] for name in EXPRESSIONS)
        else {"sex": face["sex"], "drawn": number % DRAWN_OF_EACH_SEX}
        for number, (who, face) in enumerate(faces.items())
    }


def with_luminance(image: Image.Image, target: float) -> Image.Image:
    """Return an RGB image with its light multiplied so that its mean sRGB luminance is `target`."""
    counts, pixels = image.histogram(), image.width * image.height
    shares = [
        sum(weight * counts[256 * band + level] for band, weight in enumerate(SRGB_WEIGHTS)) / pixels
        for level in range(256)
    ]
    gain = 1.0
    # One round is enough unless highlights clip, or the picture has only a few levels.
    for _ in range(30):
        levels = [bisect(_BETWEEN_LEVELS, light * gain) for light in LIGHT]
        mean = sum(share * LIGHT[level] for share, level in zip(shares, levels, strict=True))
        if not mean or abs(mean / target - 1) < 0.002:
            break
        gain *= target / mean
    return image.point(levels * 3)


@dataclass(frozen=True)
class Photograph(Drawing):
    """A face from a set: trimmed, never stretched, to the set's one size, and at its one luminance."""

    file: str
    sha256: str
    width: float
    height: float

    @property
    def size(self) -> Point:
        return self.width, self.height

    def paint(self, px_per_deg: float) -> Image.Image:
        pixels = self.pixels(px_per_deg)
        if sha256(self.file) != self.sha256:
            raise TaskError(f"{self.file} is gone or has changed since this run began.", "Restore it.")
        image = ImageOps.fit(read_picture(self.file, max(pixels)), pixels, Image.Resampling.LANCZOS)
        backed = Image.alpha_composite(Image.new("RGBA", pixels, "grey"), image)
        return with_luminance(backed.convert("RGB"), FACE_LUMINANCE).convert("RGBA")
