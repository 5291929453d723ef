"""Spreading pure functions over the machine's cores."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 16

_inherited: tuple[Callable[[Any], Any], Sequence[Any]]


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], chunk: int = 256
) -> list[Result]:
    """Map in order, `chunk` items to a job. Work of one chunk stays in this process.

    Workers are forked, so `function` may be a closure and sees what the caller has loaded; only
    results are pickled. Forking is safe on Linux alone, so other systems use one core.
    """
    starts = range(0, len(items), chunk)
    workers = min(len(starts), _usable_cores())
    if workers < 2:
        return [function(item) for item in items]
    pool = ProcessPoolExecutor(
        workers, multiprocessing.get_context("fork"), _start_worker, (function, items, os.getpid())
    )
    try:
        chunks = pool.map(_run_chunk, starts, [chunk] * len(starts))
        return [result for results in chunks for result in results]
    finally:
        pool.shutdown(cancel_futures=True)


def _usable_cores() -> int:
    if sys.platform != "linux" or multiprocessing.current_process().daemon:
        return 1
    return min(len(os.sched_getaffinity(0)), MAX_WORKERS)


def _start_worker(function: Callable[[Any], Any], items: Sequence[Any], parent: int) -> None:
    global _inherited
    _inherited = function, items
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports Ctrl-C, once.
    threading.Thread(target=exit_with_parent, args=(parent,), daemon=True).start()


def exit_with_parent(parent: int) -> None:
    """Watch for a killed parent, whose workers would otherwise wait for ever."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _run_chunk(start: int, size: int) -> list[Any]:
    function, items = _inherited
    return [function(item) for item in items[start : start + size]]
