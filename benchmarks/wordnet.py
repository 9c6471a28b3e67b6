"""WordNet's noun hierarchy as a workload. The data comes from Debian's `wordnet-base`."""

import runpy
from pathlib import Path

_EXAMPLE = runpy.run_path(str(Path(__file__).parent.parent / "examples" / "wordnet.py"))


def hypernyms() -> list[tuple[str, str]]:
    """Each (kind, more general kind), by names such as dog.02084071."""
    return list(_EXAMPLE["read_hypernyms"]())
