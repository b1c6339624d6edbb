"""What can be checked without a device: the disk, the protocol's files, and whether its screens fit."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from cuelock.checking.items import FAILED, OK, WARNING, Item
from cuelock.config.protocols import SessionProtocol
from cuelock.data.counterbalance import Cells
from cuelock.data.folder import REAL, DataFolder
from cuelock.errors import INPUT_ERRORS, BadInput
from cuelock.running.header import Person, draw_header
from cuelock.running.preflight import preflight_check
from hardware.rig import Rig
from stimuli.look import require_fit

LEAST_FREE_MB, AMPLE_FREE_MB = 50, 1000


def disk(root: Path) -> Item:
    try:
        free_mb = shutil.disk_usage(DataFolder(root).require_writable()).free // 10**6
    except BadInput as error:
        return Item.failure("Disk", error)
    if free_mb >= AMPLE_FREE_MB:
        return Item("Disk", OK, f"{free_mb / 1e3:,.1f} GB are free.")
    result = FAILED if free_mb < LEAST_FREE_MB else WARNING
    return Item("Disk", result, f"Only {free_mb} MB are free for {root}.", "Free some room on that disk.")


def protocols(programme: SessionProtocol, rig: Rig) -> Iterator[Item]:
    """Rehearse each protocol for a made-up participant. Nothing is written."""
    person = Person("check", Cells(programme.factors, {}).assign("check"))
    for protocol in programme.protocols:
        settings, look = protocol.settings, protocol.experiment.look
        name = f"Files of {settings.label}"
        try:
            materials = look.gather(settings, True)
            if faces := materials.get("faces"):
                yield Item("Faces", OK, f"{len(faces)} people, each happy and angry.")
            name = f"Rehearsal of {settings.label}"
            header = draw_header(programme.name, protocol, person, rig, materials, 0, REAL)
            screens = preflight_check(protocol, header, rig)
            name = f"Scene of {settings.label}"
            require_fit(look(settings, materials), list(screens), *rig.display.size_deg)
        except INPUT_ERRORS as error:
            yield Item.failure(name, error)
        else:
            yield Item(name, OK, "Every screen fits in {:.1f}° × {:.1f}°.".format(*rig.display.size_deg))
