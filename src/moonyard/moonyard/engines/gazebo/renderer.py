"""Renders images with Gazebo's cameras.

Rendering runs in a separate process that mirrors the simulation state. As a result, the physics
never waits for rendering or loads a visual, rendering cannot change a trajectory, and any engine
can use this renderer.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from moonyard.engines.gazebo import bindings, sdf
from moonyard.engines.gazebo.process import GazeboProcess
from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.robots import Body, Model
from moonyard.state import State
from moonyard.storage.xmltree import add
from moonyard.world import World
from moonyard.world.camera import Camera, Lens
from moonyard.world.sdf.scene import Scene, prop_model


class GazeboRenderer:
    def __init__(self) -> None:
        self._process: GazeboProcess | None = None
        self._loaded: tuple[object, World, list[Model]] | None = None
        self._lenses: list[tuple[Lens, bool]] = []

    def render(
        self,
        world: World,
        bodies: Sequence[Body],
        state: State,
        camera: Camera,
        depth: bool = False,
    ) -> np.ndarray:
        """Return uint8 RGB [row, column, 3], or with `depth` float32 metres along the optical axis."""
        lens = camera.lens
        kind = replace(lens, distortion=()), depth
        if kind not in self._lenses:
            self._lenses, self._loaded = [*self._lenses[-7:], kind], None
        region = world.region(*camera.pose.position[:2])
        wanted = region.world.ground, world, [body.model for body in bodies]
        if self._process is None or not self._process.alive or self._loaded != wanted:
            self._process = self._load(region.world, bodies)
            self._loaded = wanted
        name = f"camera{self._lenses.index(kind)}"
        poses = {name: flattened(camera.pose), **visual_poses(bodies, state)}
        poses = {k: [x - region.x, y - region.y, *rest] for k, (x, y, *rest) in poses.items()}
        data = self._process.call("render", poses, f"/{name}")
        if depth:
            return np.frombuffer(data, np.float32).reshape(lens.height, lens.width).copy()
        return np.frombuffer(data, np.uint8).reshape(lens.height, lens.width, 3).copy()

    def abort(self) -> None:
        """Make a running `render` call fail immediately. Call this from another thread."""
        if child := self._process:
            child.kill()

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process = None

    def _load(self, world: World, bodies: Sequence[Body]) -> GazeboProcess:
        bindings.release()
        if self._process and self._process.needs_restart():
            self.close()
        self._process = self._process or GazeboProcess("render_server:RenderServer")
        scene = static_scene(world, bodies)
        for index, kind in enumerate(self._lenses):
            _add_camera(scene, f"camera{index}", *kind)
        self._process.load(sdf.finish(scene, Physics={}, Sensors={"render_engine": "ogre2"}))
        return self._process


def gazebo_renderer(name: str) -> GazeboRenderer | None:
    """Return Gazebo's renderer if a user's `renderer` setting names it, or None for moonyard's."""
    if name not in ("moonyard", "gazebo"):
        raise MoonyardError(f"renderer: should be 'moonyard' or 'gazebo', not {name!r:.80}.")
    return GazeboRenderer() if name == "gazebo" else None


def static_scene(world: World, bodies: Sequence[Body]) -> Scene:
    """Return a scene without collisions, in which each visible robot link is a separate model."""
    scene = Scene(world, visuals=True, collisions=False)
    scene.element.findall("physics/max_step_size")[0].text = "0.01"
    for index, body in enumerate(bodies):
        for number, link in enumerate(body.model.links):
            if link.visuals:
                sdf.add_visual_model(scene, f"body{index}_{number}", link)
    return scene


def visual_poses(bodies: Sequence[Body], state: State, suffix: str = "") -> dict[str, list[float]]:
    """Return the pose of each prop and robot link in `static_scene`, by model name.

    `suffix` is appended to the model names of the props.
    """
    rows = zip(state.props, state.props.array[:, :7].tolist(), strict=True)
    poses = {prop_model(name) + suffix: pose for name, pose in rows}
    for index, body in enumerate(bodies):
        now = state.bodies[body.name]
        placed = body.model.link_poses(now.pose, now.joint_positions)
        for number, link in enumerate(body.model.links):
            if link.visuals:
                poses[f"body{index}_{number}"] = flattened(placed[link.name])
    return poses


def flattened(pose: Pose) -> list[float]:
    """Return a pose as [x, y, z, qx, qy, qz, qw]."""
    return [float(value) for value in (*pose.position, *pose.orientation)]


def _add_camera(scene: Scene, name: str, lens: Lens, depth: bool) -> None:
    link = add(add(scene.element, "model", {"static": True}, name=name), "link", name="link")
    camera = {
        "horizontal_fov": math.radians(lens.fov),
        "image": {"width": lens.width, "height": lens.height, "anti_aliasing": 2},
        "clip": {"near": 0.05, "far": max(200, 3 * scene.world.size)},
    }
    # The sensor's rate must exceed the world's update rate, or Gazebo occasionally skips a frame.
    # Above 1000 Hz the period rounds to 0 ms, and Gazebo loops forever.
    kind = "depth_camera" if depth else "camera"
    add(
        link,
        "sensor",
        {"topic": f"/{name}", "update_rate": 1000, "camera": camera},
        name=name,
        type=kind,
    )
