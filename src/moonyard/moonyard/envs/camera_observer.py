"""Camera images for visual observations. They are ray-traced, and so the same on every engine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Box

from moonyard.envs.robot_episode import RobotEpisode
from moonyard.errors import MoonyardError, suggest
from moonyard.rendering.panorama import Panorama
from moonyard.rendering.raytracer import render_frame
from moonyard.robots import Robot
from moonyard.robots.sensors import RgbdCamera, SurroundCamera
from moonyard.state import Moment, Pose
from moonyard.world.camera import Camera, Lens

ONBOARD = {"body": "camera", "wrist": "wrist_camera"}
"""The robot's sensor key for each onboard camera."""
SCENE = RgbdCamera(fov=Lens.fov, max_range=100)
SIZES = range(8, 1025)


@dataclass(frozen=True)
class CameraObserver:
    cameras: dict[str, RgbdCamera | SurroundCamera]
    size: int
    """The image height and width, in pixels. A panorama is as high, and several times as wide."""

    @classmethod
    def of(
        cls, robot: Robot, observations: str, names: Sequence[str] | None, size: int
    ) -> Self | None:
        """Validate the camera arguments and build the observer, or return None for "state"."""
        if observations not in ("state", "visual"):
            raise MoonyardError(
                f"observations: should be 'state' or 'visual', not {observations!r}."
            )
        if observations == "state":
            if names is not None:
                raise MoonyardError("cameras: need observations='visual'.")
            return None
        if type(size) is not int or size not in SIZES:
            raise MoonyardError(
                f"image_size: should be from 8 to {SIZES[-1]} pixels, not {size!r}."
            )
        mounted = {name: getattr(robot.settings.sensors, key) for name, key in ONBOARD.items()}
        known: dict[str, RgbdCamera | SurroundCamera] = {"scene": SCENE}
        known |= {name: camera for name, camera in mounted.items() if camera}
        others = robot.settings.sensors.model_extra or {}
        known |= {name: one for name, one in others.items() if isinstance(one, RgbdCamera)}
        chosen = list(known) if names is None else [names] if isinstance(names, str) else names
        if surround := robot.settings.sensors.surround_camera:
            known["surround"] = surround  # not a default, since it costs as much as six cameras
        for name in set(chosen) - set(known):
            raise MoonyardError(f"cameras: {robot.source} has no '{name}'. {suggest(name, known)}")
        return cls({name: known[name] for name in chosen}, size)

    def lens(self, name: str) -> Lens:
        sensor = self.cameras[name]
        if isinstance(sensor, SurroundCamera):
            return Panorama.of(sensor, self.size)
        return Lens(self.size, self.size, sensor.fov)

    def boxes(self) -> dict[str, Any]:
        """Return the observation space of each RGB and depth image, by key."""
        boxes: dict[str, Any] = {}
        for name, camera in self.cameras.items():
            lens = self.lens(name)
            shape = lens.height, lens.width
            boxes[f"{name}_rgb"] = Box(0, 255, (*shape, 3), np.uint8)
            boxes[f"{name}_depth"] = Box(0, camera.max_range, shape, np.float32)
        return boxes

    def camera(self, name: str, robot_episode: RobotEpisode, then: Moment) -> Camera:
        sensor, lens = self.cameras[name], self.lens(name)
        if isinstance(sensor, SurroundCamera):
            return Camera(then.body.pose @ Pose(sensor.position), lens)
        if name != "scene":
            return Camera(robot_episode.sensors.pose(ONBOARD.get(name, name), then.body), lens)
        return replace(robot_episode.task.view(then), lens=lens)

    def render(self, robot_episode: RobotEpisode, then: Moment) -> dict[str, np.ndarray]:
        robots = [(robot_episode.robot.model, body) for body in (then.body, *then.others)]
        pictures = {}
        for name, sensor in self.cameras.items():
            camera = self.camera(name, robot_episode, then)
            frame = render_frame(robot_episode.sensors.world, robots, then.props, camera)
            pictures[f"{name}_rgb"] = frame.rgb
            pictures[f"{name}_depth"] = np.minimum(frame.depth, np.float32(sensor.max_range))
        return pictures
