"""Long jobs: a progress bar, and work on several cores."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
CORES = int(os.environ.get("NUMBA_NUM_THREADS") or os.cpu_count() or 1)  # joblib's workers set it
DELAY = 3  # seconds before a progress bar


def progress(parts: Sequence[Item], label: str, least: int = 10) -> Iterable[Item]:
    """The parts of a job. With at `least` so many, a slow job gets a bar on standard error."""
    if len(parts) < least:
        return parts
    from tqdm import tqdm

    layout = "{l_bar}{bar:30}| {remaining} left"
    return tqdm(parts, label, delay=DELAY, leave=False, bar_format=layout)


def in_threads(
    work: Callable[[Item], Result], parts: Sequence[Item], threads: int, label: str, least: int = 10
) -> list[Result]:
    """Work on each part, with `progress`. With 0 threads, this one does the work."""
    pool = ThreadPoolExecutor(threads or 1)
    try:
        results = pool.map(work, parts) if threads else map(work, parts)
        return [next(results) for _ in progress(parts, label, least)]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
