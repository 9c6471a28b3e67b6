"""Why an answer is yes, no or unknown."""

from typing import TYPE_CHECKING

from kbl.logic.lazy import on_first_use

if TYPE_CHECKING:
    from kbl.explain import changes as changes
    from kbl.explain import checking as checking
    from kbl.explain import consultation as consultation
    from kbl.explain import refusals as refusals
    from kbl.explain import why as why
else:
    __getattr__ = on_first_use(__name__, "changes", "checking", "consultation", "refusals", "why")
