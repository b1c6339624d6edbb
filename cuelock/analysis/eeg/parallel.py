"""Working on several recordings at once."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar

import psutil

Job = TypeVar("Job")
Result = TypeVar("Result")
MOST_PROCESSES, BYTES_PER_PROCESS = 8, 2**30


def map_recordings(work: Callable[[Job], Result], jobs: Sequence[Job], *, parallel: bool) -> Iterator[Result]:
    """Yield the results in order, from as many processes as the cores and the free memory allow."""
    room = psutil.virtual_memory().available // BYTES_PER_PROCESS
    processes = min(len(jobs), os.cpu_count() or 1, room, MOST_PROCESSES)
    if not parallel or processes < 2:
        yield from map(work, jobs)
        return
    with ProcessPoolExecutor(processes, get_context("spawn")) as pool:
        try:
            yield from pool.map(work, jobs)
        finally:
            pool.shutdown(cancel_futures=True)
