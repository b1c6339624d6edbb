"""`cuelock check`"""

import json
from typing import Annotated

from typer import Argument, Exit, Option

from cuelock.built_in import BUILT_IN_PROTOCOLS
from cuelock.cli.options import PROTOCOL_HELP, Changes, DataPath, RigPath


def check(
    protocol: Annotated[str, Argument(metavar="[PROTOCOL]", help=PROTOCOL_HELP)] = BUILT_IN_PROTOCOLS[0],
    rig: RigPath = None,
    data: DataPath = None,
    changes: Changes = None,
    pulses: Annotated[bool, Option("--pulses", help="Only send each bit and each code, slowly.")] = False,
    ruler: Annotated[bool, Option("--ruler", help="Only show a ruler, to check the screen's size.")] = False,
    key_wait: Annotated[float, Option(min=0, max=600, metavar="S", help="How long to wait for a key.")] = 20,
    resume: Annotated[
        bool, Option("--resume", help="Ask for the keys only if a keyboard has changed since the last check.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print each item as a line of JSON.")] = False,
) -> None:
    """Check the screen, the keys, the trigger outputs, the disk and the stimulus files."""
    from cuelock.checking import rig_check
    from cuelock.checking.items import FAILED
    from cuelock.config.protocols import load_protocol
    from cuelock.config.rig_file import load_rig
    from cuelock.data.folder import DEFAULT_FOLDERS, REAL

    session, loaded_rig = load_protocol(protocol, changes or ()), load_rig(rig)
    if ruler:
        items = rig_check.show_ruler(loaded_rig)
    elif pulses:
        items = rig_check.send_test_pulses(session, loaded_rig)
    else:
        root = data or DEFAULT_FOLDERS[REAL]
        items = rig_check.check_everything(session, loaded_rig, root, key_wait, resuming=resume)
    failed = False
    for item in items:
        print(json.dumps(vars(item)) if as_json else item, flush=True)
        failed |= item.result == FAILED
    raise Exit(int(failed))
