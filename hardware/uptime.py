"""Psychtoolbox's limit on how long Windows has been running.

After 48 days its clock ends the process, with no exception and exit status 0. Importing PsychoPy reads that
clock, so the check has to come before the import.
"""

import ctypes
import sys

from hardware.errors import DeviceError

LIMIT_DAYS = 48
# A session that starts now must still be able to start its next run, or to resume.
SESSION_DAYS = 1
MS_PER_DAY = 24 * 3600 * 1000


def uptime_days() -> float:
    """Read the counter that Psychtoolbox reads, which returns to 0 after 49.7 days. Only Windows has it."""
    if sys.platform != "win32":
        return 0.0
    # The counter is unsigned, and ctypes reads it as signed.
    return int(ctypes.windll.winmm.timeGetTime()) % 2**32 / MS_PER_DAY


def require_recent_restart() -> None:
    if (days := uptime_days()) >= LIMIT_DAYS - SESSION_DAYS:
        raise DeviceError(
            f"Windows has been running for {int(days)} days, and PsychoPy's clock stops at {LIMIT_DAYS}.",
            "Restart the PC. Choose Restart, because Shut down does not reset the count.",
        )
