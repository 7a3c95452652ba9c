"""Camera images for visual observations. They do not depend on the engine."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Box

from moonyard.engines.gazebo.renderer import GazeboRenderer
from moonyard.envs.robot_episode import RobotEpisode
from moonyard.errors import MoonyardError, suggest
from moonyard.pose import Pose
from moonyard.rendering.exposure import LUMINANCE
from moonyard.rendering.panorama import Panorama
from moonyard.robots import Body, Robot
from moonyard.robots.sensors import ImageSensor, RgbdCamera, SurroundCamera
from moonyard.sensors.cameras import lens
from moonyard.state import Moment, State
from moonyard.world.camera import Camera, Lens
from moonyard.world.settings import Settings

ONBOARD = {"body": "camera", "wrist": "wrist_camera"}
"""The robot's sensor key for each onboard camera."""
SCENE = RgbdCamera(fov=Lens.fov, max_range=100)
SIZES = range(8, 1025)


@dataclass(frozen=True)
class CameraObserver:
    cameras: dict[str, ImageSensor | SurroundCamera]
    mounts: dict[str, tuple[str, str]]
    """The key in the robot file, and the eye, of each camera that is one of the robot's sensors."""
    size: int
    """The image height and width, in pixels. A panorama is as high, and several times as wide."""
    keys: frozenset[str]
    """The images that are wanted, such as `body_rgb`. Colours that are not are never rendered."""
    gazebo: GazeboRenderer | None = None
    """What draws the colours, instead of moonyard's renderer."""

    @classmethod
    def of(
        cls, robot: Robot, observations: str, names: Sequence[str] | None, size: int, scene: bool
    ) -> Self | None:
        """Validate the camera arguments and build the observer, or return None for "state".

        `scene` says whether the scene camera is among the default ones.
        """
        if observations not in ("state", "visual"):
            raise MoonyardError(
                f"observations: should be 'state' or 'visual', not {observations!r}."
            )
        if observations == "state":
            if names is not None:
                raise MoonyardError("cameras: need observations to be 'visual'.")
            return None
        if type(size) is not int or size not in SIZES:
            raise MoonyardError(
                f"image_size: should be from 8 to {SIZES[-1]} pixels, not {size!r}."
            )
        sensors, aliases = robot.settings.sensors, {key: name for name, key in ONBOARD.items()}
        mounts = {
            "_".join(filter(None, (aliases.get(key, key), eye))): (key, eye)
            for key, sensor in sensors.mounted().items()
            if isinstance(sensor, ImageSensor)
            for eye in sensor.eyes
        }
        known: dict[str, ImageSensor | SurroundCamera] = {"scene": SCENE}
        known |= {name: getattr(sensors, key) for name, (key, _) in mounts.items()}
        asked = [k for k in known if scene or k != "scene"] if names is None else names
        asked = [asked] if isinstance(asked, str) else asked
        if not (asked or names is not None):
            raise MoonyardError(f"observations: {robot.source} has no camera. Give it one.")
        pairs = {key: [f"{key}_left", f"{key}_right"] for key, eye in mounts.values() if eye}
        chosen = [one for name in asked for one in pairs.get(name, [name])]
        if surround := sensors.surround_camera:
            known["surround"] = surround  # not a default, since it costs as much as six cameras
        keys = {k + end for k in chosen for end in (("_rgb", "_depth") if k in known else ("",))}
        chosen = [k if k in known else re.sub("_(rgb|depth)$", "", k) for k in chosen]
        for name in set(chosen) - set(known):
            raise MoonyardError(f"cameras: {robot.source} has no '{name}'. {suggest(name, known)}")
        return cls({name: known[name] for name in chosen}, mounts, size, frozenset(keys))

    def lens(self, name: str, settings: Settings | None = None) -> Lens:
        sensor = self.cameras[name]
        if isinstance(sensor, SurroundCamera):
            return Panorama.of(sensor, self.size)
        own = lens(sensor, settings if name in self.mounts else None)
        return replace(own, width=self.size, height=self.size)

    def check(self, settings: Settings) -> None:
        for name in self.cameras:
            (own := self.lens(name, settings)).check(f"the square image of the camera '{name}': ")
            is_curved = isinstance(own, Panorama) or own.distortion
            if self.gazebo and is_curved and f"{name}_rgb" in self.keys:
                raise MoonyardError(
                    f"renderer: Gazebo's cameras have no distortion or panorama, as '{name}' has."
                )

    def max_range(self, name: str) -> float:
        return getattr(self.cameras[name], "max_range", SCENE.max_range)

    def boxes(self) -> dict[str, Any]:
        """Return the observation space of each RGB and depth image, by key."""
        boxes: dict[str, Any] = {}
        for name in self.cameras:
            shape = self.lens(name).height, self.lens(name).width
            boxes[f"{name}_rgb"] = Box(0, 255, (*shape, 3), np.uint8)
            boxes[f"{name}_depth"] = Box(0, self.max_range(name), shape, np.float32)
        return {key: box for key, box in boxes.items() if key in self.keys}

    def camera(self, name: str, robot_episode: RobotEpisode, then: Moment) -> Camera:
        sensor, sensors = self.cameras[name], robot_episode.sensors
        if isinstance(sensor, SurroundCamera):
            pose = then.body.pose @ Pose(sensor.position)
        elif name in self.mounts:
            key, eye = self.mounts[name]
            pose = sensors.cameras.camera(key, then.body, eye).pose
        else:
            pose = robot_episode.task.view(then).pose
        return Camera(pose, self.lens(name, sensors.world.settings))

    def render(self, robot_episode: RobotEpisode, then: Moment) -> dict[str, np.ndarray]:
        cameras, pictures = robot_episode.sensors.cameras, {}
        scene = cameras.scene(then)
        for name in self.cameras:
            camera, farthest = self.camera(name, robot_episode, then), self.max_range(name)
            if self.gazebo and f"{name}_rgb" in self.keys:
                pictures[f"{name}_rgb"] = self._from_gazebo(name, camera, robot_episode, then)
            if self.gazebo or f"{name}_rgb" not in self.keys:
                if f"{name}_depth" in self.keys:
                    pictures[f"{name}_depth"] = np.minimum(
                        scene.depth(camera), np.float32(farthest)
                    )
                continue
            frame = scene.render(camera)
            key, eye = self.mounts.get(name, ("", ""))
            image = cameras.image(key, frame, then.time, eye) if key else frame.rgb
            pictures[f"{name}_rgb"] = image if image.shape[2] == 3 else image.repeat(3, axis=2)
            if f"{name}_depth" in self.keys:
                pictures[f"{name}_depth"] = np.minimum(frame.depth, np.float32(farthest))
        return pictures

    def _from_gazebo(
        self, name: str, camera: Camera, robot_episode: RobotEpisode, then: Moment
    ) -> np.ndarray:
        assert self.gazebo
        states = {str(index): one for index, one in enumerate((then.body, *then.others))}
        bodies = [Body(key, robot_episode.robot.model, one.pose) for key, one in states.items()]
        state = State(then.time, states, then.props)
        image = self.gazebo.render(robot_episode.sensors.world, bodies, state, camera)
        if getattr(self.cameras[name], "is_mono", False):
            image[:] = (image @ np.array(LUMINANCE)).round()[..., None]
        return image
