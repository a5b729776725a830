"""Which of Dask's worker resources a task asks for."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

CPU, GPU, MEMORY = "CPU", "GPU", "MEMORY"

Resources = Mapping[str, float]


class Request(NamedTuple):
    cores: int | None = 1  # None is a whole worker's
    gpus: int = 0
    memory: int = 0


def place(request: Request, workers: Sequence[Resources]) -> Resources | None:
    """As much of the request as one worker can give. None if no worker has its GPUs.

    A resource that the workers do not declare is left out, since Dask would wait for it forever.
    """
    able = [offer for offer in workers if offer.get(GPU, 0) >= request.gpus]
    if not able:
        return None if request.gpus else {}
    usual = 1 if request.gpus else min((offer[CPU] for offer in able if CPU in offer), default=1)
    wanted = {MEMORY: request.memory, CPU: request.cores or usual, GPU: request.gpus}

    def granted(offer: Resources) -> tuple[float, ...]:
        return tuple(min(amount, offer.get(name, 0)) for name, amount in wanted.items())

    best = max(map(granted, able))
    return {name: amount for name, amount in zip(wanted, best, strict=True) if amount}
