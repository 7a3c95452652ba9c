"""Writing many world bundles in parallel."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from moonyard.runtime.workers.executor import Executor
from moonyard.world.bundle.writing import bundle_files, check_replaceable, write_bundle
from moonyard.world.packed_scenario import PackedScenario
from moonyard.world.scenario import Scenario
from moonyard.world.world import World

TIMEOUT = 900.0


class BundleWorker:
    def __init__(self, packed: PackedScenario) -> None:
        self._packed, self._scenario = packed, packed.unpack()

    def run(self, seed: int) -> tuple[dict[str, Any], dict[str, bytes]]:
        world = World.draw(self._scenario, seed).exported
        return {
            "seed": seed,
            "craters": len(world.craters),
            "rocks": len(world.rocks),
        }, bundle_files(world)


def generate_all(
    scenario: Scenario, folders: Mapping[int, Path], executor: Executor
) -> Iterator[dict[str, Any]]:
    """Write each seed's bundle to its folder on this machine, and yield a summary of it."""
    for folder in folders.values():
        check_replaceable(folder.expanduser())
    packed = PackedScenario.pack(scenario, executor.remote)
    results: Iterator[Any]
    if executor.remote or min(executor.workers, len(folders)) > 1:
        results = executor.map(f"{__name__}:BundleWorker", (packed,), folders, TIMEOUT)
    else:
        results = map(BundleWorker(packed).run, folders)
    for summary, files in results:
        yield {**summary, "bundle": str(write_bundle(files, folders[summary["seed"]]))}
