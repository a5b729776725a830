"""Sharing this machine's cores, memory and GPUs among the steps that run at once."""

from dataclasses import dataclass, field
from typing import NamedTuple

from copylab.errors import counted


class Demand(NamedTuple):
    cores: int | None = 1  # None takes an even share of those that are free
    memory: int = 0
    gpus: int = 0  # any of the machine's
    named_gpus: tuple[str, ...] = ()  # just these


class Share(NamedTuple):
    cores: int
    memory: int
    gpus: tuple[str, ...]

    def __str__(self) -> str:
        cores = counted(self.cores, "core") if self.cores else "cluster"
        return f"{cores}, GPU {' '.join(self.gpus)}" if self.gpus else cores


@dataclass
class Machine:
    cores: int
    memory: int
    gpus: list[str]
    shares: list[Share] = field(default_factory=list)

    def take(self, demand: Demand, rivals: int) -> Share | None:
        """Return None if the step must wait. `rivals` counts the steps that could start now.

        A step that wants more cores or memory than there are gets all, and so runs alone.
        """
        free_cores = self.cores - sum(share.cores for share in self.shares)
        free_memory = self.memory - sum(share.memory for share in self.shares)
        busy = {gpu for share in self.shares for gpu in share.gpus}
        gpus = [gpu for gpu in self.gpus if gpu not in busy][: demand.gpus]
        even = max(free_cores // rivals, 1)
        cores = even if demand.cores is None else min(demand.cores, self.cores)
        share = Share(cores, min(demand.memory, self.memory), (*gpus, *demand.named_gpus))
        if share.cores > free_cores or share.memory > free_memory:
            return None
        if len(gpus) < demand.gpus or busy.intersection(demand.named_gpus):
            return None
        self.shares.append(share)
        return share

    def give_back(self, share: Share) -> None:
        self.shares.remove(share)
