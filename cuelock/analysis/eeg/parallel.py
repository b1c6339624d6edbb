"""Working on several recordings at once."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import psutil

from cuelock.processes import process_map, usable_cores

Job = TypeVar("Job")
Result = TypeVar("Result")
BYTES_PER_PROCESS = 2**30


def map_recordings(work: Callable[[Job], Result], jobs: Sequence[Job], *, parallel: bool) -> Iterator[Result]:
    """Yield the results in order, from as many processes as the cores and the free memory allow."""
    room = psutil.virtual_memory().available // BYTES_PER_PROCESS
    with process_map(min(len(jobs), usable_cores(), room) if parallel else 1) as shared_map:
        yield from shared_map(work, jobs)
