"""How far a robot on the ground is from colliding, tipping over and losing its grip."""

import math
from collections.abc import Sequence

import numpy as np

from moonyard.robots import Robot
from moonyard.state import Moment
from moonyard.tasks.ground.prop_outlines import outlines
from moonyard.world import World

TIPPED = math.radians(50)
SLIP_SECONDS, SLIP_SAMPLES = 4.0, 5
"""Slip is a mean over this time, since wheels slip briefly whenever they change speed."""
RIM = np.exp(1j * np.linspace(0, math.tau, 16, endpoint=False))


def clearance(world: World, robot: Robot, now: Moment) -> float:
    """Return the gap to the nearest obstacle, in units of the robot's radius and at most 1.

    Obstacles are the scenario's rocks and props that are too tall to cross, as seen from above.
    """
    x, y, _ = now.body.pose.position
    things = world.rocks_near(x, y, 2 * robot.radius)
    if world.props:
        things = np.concatenate([things, outlines(world, now.props)])
    is_near = np.hypot(things["x"] - x, things["y"] - y) < 2 * robot.radius + things["diameter"] / 2
    things = things[is_near & (things["exposed"] > robot.locomotion.max_step)][:, None]
    if not len(things):
        return 1.0
    rims = (things["diameter"] * RIM.real + 1j * things["width"] * RIM.imag) / 2
    rims = things["x"] - x + 1j * (things["y"] - y) + rims * np.exp(1j * things["yaw"])
    points, sides = rims.ravel() * np.exp(-1j * now.body.pose.heading), robot.outline.equations
    gaps = np.column_stack([points.real, points.imag]) @ sides[:, :2].T + sides[:, 2]
    return min(float(gaps.max(axis=1).min()) / robot.radius, 1.0)


def grip(robot: Robot, history: Sequence[Moment]) -> float:
    """Return 1 less the speed at which the wheels have lately slid, over the robot's speed limit."""
    drive, steps, sliding = robot.drive, history[-1].steps(SLIP_SECONDS), 0.0
    rows = robot.model.rows(drive.motors)
    is_steered = np.array([mode == "position" for mode in drive.motors.values()])
    for moment in history[: -steps - 1 : -max(steps // SLIP_SAMPLES, 1)][:SLIP_SAMPLES]:
        body = moment.body
        motors = np.where(is_steered, body.joint_positions[rows], body.joint_velocities[rows])
        ahead, left, _ = body.linear_velocity @ body.pose.rotation
        sliding += math.hypot(drive.kinematics.motion(motors)[0] - ahead, left)
    return 1 - sliding / SLIP_SAMPLES / drive.limits.speed
