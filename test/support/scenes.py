"""Bodies, worlds and drives that several tests use."""

import hashlib

import gymnasium
import numpy as np

import moonyard
from moonyard.engines.gazebo.engine import GazeboEngine
from moonyard.engines.gazebo.renderer import GazeboRenderer
from moonyard.rendering.renderer import RenderScene
from moonyard.robots import Body, Model, load_robot
from moonyard.robots.model import Link, Shape
from moonyard.state import Command, Pose
from moonyard.tasks.ground.surface import pose_on_ground

NAVIGATE = "moonyard/Navigate-v0"
ROVER = load_robot("rover")
ROVER_MASS = 24.0
GAZEBO_CAMERAS = GazeboRenderer()


def ball(name, position, radius=0.05):
    inertia = 0.4 * radius**2
    shapes = (Shape("sphere", (radius,)),)
    link = Link("ball", 1.0, inertia=(inertia, 0, 0, inertia, 0, inertia), collisions=shapes)
    return Body(name, Model((link,)), Pose(position))


def rover(world, x=0.0, y=0.0, heading=0.0, lift=0.0, robot=ROVER, name="robot"):
    pose = pose_on_ground(world, robot, x, y, heading)
    pose = Pose(np.add(pose.position, (0, 0, lift)), pose.orientation)
    return robot.body(name, pose)


def flat(**overrides):
    """The flat preset; `physics__gravity=3` sets physics.gravity."""
    return moonyard.generate("flat", 0, {k.replace("__", "."): v for k, v in overrides.items()})


def driving(robot, speed, turn_rate):
    """The motor targets for a speed and a turn rate, as an engine takes them."""
    return Command(robot.drive.motor_targets(speed, turn_rate))


def hold(engine, seconds, command=None):
    """The robot's state after a constant command."""
    for _ in range(round(seconds * 10)):
        state = engine.step({"robot": command} if command else {})
    return state.bodies["robot"]


def picture(engine, camera, depth=False):
    """An engine's present state, through Gazebo's cameras if it is Gazebo and else the renderer."""
    (world, state), bodies = engine._running(), list(engine._bodies.values())
    if isinstance(engine, GazeboEngine):
        return GAZEBO_CAMERAS.render(world, bodies, state, camera, depth)
    robots = [(body.model, state.bodies[body.name]) for body in bodies]
    frame = RenderScene(world, robots, state.props, has_surroundings=False).render(camera)
    return frame.depth if depth else frame.rgb


def trajectory(env, seed, steps=40):
    """A digest of every bit that an episode returns under fixed actions."""
    observation, info = env.reset(seed=seed)
    digest = hashlib.sha256(observation.tobytes() + repr(info["parameters"]).encode())
    start = info["position"]
    for action in np.random.default_rng(5).uniform((0.2, -1), 1, (steps, 2)).astype(np.float32):
        observation, reward, terminated, truncated, info = env.step(action)
        digest.update(observation.tobytes() + info["position"].tobytes())
        digest.update(repr((reward, terminated, truncated)).encode())
    assert np.linalg.norm(info["position"] - start) > 0.3
    return digest.hexdigest()


def make(**arguments):
    return gymnasium.make(NAVIGATE, **arguments)
