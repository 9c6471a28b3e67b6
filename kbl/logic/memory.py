"""Python's cycle collector keeps rescanning all rows while millions are being made, though they hold no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY = 100_000


@contextmanager
def collector_paused() -> Iterator[None]:
    was_running = gc.isenabled()
    try:
        gc.disable()
        yield
    finally:
        if was_running:
            try:  # Ctrl-C may come after any call
                _age_the_young()
            finally:
                gc.enable()


def _age_the_young() -> None:
    """What was made then counts as old, without a scan for each generation."""
    if gc.get_count()[0] > _MANY and not gc.get_freeze_count():
        try:
            gc.freeze()
        finally:
            gc.unfreeze()
