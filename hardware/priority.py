"""Keeping other processes, other threads and the garbage collector from delaying a run."""

import ctypes
import gc
import os
import platform
import struct
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

WAKE_LATENCY = Path("/dev/cpu_dma_latency")
SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}
# Shorter than Linux's own on any PC, and long enough for the work between waking and a trigger.
SLICE_NS = 500_000
SCHED_FLAG_RESET_ON_FORK = 1


@contextmanager
def high_priority() -> Iterator[None]:
    """Raise the priority where the system grants it, and turn off automatic garbage collection."""
    process, interval = psutil.Process(), sys.getswitchinterval()
    usual = process.nice()
    with suppress(psutil.AccessDenied):
        process.nice(psutil.HIGH_PRIORITY_CLASS if sys.platform == "win32" else -10)
    # How long a thread that wakes may have to wait for Python's lock. Windows rounds less than 1 ms to 0.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0001)
    try:
        with without_garbage_collection(), prompt_thread() as real_time, _cores_awake(real_time):
            yield
    finally:
        sys.setswitchinterval(interval)
        with suppress(psutil.AccessDenied):
            process.nice(usual)


@contextmanager
def _cores_awake(real_time: bool) -> Iterator[None]:
    """Beside real-time priority, keep idle cores from sleeping if the user may. Waking one takes time."""
    with ExitStack() as stack:
        if real_time and os.access(WAKE_LATENCY, os.W_OK):
            # The longest time to wake, in microseconds. It holds until the file is closed.
            stack.enter_context(WAKE_LATENCY.open("wb", buffering=0)).write(struct.pack("i", 0))
        yield


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    gc.freeze()
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
        gc.unfreeze()


@contextmanager
def prompt_thread() -> Iterator[bool]:
    """On Linux, let this thread run ahead of others. Yield whether it was granted real-time priority."""
    if sys.platform != "linux":
        yield False
        return
    try:
        os.sched_setscheduler(0, os.SCHED_RR | os.SCHED_RESET_ON_FORK, os.sched_param(1))
    except OSError:
        _ask_for_short_time_slices()
    try:
        yield os.sched_getparam(0).sched_priority > 0
    finally:
        # Only root may clear the flag again.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_OTHER | os.SCHED_RESET_ON_FORK, os.sched_param(0))


def _ask_for_short_time_slices() -> None:
    """From Linux 6.12 on, a thread with a short time slice is woken ahead of others. Any user may ask."""
    if sys.platform == "linux" and (call := SCHED_SETATTR.get(platform.machine())):
        # struct sched_attr: size, policy, flags, nice, priority, runtime, deadline, period
        values = (48, os.SCHED_OTHER, SCHED_FLAG_RESET_ON_FORK, os.nice(0), 0, SLICE_NS, 0, 0)
        ctypes.CDLL(None).syscall(call, 0, struct.pack("IIQiIQQQ", *values), 0)
