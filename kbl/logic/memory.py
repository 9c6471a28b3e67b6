"""Python's cycle collector keeps rescanning all rows while millions are being made, though they hold no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY = 100_000


@contextmanager
def collector_paused() -> Iterator[None]:
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            if gc.get_count()[0] > _MANY and not gc.get_freeze_count():
                gc.freeze()  # and unfreeze: what was made counts as old, without a scan for each generation
                gc.unfreeze()
            gc.enable()
