"""How much memory is left."""

from contextlib import suppress
from pathlib import Path


def free_memory() -> int:
    """The least of what the machine, a container and the process's own limits leave."""
    import psutil

    process = psutil.Process()
    used, free = process.memory_info(), [psutil.virtual_memory().available]
    for cap in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            free.append(int(Path("/sys/fs/cgroup", cap).read_text()) - used.rss + getattr(used, "shared", 0))
    if hasattr(process, "rlimit"):
        for resource, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                free.append(limit - taken)
    return max(min(free), 0)
