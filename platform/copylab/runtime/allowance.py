"""The memory that this process may use, if `ulimit`, Slurm or a container has set a limit."""

import os
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_BYTES_A_WORKER, _AMPLE = 900 << 20, 16 << 30
_GROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def allowed_bytes() -> int | None:
    """The lowest limit, or None if there is none below the machine's own memory."""
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    limits = (*_resource_limits(), *_group_limits())
    return min((limit for limit in limits if limit < physical), default=None)


def workers_that_fit(cores: int) -> int:
    """Each worker has batches of its own in memory."""
    allowed = allowed_bytes()
    return cores if allowed is None else min(cores, max(allowed // _BYTES_A_WORKER, 1))


def reserve_little() -> None:
    """`ulimit` counts memory that is only set aside. Call this before the libraries are loaded."""
    if (limit := min(_resource_limits(), default=None)) is None:
        return
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own reserves a gigabyte
    # DuckDB's allocator would keep three times the addresses that it uses.
    os.environ.setdefault("DUCKDB_JE_MALLOC_CONF", "retain:false,dirty_decay_ms:0")
    if limit < _AMPLE:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each thread reserves 40 MB


def _resource_limits() -> Iterator[int]:
    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_DATA, resource.RLIMIT_AS))
    return (limit for limit in limits if limit != resource.RLIM_INFINITY)


def _group_limits() -> Iterator[int]:
    """Slurm sets the limit on the job's cgroup, which lies some levels above the task's."""
    with suppress(OSError):
        for entry in _OWN_GROUPS.read_text().splitlines():
            _, controllers, path = entry.split(":", 2)
            if controllers and "memory" not in controllers.split(","):
                continue
            name = "memory.limit_in_bytes" if controllers else "memory.max"  # version 1 or 2
            own = Path(path.lstrip("/"))
            for group in (own, *own.parents):
                with suppress(OSError, ValueError):  # it may be hidden, or say "max"
                    yield int((_GROUPS / controllers / group / name).read_text())
