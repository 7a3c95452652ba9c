"""Workers that are Ray actors."""

import itertools
from typing import Any

from moonyard.errors import MoonyardError
from moonyard.runtime.extras import require
from moonyard.runtime.workers.worker import Answer, Worker, WorkerLost, WorkerServer

ray = require("ray", "ray", "a Ray address")
_turns = itertools.count()


def connect(address: str) -> int:
    """Connect to a running cluster, unless already connected, and return its number of CPUs."""
    if address != "auto" and ":" not in address:
        raise MoonyardError(f"ray: '{address}' is not an address. Write host:port, or auto.")
    if not ray.is_initialized():
        try:
            ray.init(address, logging_level="ERROR", log_to_driver=False)
        except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
            raise MoonyardError(
                f"ray: no cluster answers at {address} ({error}). "
                "Start one with `ray start --head`."
            ) from None
    return max(1, int(ray.cluster_resources().get("CPU", 1)))


def _next_node() -> str:
    """Return the next node's id, cycling through the cluster's cores.

    Ray's own spread scheduling may put every idle actor on one node.
    """
    alive = [node for node in ray.nodes() if node["Alive"]]
    cores = sorted(
        (core, node["NodeID"])
        for node in alive
        for core in range(int(node["Resources"].get("CPU", 0)))
    )
    return str(cores[next(_turns) % len(cores)][1] if cores else alive[0]["NodeID"])


class RayWorker(Worker):
    def __init__(self) -> None:
        # It reserves no CPU, so that a lost node's workers still find room on the others.
        # Ray puts such an actor on a random node, unless its affinity is hard.
        strategies = ray.util.scheduling_strategies
        place = strategies.NodeAffinitySchedulingStrategy(_next_node(), soft=False)
        self._actor = (
            ray.remote(WorkerServer).options(num_cpus=0, scheduling_strategy=place).remote()
        )

    def submit(self, method: str, *arguments: Any) -> None:
        self._pending = self._actor.call.remote(method, arguments)

    def answered(self) -> bool:
        return bool(ray.wait([self._pending], timeout=0)[0])

    def close(self) -> None:
        if ray.is_initialized():
            ray.kill(self._actor)

    def _answer(self, timeout: float) -> Answer:
        try:
            return ray.get(self._pending, timeout=timeout)
        except ray.exceptions.RayError as error:
            raise WorkerLost(f"a Ray worker was lost: {error}") from None
