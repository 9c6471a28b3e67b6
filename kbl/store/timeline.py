"""The present state of a knowledge base, the states before it, and who is told when it changes."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from kbl.logic.errors import InputError, LimitError
from kbl.logic.limits import Limits
from kbl.store.queries import is_cluttered, uncluttered
from kbl.store.raised import RAISED
from kbl.store.state import State

UNDO_STEPS = 100
MAX_REACTIONS = 10_000

Listener = Callable[[State, State], None]
"""Takes the state before a change and the state after it."""
Past = tuple[tuple[str, State], ...]
"""Each change, oldest first, with the state before it."""


class Timeline:
    """Readers take `state` at any time. A writer holds `lock` from reading the state until it has moved on."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.lock = threading.RLock()
        self.listeners: tuple[Listener, ...] = ()
        self.saved_edition: object = None
        self._past: Past = ()
        self._notifying = False

    @property
    def unsaved(self) -> bool:
        return self.state.edition not in (None, self.saved_edition)

    def rebase(self, state: State, file: Path) -> None:
        """`state` is a fresh load of a file that was saved over. The states before it now differ from that file."""

        def rebased(old: State) -> State:
            history = replace(state.history, labelled=old.history.labelled, frames=old.history.frames)
            return replace(old, history=history, edition=object()) if file in old.history.stamps else old

        self.state, self._past = state, tuple((description, rebased(old)) for description, old in self._past)

    def present(self) -> State:
        """The state, ready for a new piece of work."""
        RAISED.by_call.clear()
        if is_cluttered(self.state):
            with self.lock:
                self.state = uncluttered(self.state)
        return self.state

    def listen(self, listener: Listener) -> Callable[[], None]:
        """Returns a function that ends the listening."""

        def stop() -> None:
            with self.lock:
                self.listeners = tuple(other for other in self.listeners if other is not listener)

        with self.lock:
            self.listeners += (listener,)
        return stop

    def rederive(self, limits: Limits, keep: bool) -> None:
        """No change to the knowledge. With `keep`, the large derived relations stay."""
        with self.lock:
            self.state = self.state.remade(limits, self.state.model if keep else None)

    def advance(self, description: str, state: State) -> None:
        if self._notifying:  # a listener's change is part of the one that it heard of
            self.state = state
        else:
            # Only what was stated is kept for undo, since what was derived can be far larger.
            before = self.state.remade(state.model.limits)
            self._move(state, (*self._past[1 - UNDO_STEPS :], (description, before)))

    def undo(self) -> str:
        with self.lock:
            if not self._past or self._notifying:
                raise InputError.of("nothing-to-undo", "there is no change to take back")
            (description, before), model = self._past[-1], self.state.model
            self._move(before.remade(model.limits, model), self._past[:-1])
            return description

    def _move(self, state: State, past: Past) -> None:
        before = self.state, self._past
        try:
            self.state, self._past = state, past
            if self.listeners:
                self._notify(before[0])
        except BaseException:
            self.state, self._past, self._notifying = *before, False
            raise

    def _notify(self, heard: State) -> None:
        self._notifying = True
        for _ in range(MAX_REACTIONS):
            before, heard = heard, self.state
            for listener in self.listeners:
                listener(before, heard)
            if self.state.written is heard.written and self.state.edition is heard.edition:
                self._notifying = False
                return
        message = f"callbacks were still changing the knowledge base after {MAX_REACTIONS:,} rounds"
        raise LimitError.of("limit", message, hint="make the callbacks stop undoing or feeding each other")
