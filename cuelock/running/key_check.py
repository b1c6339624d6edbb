"""What this PC remembers of the rig check's keys: which keyboard each one came from."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from typer import get_app_dir

from cuelock.data.files import write_whole
from hardware.keyboard import Device
from hardware.response_keyboards import ResponseKeyboards


@dataclass(frozen=True)
class KeyCheck:
    """`attached` are all keyboards at the time. A key's is None where the system does not tell it."""

    attached: Collection[Device] = ()
    keyboards: Mapping[str, Device | None] = field(default_factory=dict)

    @classmethod
    def last(cls) -> "KeyCheck":
        with suppress(OSError, ValueError):
            attached, keyboards = json.loads(_path().read_bytes())
            return cls(
                [Device(*device) for device in attached],
                {key: device and Device(*device) for key, device in keyboards.items()},
            )
        return cls()

    def save(self) -> None:
        """The keys of other protocols' checks are kept, as long as no keyboard has changed."""
        last = self.last()
        earlier = last.keyboards if {*last.attached} == {*self.attached} else {}
        write_whole(_path(), json.dumps([list(self.attached), {**earlier, **self.keyboards}]))

    def holds_for(self, keys: Collection[str], attached: Collection[Device]) -> bool:
        return {*keys} <= self.keyboards.keys() and {*attached} == {*self.attached}

    def response_keyboards(self, keys: Collection[str]) -> ResponseKeyboards | None:
        """Return the keyboards that gave these keys, or None if that is not known for each."""
        found = [device for key in keys if (device := self.keyboards.get(key))]
        if not found or len(found) < len(keys):
            return None
        return ResponseKeyboards(sorted({*found}), {*self.attached} - {*found})


def _path() -> Path:
    return Path(get_app_dir("cuelock"), "key-check.json")
