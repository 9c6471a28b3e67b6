"""Knowledge discovery: associations, clusters, deviations, and `discover`, which is the whole process."""

from typing import Any


def __getattr__(name: str) -> Any:
    if name != "discover":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from kbl.learn.discovery.process import discover  # on first use, since it imports every learner and picture

    return discover
