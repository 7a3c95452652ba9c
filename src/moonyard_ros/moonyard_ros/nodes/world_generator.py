"""The node that turns a scenario and a seed into a bundle with a world.sdf."""

import hashlib
import shutil
from pathlib import Path

from moonyard_interfaces.srv import GenerateWorld

from moonyard.runtime.scratch import Scratch
from moonyard.world import World
from moonyard_ros.nodes.base import InstanceNode, run

TEMPORARY_BUNDLES = 8


class WorldGenerator(InstanceNode):
    def __init__(self) -> None:
        super().__init__("world_generator")
        self._scenario = self.declare_scenario()
        folder = self.declare(
            "folder",
            "",
            f"Where bundles are kept. Empty: a temporary folder with the last {TEMPORARY_BUNDLES}.",
        )
        self._temporary = None if folder else Scratch()
        self._folder = self._temporary.path / "worlds" if self._temporary else Path(folder)
        self.serve(GenerateWorld, "generate_world", self._generate)

    def _generate(self, request: GenerateWorld.Request, response: GenerateWorld.Response) -> None:
        scenario = self._scenario(request.scenario)
        digest = hashlib.sha256(scenario.to_text().encode()).hexdigest()[:8]
        world = World.draw(scenario, request.seed).central
        bundle = world.save(self._folder / f"{request.seed}-{digest}")
        response.bundle = str(bundle)
        if self._temporary:
            bundles = sorted(self._folder.iterdir(), key=lambda path: path.stat().st_mtime_ns)
            for old in bundles[:-TEMPORARY_BUNDLES]:
                shutil.rmtree(old)


def main() -> None:
    run(WorldGenerator)


if __name__ == "__main__":
    main()
