"""The worker that renders all views of one world and encodes them as files."""

import io
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PIL import Image

from moonyard.assets.materials.images import png
from moonyard.datasets.perception import coco
from moonyard.datasets.perception.labels import CraterRule, Labeller
from moonyard.datasets.perception.preview import class_colours
from moonyard.datasets.perception.viewpoints import CameraSampler
from moonyard.datasets.splits import SplitFractions
from moonyard.envs.episode import first_task
from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.rendering.exposure import Exposure, to_image
from moonyard.rendering.renderer import RenderScene
from moonyard.robots import Model, Robot
from moonyard.robots.sensors import OPTICAL, ColourCamera
from moonyard.runtime.jobs import SeedResult, SeedWorker
from moonyard.seed import Seed
from moonyard.sensors.cameras import lamps, lens
from moonyard.state import BodyState
from moonyard.tasks.registry import TaskSpec
from moonyard.tasks.selection import chosen_task
from moonyard.world import World
from moonyard.world.camera import Camera
from moonyard.world.packed_scenario import PackedScenario
from moonyard.world.props import Prop
from moonyard.world.sky import under_sky
from moonyard.world.world import Region

MAX_INSTANCES = 2**16 - 1


@dataclass(frozen=True)
class CaptureSettings:
    views: int
    """The number of views of each world."""
    camera_sampler: CameraSampler
    craters: CraterRule
    shares: SplitFractions
    min_area: int
    """The number of pixels that an object must cover to get an annotation."""
    baseline: float | None = None
    """The distance in m to a second camera on the right, if there is one."""
    task: TaskSpec | None = None
    """The task whose robot and props appear as they start, if any."""
    robot: Robot | None = None


def frame_name(seed: int, view: int) -> str:
    return f"{seed:06d}_{view:03d}"


class CaptureWorker(SeedWorker):
    def __init__(self, packed: PackedScenario, capture: CaptureSettings, groups: list[str]) -> None:
        self._packed, self._scenario = packed, packed.unpack()
        self._capture, self._groups = capture, groups

    def produce(self, seed: int) -> SeedResult:
        files: dict[str, bytes] = {}
        whole = World.draw(self._scenario, seed)
        region = Region(world := whole.central)
        robots: list[tuple[Model, BodyState]] = []
        if (spec := self._capture.task) and (robot := self._capture.robot):
            task = first_task(whole, robot, chosen_task(spec.task, self._scenario.document))
            region = whole.region(*task.start.position[:2])
            start = robot.body("", region.local(task.start)).start
            robots.append((robot.model, replace(start, lights=robot.has("lights"))))
            world = _with_props(region, (*whole.props, *task.props))
        origin = region.x, region.y, 0.0
        labeller = Labeller(world, self._groups, self._capture.craters, robots, origin)
        for view in range(self._capture.views):
            files |= self._view(region._replace(world=world), robots, labeller, view)
        notes = {"split": self._capture.shares.split(world), "parameters": dict(world.parameters)}
        return SeedResult(seed, notes, files)

    def _view(
        self, region: Region, robots: list[tuple[Model, BodyState]], labeller: Labeller, view: int
    ) -> dict[str, bytes]:
        world = region.world
        seed = Seed(world.seed).child("view", view)
        drawn, _ = self._scenario.resolve(seed.child("sun").integer())
        drawn = under_sky(drawn, world.site)
        sun, baseline = drawn.sun, self._capture.baseline
        lit = replace(
            world,
            settings=world.settings.model_copy(
                update={"sun": sun, "sky": drawn.sky, "camera": drawn.camera}
            ),
        )
        sensor = ColourCamera()
        camera = self._capture.camera_sampler.draw(lit, seed.child("camera"), robots)
        camera = Camera(
            camera.pose, replace(camera.lens, distortion=lens(sensor, drawn).distortion)
        )
        lights = lamps(self._capture.robot, robots[0][1]) if self._capture.robot else []
        scene, exposure = RenderScene(lit, robots, lamps=lights), Exposure.of(lit.settings, sensor)
        frame = scene.render(camera)
        labels = labeller.label(frame, camera)
        if len(labels.things) > MAX_INSTANCES:
            raise MoonyardError(
                f"seed {world.seed}: one view shows over {MAX_INSTANCES:,} things. "
                "Lower --altitude, or raise terrain.rocks.min_diameter."
            )
        semantic = Image.fromarray(labels.semantic)
        semantic.putpalette(class_colours(256).tobytes())
        np.save(depth := io.BytesIO(), frame.depth)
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
            "camera_to_world": _matrix(camera.pose @ OPTICAL, region),
            "sun": sun.model_dump(),
        }
        if camera.lens.distortion:
            image["distortion"] = list(camera.lens.distortion)
        pair = {}
        if baseline:
            right = scene.render(Camera(camera.pose @ Pose((0, -baseline, 0)), camera.lens))
            image |= {"right_file": f"right/{stem}.png", "baseline": baseline}
            pair[image["right_file"]] = png(to_image(right.light, exposure, seed.child("right")))
        things = coco.annotations(labels, self._capture.min_area)
        return {
            **pair,
            image["file_name"]: png(to_image(frame.light, exposure, seed.child("noise"))),
            image["depth_file"]: depth.getvalue(),
            image["semantic_file"]: png(semantic),
            image["instance_file"]: png(labels.instance.astype(np.uint16)),
            f"frames/{stem}.json": json.dumps({"image": image, "annotations": things}).encode(),
        }


def _with_props(region: Region, props: Iterable[Prop]) -> World:
    """Return a region as a world, with those props of the whole world that lie in it."""
    world, moved = region.world, [replace(one, pose=region.local(one.pose)) for one in props]
    if region.x or region.y:
        moved = [one for one in moved if np.abs(one.pose.position[:2]).max() < world.size / 2]
    return replace(world, props=tuple(moved))


def _matrix(pose: Pose, region: Region) -> list[list[float]]:
    """Return a pose in a region as a matrix in the whole world's frame."""
    position = np.add(pose.position, (region.x, region.y, 0))
    return [*np.column_stack([pose.rotation, position]).tolist(), [0.0, 0.0, 0.0, 1.0]]
