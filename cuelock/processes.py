"""Sharing work among the PC's cores, and telling how much of it is done."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from typing import Any

# Each process loads its own copy of the libraries, so more would mostly take memory.
MOST_PROCESSES = 8
OnProgress = Callable[[int, int], object]
"""It is told how many steps are done, and how many there are."""


def usable_cores() -> int:
    return min(os.cpu_count() or 1, MOST_PROCESSES)


@contextmanager
def process_map(processes: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """Give a `map` that uses this many processes. At the end, work that has not begun is dropped."""
    if processes < 2:
        yield map
        return
    pool = ProcessPoolExecutor(processes, get_context("spawn"))
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
