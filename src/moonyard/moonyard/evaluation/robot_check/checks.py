"""The checks of a robot at rest, and of each of its parts."""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from moonyard.control.power import idle_load, lights_load
from moonyard.engines.engine import Engine
from moonyard.errors import MoonyardError
from moonyard.evaluation.robot_check.rig import Findings, Rig, flat_world
from moonyard.robots import Robot
from moonyard.robots.model import SERVO_SPEED
from moonyard.robots.parts import Bucket, Joints, Locomotion, Power
from moonyard.state import BodyState
from moonyard.tasks.ground.stability import tipping_angle

SHORTFALL = 0.7
"""The fraction of what was commanded below which a part counts as failing."""
FLOP = {"prismatic": 0.05, "revolute": 0.25, "continuous": 0.25}
"""How far an undriven joint may move while the robot settles, in m or rad."""
MAX_TILT = math.radians(5)
SAG = 0.8
"""The share of its height at home below which a robot's legs count as too weak."""
MAX_SECONDS = 20.0
"""The longest time that one movement is given."""


def check_robot(engine: Engine, robot: Robot, gravity: float) -> tuple[Findings, BodyState]:
    """Put a robot down and exercise each part. Also return its state after it had settled."""
    findings, world = Findings(), flat_world(robot, gravity)
    findings.problems += [change for change in robot.changes if change.startswith("the tool frame")]
    for change in (change for change in robot.changes if "may be in millimetres" in change):
        raise MoonyardError(
            f"{robot.source}: {change}. Give them in metres, or scale their meshes."
        )
    rig = Rig(engine, world, robot)
    settled = rig.body
    _check_rest(rig, findings)
    for part in robot.spans:
        own = flat_world(robot, 0) if part.name == "thrusters" else world
        if part.name in CHECKS and (gravity or not isinstance(part, Locomotion)):
            CHECKS[part.name](Rig(engine, own, robot), findings)
    if robot.has("bucket"):
        _check_bucket(robot, settled, findings)
    if robot.has("power"):
        _check_power(robot, settled, world.settings.sun.irradiance, findings)
    return findings, settled


def _check_rest(rig: Rig, findings: Findings) -> None:
    robot, body, gravity = rig.robot, rig.body, rig.world.settings.physics.gravity
    findings.measure("mass", robot.model.mass, "kg")
    findings.measure("tilt at rest", math.degrees(body.pose.tilt), "°", 0)
    if body.contacts and not robot.body("", body.pose).anchored:
        carried = sum(contact.force[2] for contact in body.contacts)
        findings.measure("weight on the ground", carried, "N", robot.model.mass * gravity)
    if body.pose.tilt > MAX_TILT:
        findings.problems.append(
            f"It tilts by {math.degrees(body.pose.tilt):.0f}° on level ground. Check its centre of "
            "mass, and lock or couple any suspension joints."
        )
    spinning = [j.name for j in robot.model.movable if j.kind == "continuous"]
    if robot.has("arm") and robot.arm.anchored and len(set(spinning) - set(robot.arm.motors)) > 1:
        findings.problems.append(
            "Its base is anchored in the air, although it has joints that spin. If those are wheels, "
            "list them under `drive`."
        )
    for name, sensor in robot.settings.sensors.mounted().items():
        if (fov := getattr(sensor, "fov", 360)) < 7:
            findings.problems.append(f"sensors.{name}.fov is only {fov:g}°. It is not in radians.")
    wheels = robot.drive.sizes if robot.has("drive") else {}
    rolling = {
        j.name
        for name in wheels
        for j in robot.model.ancestry(robot.model.joint(name).child)
        if j.kind == "continuous"
    }
    moves = body.joint_positions - rig.start.joint_positions
    for joint, moved in zip(robot.model.movable, moves, strict=True):
        mode, unit = robot.motors.get(joint.name), "m" if joint.kind == "prismatic" else "rad"
        if (
            joint.name in rolling
            or joint.mimic
            or (robot.has("legs") and joint.name in robot.legs.motors)
            or mode == "effort"  # It is limp until it is commanded.
            or abs(moved) < FLOP[joint.kind] / (5 if mode else 1)
        ):
            continue
        remedy = "List it under `locked`, or give it a `control` under `joints`."
        if mode:
            remedy = (
                f"Its motor, whose effort limit is {joint.effort:g}, gave way. If the robot is meant "
                "for orbit, check it with --gravity 0."
            )
        findings.problems.append(f"Joint '{joint.name}' flops by {abs(moved):.2f} {unit}. {remedy}")


def _expect(
    findings: Findings, name: str, value: float, unit: str, expected: float, hint: str
) -> None:
    """Record a measurement, and a problem if it falls short of what was commanded."""
    findings.measure(name, value, unit, expected)
    if value / expected < SHORTFALL:
        findings.problems.append(f"The {name} is {value:.3g} {unit}, not {expected:.3g}. {hint}")


def _check_drive(rig: Rig, findings: Findings) -> None:
    robot, drive = rig.robot, rig.robot.drive
    tips = math.degrees(tipping_angle(robot))
    findings.measure("slope on which it tips", tips, "°")
    if tips < drive.limits.slope:
        findings.problems.append(
            f"It would tip on a slope of {max(tips, 0):.0f}°, which is within its limits.slope of "
            f"{drive.limits.slope:g}°. Lower that limit, or check its centre of mass."
        )
    allowed = {robot.model.joint(name).child for name in drive.sizes}
    allowed |= {link.name for link in robot.model.links if any(s.slippery for s in link.collisions)}
    if dragging := sorted({contact.link for contact in rig.body.contacts} - allowed):
        findings.problems.append(f"These links drag on the ground: {', '.join(dragging)}.")
    hint = "Check the wheels' effort and velocity limits, and that they all reach the ground."
    speed, turn_rate = min(drive.limits.speed, 2.0), drive.limits.turn_rate
    body = rig.command(4, drive=(speed, 0))
    _expect(
        findings,
        "forward speed",
        body.linear_velocity @ body.pose.rotation[:, 0],
        "m/s",
        speed,
        hint,
    )
    if radius := drive.kinematics.min_radius:
        findings.measure("turning radius", radius, "m")
        speed, turn_rate = speed / 2, min(turn_rate, speed / 2 / radius)
    turning = (speed if radius else 0, turn_rate)
    rig.command(3, drive=turning)
    rates = [rig.command(0.1, drive=turning).angular_velocity[2] for _ in range(20)]
    hint = "Check `drive.type`, the steering joints and the wheels' effort limits."
    _expect(findings, "turn rate", float(np.mean(rates)), "rad/s", turn_rate, hint)
    targets = dict(zip(drive.motors, drive.motor_targets(*turning), strict=True))
    for name in drive.kinematics.steering:
        angle = rig.body.joint_positions[robot.model.rows([name])[0]]
        if not any(
            joint.name in drive.sizes
            for joint in robot.model.descent(robot.model.joint(name).child)
        ):
            findings.problems.append(
                f"Steering joint '{name}' does nothing, as it carries no wheel."
            )
        elif abs(angle - targets[name]) > 0.1:
            findings.problems.append(
                f"Steering joint '{name}' is at {angle:.2f} rad, not at {targets[name]:.2f}. Check its "
                "effort and velocity limits."
            )


def _check_legs(rig: Rig, findings: Findings) -> None:
    robot, legs, body = rig.robot, rig.robot.legs, rig.body
    findings.measure("longest physics step", 1000 * legs.max_physics_step, "ms")
    findings.measure("standing height", body.pose.position[2], "m", legs.ride_height)
    if body.pose.position[2] < SAG * legs.ride_height:
        findings.problems.append(
            "Its legs give way. Raise legs.stiffness, or check the joints' effort limits."
        )
    feet = {foot.link for foot in legs.feet}
    if touching := sorted({contact.link for contact in body.contacts} - feet):
        findings.problems.append(f"These links touch something at rest: {', '.join(touching)}.")
    if not robot.is_driven:
        return
    hint = "Its policy may be for another robot or gravity, or may need more training."
    speed, turn_rate, still = legs.limits.speed, legs.limits.turn_rate, [0.0] * legs.layout.sideways
    start = rig.command(2, legs=(speed, 0, *still)).pose
    covered = (start.inverse() @ rig.command(2, legs=(speed, 0, *still)).pose).position[0]
    _expect(findings, "forward speed", covered / 2, "m/s", speed, hint)
    turning = 0, turn_rate, *still
    rig.command(2, legs=turning)
    rates = [rig.command(0.1, legs=turning).angular_velocity[2] for _ in range(20)]
    _expect(findings, "turn rate", float(np.mean(rates)), "rad/s", turn_rate, hint)


def _check_arm(rig: Rig, findings: Findings) -> None:
    arm = rig.robot.arm
    findings.measure("arm's length", arm.chain.length, "m")
    slowest = min(arm.limits.joint_speed, *(joint.velocity for joint in arm.chain.joints))
    speed = min(arm.limits.speed, arm.chain.length * min(slowest, 1) / 10)
    hint = (
        "The home pose may be near a joint limit or a singularity, or the motors may be too weak."
    )
    for axis, direction in zip("xyz", np.eye(6), strict=False):
        before = arm.chain.tool(arm.angles(rig.body)).position
        after = arm.chain.tool(arm.angles(rig.command(1, arm=speed * direction))).position
        _expect(
            findings,
            f"tool's speed along {axis}",
            (after - before) @ direction[:3],
            "m/s",
            speed,
            hint,
        )
        rig.command(1, arm=-speed * direction)


def _check_gripper(rig: Rig, findings: Findings) -> None:
    gripper = rig.robot.gripper
    if not gripper.fingers:
        return
    shut, opened = (gripper.gap(rig.command(4, gripper=[grip])) for grip in (1, -1))
    hint = "Check the fingers' effort and velocity limits."
    _expect(findings, "gap of the open fingers", opened, "m", gripper.opening, hint)
    findings.measure("gap of the shut fingers", shut, "m", 0)
    findings.measure("grip force", gripper.force, "N")
    if shut > 0.2 * gripper.opening:
        findings.problems.append(f"The fingers close only to {shut:.3f} m. {hint}")


def _check_joints(rig: Rig, findings: Findings) -> None:
    part = rig.robot.part(Joints)
    neutral = [control.neutral for control in part.controls]
    for index, (joint, (_, low, high, middle)) in enumerate(
        zip(part.commanded, part.controls, strict=True)
    ):
        mode, (row,) = part.motors[joint.name], rig.robot.model.rows([joint.name])
        unit = "m" if joint.kind == "prismatic" else "rad"
        hint = "Check its effort and velocity limits."
        position, values = rig.body.joint_positions[row], list(neutral)
        room = max(joint.limits[1] - position, joint.limits[0] - position, key=abs)
        if mode == "position":
            speed = joint.velocity if math.isfinite(joint.velocity) else SERVO_SPEED
            move = math.copysign(
                min(abs(max(high - middle, low - middle, key=abs)) / 4, speed * MAX_SECONDS), room
            )
            values[index] = middle + move
            moved = rig.command(abs(move) / speed + 1, joints=values).joint_positions[row] - middle
            _expect(findings, f"move of {joint.name}", moved, unit, move, hint)
            rig.command(abs(move) / speed + 0.5, joints=neutral)
        elif mode == "velocity":
            values[index] = math.copysign(min(high / 2, abs(room)), room)
            speed = rig.command(0.5, joints=values).joint_velocities[row]
            _expect(findings, f"speed of {joint.name}", speed, f"{unit}/s", values[index], hint)
        else:
            values[index] = math.copysign(high / 2, room)
            moved = rig.command(0.1, joints=values).joint_positions[row] - position
            findings.measure(f"move of {joint.name} in 0.1 s at half effort", moved, unit)
            if moved * room <= 0 or abs(moved) < 1e-4:
                findings.problems.append(f"Half of its effort does not move '{joint.name}'. {hint}")


def _check_rotor(rig: Rig, findings: Findings) -> None:
    rotor, settings = rig.robot.rotor, rig.world.settings
    if weight := rig.robot.model.mass * settings.physics.gravity:
        findings.measure("lift over weight", rotor.max_lift(settings.air.density) / weight, "")
    climb = rotor.limits.climb_rate / 2
    rate = rig.command(4, rotor=(0, 0, climb, 0)).linear_velocity[2]
    hint = "Check the rotor's size and speed, and its design_density."
    _expect(findings, "climb rate", rate, "m/s", climb, hint)


def _check_thrusters(rig: Rig, findings: Findings) -> None:
    """Fire along each axis in free fall."""
    robot, controls = rig.robot, rig.robot.thrusters.controls
    for axis, control in enumerate(controls):
        findings.measure(
            f"largest {control.name}", max(control.high, -control.low), "N" if axis < 3 else "N·m"
        )
    for axis, control in enumerate(controls[:3]):
        if force := max(control.high, control.low, key=abs):
            before = rig.body
            gained = (
                rig.command(0.1, thrusters=force * np.eye(6)[axis]).linear_velocity
                - before.linear_velocity
            )
            name = f"acceleration along {'xyz'[axis]}"
            hint = "Check the fuel and the centre of mass."
            along = gained @ before.pose.rotation[:, axis] / 0.1
            _expect(findings, name, along, "m/s²", force / robot.model.mass, hint)
    if lacking := [control.name for control in controls[3:] if not control.low < 0 < control.high]:
        findings.problems.append(f"The thrusters cannot give {', '.join(lacking)} both ways.")


def _check_bucket(robot: Robot, settled: BodyState, findings: Findings) -> None:
    """Move the bucket through the ranges of its first four driven joints, without physics."""
    bucket, model = robot.part(Bucket), robot.model
    joints = [one for one in model.ancestry(bucket.tool.link) if one.name in robot.motors][:4]
    ranges = (np.linspace(max(j.limits[0], -math.pi), min(j.limits[1], math.pi), 7) for j in joints)
    rows, edges = model.rows(one.name for one in joints), []
    for values in itertools.product(*ranges):
        (positions := settled.joint_positions.copy())[rows] = values
        edges.append(bucket.edge(model, replace(settled, joint_positions=positions)))
    depth, tilt = -min(edge.position[2] for edge in edges), max(map(bucket.tilt, edges))
    findings.measure("deepest cut", depth, "m")
    if depth <= 0:
        findings.problems.append(
            "The bucket's edge cannot reach the ground. Check bucket.position, and that the joints "
            "that move it have a `control`."
        )
    if bucket.tool.capacity:
        findings.measure("steepest tilt of the bucket", math.degrees(tilt), "°")
    if bucket.tool.capacity and tilt < bucket.tool.dump_angle:
        findings.problems.append(
            "The bucket cannot tilt far enough to empty. Check bucket.pitch and bucket.dump_angle."
        )


def _check_power(robot: Robot, settled: BodyState, irradiance: float, findings: Findings) -> None:
    system, load = robot.part(Power).system, idle_load(robot) + lights_load(robot)
    findings.measure("power drawn at rest, with any lights on", load, "W")
    if load:
        findings.measure("time that the battery lasts then", system.capacity / load, "h")
    for name, pose in robot.part(Power).panel_poses(robot.model, settled).items():
        most = irradiance * system.panels[name].gain
        findings.measure(f"power of panel {name}, facing the Sun", most, "W")
        if robot.has("drive") and (pose.rotation[2, 0] < -0.5 or pose.position[2] < 0):
            findings.problems.append(
                f"Panel '{name}' faces the ground, or is under it. A pitch of -90 faces up."
            )


CHECKS: dict[str, Callable[[Rig, Findings], None]] = {
    "drive": _check_drive,
    "legs": _check_legs,
    "rotor": _check_rotor,
    "thrusters": _check_thrusters,
    "arm": _check_arm,
    "gripper": _check_gripper,
    "joints": _check_joints,
}
"""The check of each part that moves, by the part's name."""
