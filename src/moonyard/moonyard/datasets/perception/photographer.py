"""All the views of one world, as files. Runs in a worker."""

import io
import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PIL import Image

from moonyard.assets.images import png
from moonyard.datasets.journal import Take
from moonyard.datasets.perception import coco
from moonyard.datasets.perception.labels import CraterRule, Labeller
from moonyard.datasets.perception.sheet import class_colours
from moonyard.datasets.perception.viewpoints import Tripod
from moonyard.datasets.splits import Shares
from moonyard.errors import DrawError, MoonyardError
from moonyard.robots.sensors import OPTICAL
from moonyard.seed import Seed
from moonyard.sensors.raytracer import photograph
from moonyard.state import NO_PROPS, Pose
from moonyard.world import World
from moonyard.world.luggage import Luggage

MAX_INSTANCES = 2**16 - 1


@dataclass(frozen=True)
class Shoot:
    views: int
    """Of each world."""
    tripod: Tripod
    craters: CraterRule
    shares: Shares
    min_area: int
    """Pixels that a thing must cover to get an annotation."""


def frame_name(seed: int, view: int) -> str:
    return f"{seed:06d}_{view:03d}"


class Photographer:
    def __init__(self, luggage: Luggage, shoot: Shoot, groups: list[str]) -> None:
        self._luggage, self._scenario = luggage, luggage.unpack()
        self._shoot, self._groups = shoot, groups

    def run(self, seed: int) -> Take:
        files: dict[str, bytes] = {}
        try:
            world = World.draw(self._scenario, seed)
            labeller = Labeller(world, self._groups, self._shoot.craters)
            for view in range(self._shoot.views):
                files |= self._view(world, labeller, view)
        except DrawError as error:
            return Take.lost(seed, error)
        notes = {"split": self._shoot.shares.split(world), "parameters": dict(world.parameters)}
        return Take(seed, notes, files)

    def _view(self, world: World, labeller: Labeller, view: int) -> dict[str, bytes]:
        seed = Seed(world.seed).child("view", view)
        sun = self._scenario.resolve(seed.child("sun").integer())[0].sun
        lit = replace(world, settings=world.settings.model_copy(update={"sun": sun}))
        camera = self._shoot.tripod.draw(lit, seed.child("camera"))
        photo = photograph(lit, (), NO_PROPS, camera)
        labels = labeller.label(photo, camera)
        if len(labels.things) > MAX_INSTANCES:
            raise MoonyardError(
                f"seed {world.seed}: one view shows over {MAX_INSTANCES:,} things. Lower --altitude, "
                "or raise terrain.rocks.min_diameter."
            )
        semantic = Image.fromarray(labels.semantic)
        semantic.putpalette(class_colours(256).tobytes())
        np.save(depth := io.BytesIO(), photo.depth)
        stem = frame_name(world.seed, view)
        image: dict[str, Any] = {
            "file_name": f"rgb/{stem}.png",
            "depth_file": f"depth/{stem}.npy",
            "semantic_file": f"semantic/{stem}.png",
            "instance_file": f"instance/{stem}.png",
            "width": camera.lens.width,
            "height": camera.lens.height,
            "seed": world.seed,
            "view": view,
            "intrinsics": camera.lens.intrinsics().tolist(),
            "camera_to_world": _matrix(camera.pose @ OPTICAL),
            "sun": sun.model_dump(),
        }
        things = coco.annotations(labels, self._shoot.min_area)
        return {
            image["file_name"]: png(photo.rgb),
            image["depth_file"]: depth.getvalue(),
            image["semantic_file"]: png(semantic),
            image["instance_file"]: png(labels.instance.astype(np.uint16)),
            f"frames/{stem}.json": json.dumps({"image": image, "annotations": things}).encode(),
        }


def _matrix(pose: Pose) -> list[list[float]]:
    return [*np.column_stack([pose.rotation, pose.position]).tolist(), [0.0, 0.0, 0.0, 1.0]]
