"""Keeping other processes, other threads and the garbage collector from delaying a run."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil


@contextmanager
def high_priority() -> Iterator[None]:
    """Raise the priority where the system grants it, and turn off automatic garbage collection."""
    process, interval = psutil.Process(), sys.getswitchinterval()
    usual = process.nice()
    with suppress(psutil.AccessDenied):
        process.nice(psutil.HIGH_PRIORITY_CLASS if sys.platform == "win32" else -10)
    # How long a thread that wakes may have to wait for Python's lock. Windows rounds less than 1 ms to 0.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0001)
    gc.freeze()
    gc.disable()
    try:
        with real_time_thread():
            yield
    finally:
        gc.enable()
        gc.unfreeze()
        sys.setswitchinterval(interval)
        with suppress(psutil.AccessDenied):
            process.nice(usual)


@contextmanager
def real_time_thread() -> Iterator[bool]:
    """On Linux, let this thread run ahead of all ordinary ones. Yield whether the user may ask for that."""
    if sys.platform != "linux":
        yield False
        return
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_RR | os.SCHED_RESET_ON_FORK, os.sched_param(1))
    try:
        yield os.sched_getparam(0).sched_priority > 0
    finally:
        # Only root may clear the flag again.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_OTHER | os.SCHED_RESET_ON_FORK, os.sched_param(0))
