"""What a robot's cameras see."""

import math
from dataclasses import dataclass

import numpy as np

from moonyard.pose import Pose
from moonyard.rendering.exposure import Exposure, to_image
from moonyard.rendering.geometry import payload_drawable
from moonyard.rendering.renderer import Frame, RenderScene
from moonyard.rendering.shadows import Lamp
from moonyard.robots import Robot
from moonyard.robots.parts import Bucket, Lights
from moonyard.robots.sensors import ImageSensor, frame
from moonyard.seed import Seed
from moonyard.soil.ground import DeformableGround
from moonyard.state import BodyState, Moment
from moonyard.world import World
from moonyard.world.camera import Camera, Lens
from moonyard.world.settings import Settings

PAYLOAD_SHADE = 0.6
"""The colour of soil in a bucket, which is drawn as paint, relative to the ground's setting."""


def lens(camera: ImageSensor, settings: Settings | None = None) -> Lens:
    """Return a camera's lens, with the distortion that an episode's settings add."""
    k1, *others = (*camera.distortion, 0.0, 0.0, 0.0, 0.0, 0.0)[:5]
    distortion = (k1 + (settings.camera.distortion if settings else 0), *others)
    return Lens(camera.width, camera.height, camera.fov, distortion if any(distortion) else ())


def lamps(robot: Robot, body: BodyState) -> list[Lamp]:
    """Return a robot's lamps, if they are switched on."""
    base = robot.model.links[0].name
    lights = robot.part(Lights).settings.lights if body.lights else {}
    return [
        Lamp(robot.link_pose(light.link or base, body) @ light.pose, light.power, light.fov)
        for light in lights.values()
    ]


@dataclass(frozen=True)
class Cameras:
    """One robot's cameras during one episode.

    Methods take a camera's key in the robot file, and for a stereo pair the `eye`, left or right.
    """

    world: World
    robot: Robot
    seed: Seed
    ground: DeformableGround | None = None

    def scene(self, now: Moment) -> RenderScene:
        """Return the world at a moment, with every robot and the lights that are on."""
        bodies = now.body, *now.others
        lit = [lamp for body in bodies for lamp in lamps(self.robot, body)]
        robots = [(self.robot.model, body) for body in bodies]
        scene = RenderScene(self.world, robots, now.props, lit, ground=self.ground, time=now.time)
        settings = self.world.settings
        for body in bodies:
            if body.payload and settings.soil:
                bucket = self.robot.part(Bucket)
                # In tenths, so that few meshes are made.
                share = (
                    math.ceil(10 * body.payload / settings.soil.density / bucket.tool.capacity) / 10
                )
                colour = tuple(PAYLOAD_SHADE * one for one in settings.appearance.colour("ground"))
                heap = payload_drawable(
                    bucket.tool.width, min(share, 1) * bucket.tool.capacity, colour
                )
                scene.add(heap, [bucket.edge(self.robot.model, body)])
        return scene

    def camera(self, name: str, body: BodyState, eye: str = "") -> Camera:
        sensor: ImageSensor = getattr(self.robot.settings.sensors, name)
        pose = self.robot.model.link_pose(frame(name), body.pose, body.joint_positions)
        return Camera(
            pose @ Pose((0, sensor.eyes[eye], 0)) if eye else pose,
            lens(sensor, self.world.settings),
        )

    def image(self, name: str, rendered: Frame, time: float, eye: str = "") -> np.ndarray:
        """Return a frame as a camera records it: uint8 [row, column, channel], with its noise."""
        exposure = Exposure.of(self.world.settings, getattr(self.robot.settings.sensors, name))
        seed = self.seed.child(name, "image", eye, f"{time:.6f}") if exposure.full_well else None
        return to_image(rendered.light, exposure, seed)
