"""Shares work among the processor's cores, which NumPy can use at once because it releases the interpreter's lock."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

CORES = min(4, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def for_each(tasks: Iterable[T], work: Callable[[T], None], threads: int = CORES) -> None:
    """Tasks are drawn one at a time, as threads come free. After an exception, Ctrl-C included, none is begun."""
    remaining, lock, stop = iter(tasks), threading.Lock(), threading.Event()
    failures: list[BaseException] = []

    def serve() -> None:
        try:
            while not stop.is_set():
                with lock:
                    task = next(remaining, None)
                if task is None:
                    return
                work(task)
        except BaseException as failure:
            stop.set()
            failures.append(failure)

    helpers = [threading.Thread(target=serve, daemon=True) for _ in range(threads - 1)]
    try:
        for helper in helpers:
            helper.start()
        serve()
        for helper in helpers:
            helper.join()
        if failures:
            raise failures[0]
    finally:
        stop.set()
        failures.clear()  # or a failure, its frames and this list would keep each other and their arrays in memory
