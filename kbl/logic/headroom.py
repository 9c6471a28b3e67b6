"""How much more memory the process can take. Linux kills one that takes too much, and Python may hang at the brink."""

import math
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

_OWN, _GROUPS = Path("/proc/self"), Path("/sys/fs/cgroup")


def free_memory() -> float:
    """In bytes, below the nearest of the machine's memory, a container's cap and `ulimit -v`. Infinite if unknown."""
    if sys.platform != "linux":
        return math.inf
    import resource

    try:
        mapped, resident = (int(pages) * resource.getpagesize() for pages in (_OWN / "statm").read_bytes().split()[:2])
    except OSError:
        return math.inf
    cap, _ = resource.getrlimit(resource.RLIMIT_AS)
    return min(_most_resident() - resident, math.inf if cap == resource.RLIM_INFINITY else cap - mapped)


@cache
def _most_resident() -> int:
    caps = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for file in _cap_files():
        with suppress(OSError, ValueError):  # a group without a cap has no file, or "max" in it
            caps.append(int(file.read_bytes()))
    return min(caps)


def _cap_files() -> list[Path]:
    """Those of the process's control group and of the groups above it, in versions 2 and 1 of the interface."""
    layouts = {"": (_GROUPS, "memory.max"), "memory": (_GROUPS / "memory", "memory.limit_in_bytes")}
    files = []
    with suppress(OSError):
        for line in os.fsdecode((_OWN / "cgroup").read_bytes()).splitlines():
            _, controller, path = line.split(":", 2)
            if controller in layouts:
                (root, name), group = layouts[controller], Path(path.lstrip("/"))
                files += [root / folder / name for folder in (group, *group.parents)]
    return files
