"""Which keyboards give responses: those that answered the rig check."""

from collections.abc import Collection
from dataclasses import dataclass

from hardware.keyboard import Device


@dataclass(frozen=True)
class ResponseKeyboards:
    """`others` were attached too during the check."""

    checked: Collection[Device]
    others: Collection[Device]

    def numbers_among(self, attached: Collection[Device]) -> set[int] | None:
        """Return their present numbers, or None if one of them is not attached.

        A keyboard that was plugged in again is known by its name. The operator's may have the same name.
        """
        numbers = set()
        for device in self.checked:
            renumbered = [one for one in attached if one.name == device.name and one not in self.others]
            if not (found := [device] if device in attached else renumbered):
                return None
            numbers |= {one.number for one in found}
        return numbers
