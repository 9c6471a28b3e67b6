"""What the embedding program's functions have raised during this thread's latest query or change.

The engine may make a call several times, and its answer is right only if the call fails each time or never.
"""

import threading

from kbl.logic.terms import Row


class _Raised(threading.local):
    def __init__(self) -> None:
        self.by_call: dict[tuple[object, Row], Exception] = {}


RAISED = _Raised()
