"""Recognizing a model's wheels, steering and suspension."""

import math
import re
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from moonyard.pose import cross
from moonyard.robots.description.preprocess import with_base_axes
from moonyard.robots.detection.lines import Line, rounded
from moonyard.robots.dynamics import mass_matrix
from moonyard.robots.model import Joint, Model
from moonyard.robots.parts.locomotion import DriveLimits
from moonyard.robots.parts.wheels import measure_wheel
from moonyard.robots.settings import BaseAxes
from moonyard.state import Mode

SQUARE = 0.9
"""The smallest cosine between two axes that count as parallel."""
ROCKER_STEP = 0.01
"""The physics step, in seconds, for which a differential's gains are made stable."""


class FoundDrive(NamedTuple):
    base: BaseAxes
    lines: list[Line]
    locked: list[str]
    """The suspension joints that would fold under the robot's weight."""
    joints: set[str]
    """Every joint that carries a wheel, and the wheels' own."""


def find_drive(model: Model, modes: Mapping[str, Mode]) -> FoundDrive | None:
    """Return the drive of a model that stands on wheels on both sides, or else None."""
    candidates = [joint for joint in model.movable if _is_wheel(model, joint)]
    for base in _orientations(model, candidates):
        turned = with_base_axes(model, *base.vectors())
        wheels = _grounded(turned, candidates)
        swivels = {j.name for j in wheels if _is_caster(turned, j, modes)}
        driven = [j for j in wheels if j.name not in swivels]
        driven = [joint for joint in driven if joint.name in modes] or driven
        sides = _sides(turned, driven)
        if all(sides):
            return _describe(turned, base, wheels, sides)
    return None


def _is_wheel(model: Model, joint: Joint) -> bool:
    """Return whether a joint spins a round link that carries nothing else that moves."""
    link = model.link(joint.child)
    if joint.kind == "prismatic" or np.ptp(joint.limits) < math.tau - 0.01 or not link.collisions:
        return False
    points = np.concatenate([shape.outline() for shape in link.collisions])
    across = np.linalg.svd(np.array([joint.axis]))[2][1:]
    is_round = np.ptp(points @ across.T, axis=0).min() > 1.8 * measure_wheel(link, joint).radius
    return bool(is_round) and all(one.kind == "fixed" for one in model.descent(joint.child))


def _orientations(model: Model, wheels: list[Joint]) -> list[BaseAxes]:
    """Return the ways in which the base may be drawn, with the likeliest first."""
    options = []
    for up, forward in product(
        ("z", "y", "-z", "-y", "x", "-x"), ("x", "y", "z", "-x", "-y", "-z")
    ):
        if forward[-1] != up[-1]:
            options.append(BaseAxes.model_validate({"forward": forward, "up": up}))

    def misnamed(base: BaseAxes) -> int:
        """Return 1 if wheels with "left" in their names are on the right, unless x is forward."""
        forward, up = base.vectors()
        poses, left = model.link_poses(), cross(up, forward)
        named = [poses[j.child].position @ left for j in wheels if re.search("left", j.name, re.I)]
        middle = np.mean([poses[j.child].position @ left for j in wheels] or 0)
        return int(bool(named) and np.mean(named) < middle)

    return sorted(options, key=lambda base: (base.up != "z", misnamed(base)))


def _hub(model: Model, joint: Joint) -> np.ndarray:
    centre = measure_wheel(model.link(joint.child), joint).centre
    return model.link_poses()[joint.child].transform(centre)


def _axis(model: Model, joint: Joint) -> np.ndarray:
    return model.link_poses()[joint.child].rotation @ joint.axis


def _grounded(model: Model, candidates: list[Joint]) -> list[Joint]:
    """Return the candidates that lie flat, and that reach as low as anything else does."""
    if not candidates:
        return []
    lowest = model.outline(link.name for link in model.links)[:, 2].min()
    radii = ((joint, measure_wheel(model.link(joint.child), joint).radius) for joint in candidates)
    return [
        j
        for j, r in radii
        if abs(_axis(model, j)[2]) < 0.3 and _hub(model, j)[2] - 1.5 * r < lowest
    ]


def _kingpin(model: Model, wheel: Joint) -> Joint | None:
    """Return the upright joint that turns a wheel, if there is one."""
    above = (j for j in model.ancestry(wheel.parent)[::-1] if j.kind in ("revolute", "continuous"))
    return next((joint for joint in above if abs(_axis(model, joint)[2]) > SQUARE), None)


def _is_caster(model: Model, wheel: Joint, modes: Mapping[str, Mode]) -> bool:
    kingpin = _kingpin(model, wheel)
    if "caster" in f"{wheel.name} {wheel.child}".lower():
        return True
    if not kingpin or kingpin.kind != "continuous" or kingpin.name in modes:
        return False
    trail = (_hub(model, wheel) - model.link_poses()[kingpin.child].position)[0]
    return bool(abs(trail) > 0.2 * measure_wheel(model.link(wheel.child), wheel).radius)


def _sides(model: Model, wheels: list[Joint]) -> tuple[list[Joint], list[Joint]]:
    """Return the wheels that roll along x on the left and on the right, each from the front."""
    hubs = {j.name: _hub(model, j) for j in wheels if abs(_axis(model, j)[1]) > SQUARE}
    ordered = sorted(
        (j for j in wheels if j.name in hubs), key=lambda j: -round(hubs[j.name][0], 3)
    )
    middle = np.mean([hub[1] for hub in hubs.values()] or 0)
    left, right = (
        [j for j in ordered if sign * (hubs[j.name][1] - middle) > 1e-3] for sign in (1, -1)
    )
    return left, right


def _describe(
    model: Model, base: BaseAxes, wheels: list[Joint], sides: tuple[list[Joint], list[Joint]]
) -> FoundDrive:
    driven = [*sides[0], *sides[1]]
    kingpins = {
        j.name: _kingpin(model, j) for j in wheels if j in driven or not _is_caster(model, j, {})
    }
    steering = list(dict.fromkeys(joint.name for joint in kingpins.values() if joint))
    along = {joint.name: _hub(model, joint)[0] for joint in wheels}
    steered = [along[name] for name, kingpin in kingpins.items() if kingpin]
    middle = (min(along.values()) + max(along.values())) / 2
    kind = "differential" if len(driven) == 2 else "skid"
    if steering:
        kind = "corner" if min(steered) < middle < max(steered) else "ackermann"
    left, right = ([joint.name for joint in side] for side in sides)
    drive = [
        Line("type", kind, "differential, skid, ackermann or corner"),
        Line("left", left, "The driven wheels' joints."),
        Line("right", right),
        *[Line("steering", steering)] * bool(steering),
    ]
    carrying = {
        j.name: j for wheel in wheels for j in model.ancestry(wheel.parent) if j.kind != "fixed"
    }
    suspension = [
        joint
        for joint in carrying.values()
        if not (joint.mimic or joint.stiffness or model.followers(joint.name))
        and (joint.kind == "prismatic" or abs(_axis(model, joint)[2]) < SQUARE)
    ]
    balanced = [joint for joint in suspension if _is_balanced(model, joint, wheels)]
    lines = [Line("drive", drive), *_rockers(model, balanced, wheels), *_casters(model, wheels)]
    lines.append(_limits(model, driven, has_bogies=len(wheels) > 4 and bool(balanced)))
    locked = [joint.name for joint in suspension if joint not in balanced]
    return FoundDrive(base, lines, locked, {*carrying, *(joint.name for joint in wheels)})


def _carried(model: Model, joint: Joint, wheels: list[Joint]) -> list[Joint]:
    return [wheel for wheel in wheels if joint in model.ancestry(wheel.parent)]


def _is_balanced(model: Model, joint: Joint, wheels: list[Joint]) -> bool:
    """Return whether a joint has wheels on both sides of its axis, as a rocker or a bogie has."""
    pivot, across = model.link_poses()[joint.child].position, cross(_axis(model, joint), (0, 0, 1))
    levers = [(_hub(model, wheel) - pivot) @ across for wheel in _carried(model, joint, wheels)]
    return joint.kind != "prismatic" and min(levers) < -1e-3 and max(levers) > 1e-3


def _rockers(model: Model, balanced: list[Joint], wheels: list[Joint]) -> list[Line]:
    """Return a differential, if the body would otherwise pitch freely between two rockers."""
    tops = [j for j in balanced if not any(one in balanced for one in model.ancestry(j.parent))]
    carried = sum(len(_carried(model, joint, wheels)) for joint in tops)
    if (
        len(tops) != 2
        or carried < len(wheels)
        or _axis(model, tops[0]) @ _axis(model, tops[1]) < SQUARE
    ):
        return []
    rows = np.add(model.rows(joint.name for joint in tops), 6)
    masses = mass_matrix(model, np.zeros(len(model.movable)))
    least = 1 / np.linalg.inv(masses + 1e-9 * np.eye(len(masses)))[np.ix_(rows, rows)].sum()
    stiffness, damping = (float(f"{0.3 * least / ROCKER_STEP**power:.2g}") for power in (2, 1))
    keys = {"joints": [joint.name for joint in tops], "stiffness": stiffness, "damping": damping}
    return [Line("rockers", keys, "A differential keeps the body level between them.")]


def _casters(model: Model, wheels: list[Joint]) -> list[Line]:
    """Return the links other than wheels that reach the ground."""
    spinning = {joint.child for joint in wheels}
    ground = model.outline(spinning)[:, 2].min()
    solid = (link.name for link in model.links if link.collisions and link.name not in spinning)
    sliding = [name for name in solid if model.outline([name])[:, 2].min() < ground + 0.002]
    return [Line("casters", sliding, "These reach the ground, and slide on it.")] * bool(sliding)


def _limits(model: Model, wheels: list[Joint], has_bogies: bool) -> Line:
    radius = min(measure_wheel(model.link(joint.child), joint).radius for joint in wheels)
    hubs, usual = np.array([_hub(model, joint)[:2] for joint in wheels]), DriveLimits()
    top = radius * min(joint.velocity for joint in wheels)
    speed = min(usual.speed, top)
    turn_rate = min(usual.turn_rate, speed / np.linalg.norm(hubs - hubs.mean(axis=0), axis=1).max())
    cell = rounded(0.4 * np.ptp(hubs, axis=0).max() + 0.02, 2)
    finer = [Line("cell", cell, "The hazard map's cells, in m.")] * bool(cell < 0.8 * usual.cell)
    reason = f" The wheels' velocity limits allow {top:.3g}." if math.isfinite(top) else ""
    return Line(
        "limits",
        [
            Line("speed", rounded(speed), f"m/s at full command.{reason}"),
            Line("turn_rate", rounded(turn_rate, 2), "rad/s at full command."),
            Line("slope", usual.slope, "The steepest slope to send it over, in degrees."),
            Line(
                "step",
                rounded(radius * (0.75 if has_bogies else 0.5), 3),
                "The tallest rock that it crosses, in m.",
            ),
            *finer,
        ],
    )
