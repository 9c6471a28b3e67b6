"""What a knowledge base holds at one moment, and how files and changes make the next moment."""

from typing import TYPE_CHECKING

from kbl.logic.lazy import on_first_use

if TYPE_CHECKING:
    from kbl.store import callbacks as callbacks
    from kbl.store import edits as edits
    from kbl.store import lessons as lessons
    from kbl.store import records as records
    from kbl.store import reloading as reloading
    from kbl.store import retracting as retracting
    from kbl.store import saving as saving
    from kbl.store import writing as writing
else:
    __getattr__ = on_first_use(
        __name__, "callbacks", "edits", "lessons", "records", "reloading", "retracting", "saving", "writing"
    )
