"""The force of soil on feet, pads, props and any other collider but a wheel.

Each collider is a set of points that stand for patches of its surface. Under a point the soil is
rigid until the load exceeds Bekker's pressure, and then yields for good. Springs that stiff would
throw a light prop into the air, so the forces on each link are solved for implicitly, by projected
Gauss-Seidel iteration.
"""

import math
from typing import Any

import numpy as np

from moonyard.runtime.compiled import exact_kernel
from moonyard.runtime.vectors import (
    UP,
    ZERO,
    Vec,
    add,
    cross,
    dot,
    get,
    norm,
    push,
    put,
    rotated,
    scaled,
    unit,
    velocity_at,
)
from moonyard.soil.properties import Properties, loosened
from moonyard.soil.surface import CELL, Surface, bearing_height, looseness_at, sample

ITERATIONS = 6
CORRECTION = 0.4
"""The fraction of a position error that one physics step removes."""
NEAR = 1e-3
"""A point this close above the ground, in m, may be pushed onto it by another's force."""
FAR, STEEPEST = 0.05, 3.0
"""The ground is not looked up under a point that is this far above it, in m. The point is taken to
close in on it at this multiple of its link's speed."""

LINK = np.dtype(
    [
        ("points", "i8", 2),  # The start and the end of its points, and of its shapes.
        ("shapes", "i8", 2),
        ("reach", "f8"),  # The radius of a bounding sphere about its origin.
        ("mass", "f8"),
        ("centre", "f8", 3),
        ("inverse_inertia", "f8", (3, 3)),
        ("body_mass", "f8"),
        ("is_tool", "i8"),  # A tool needs its motion at every step,
        ("is_foot", "i8"),  # and so does the end of a leg.
        ("learning", "f8"),  # The share of the error in `carried` that one step removes.
        # The rest is its state.
        ("carried", "f8", (2, 3)),  # The estimated force and torque that other links lay on it.
        ("setback", "f8", 3),  # How far from a tool's points they meet the floor of its cut.
        ("unprinted", "f8"),  # How far it has moved since it was last printed.
        ("deepest", "f8", 10),  # A foot's pose and centre at its deepest, since it was printed.
        ("has_waited", "i8"),  # Whether it has moved unseen since its points' depths were found.
        ("wait", "i8"),  # The steps for which it cannot reach the ground.
    ]
)
POINT = np.dtype(
    [
        ("owner", "i8"),
        ("centre", "f8", 3),
        ("radius", "f8"),  # It is 0 unless the collider is a sphere.
        ("areas", "f8", 3),  # Its share of the collider's silhouette along each of the link's axes.
        ("friction", "f8"),
        ("is_tool", "i8"),
        # The rest is its state, and the terms of one step's equations.
        ("is_near", "i8"),
        ("floor", "f8"),  # The depth to which the soil under it has yielded.
        ("shift", "f8", 2),  # How far it has crept since it last slid.
        ("depth", "f8"),
        ("limit", "f8"),  # The load at which the soil yields,
        ("growth", "f8"),  # and how that grows with the speed of sinking.
        ("grip", "f8"),
        ("axes", "f8", (3, 3)),  # The ground's normal, and two tangents.
        ("levers", "f8", (3, 3)),  # For a unit force along each axis: its torque,
        ("spins", "f8", (3, 3)),  # the angular acceleration that it causes,
        ("mobility", "f8", 3),  # and the acceleration of the point itself.
        ("loads", "f8", 3),
        ("position", "f8", 3),
        ("force", "f8", 3),
    ]
)


@exact_kernel
def bearing_force(
    surface: Surface,
    usual: Properties,
    link: Any,
    points: np.ndarray,
    motion: np.ndarray,
    wrench: np.ndarray,
    step: float,
) -> float:
    """Add the soil's force to a link's wrench. Return its gap above the ground, or 0 if it touches."""
    own = range(link.points[0], link.points[1])
    centre = rotated(motion, get(link.centre), 1.0)
    gap, has_near = math.inf, False
    closing = STEEPEST * step * (norm(get(motion, 7)) + link.reach * norm(get(motion, 10)))
    for k in own:
        point = points[k]
        if point.depth + 2 * closing < -FAR and not (link.has_waited or link.is_tool):
            point.depth += closing  # This bound is enough, until it comes near the ground.
        else:
            _prepare(surface, usual, link, point, motion, centre, step)
        gap, has_near = min(gap, -point.depth), has_near or point.is_near != 0

    link.has_waited = 0

    # These are the velocities that the link would have after this step, without the soil.
    linear = add(velocity_at(motion, centre), UP, -usual.gravity * step)
    linear = add(linear, get(link.carried[0]), step / link.mass)
    angular = add(get(motion, 10), _spin(link, motion, get(link.carried[1])), step)
    for iteration in range((ITERATIONS + 1) * has_near):
        for k in own:
            point = points[k]
            if point.is_near:
                # The first pass only applies the last step's loads, as a first guess.
                change = _improve(point, linear, angular, step) if iteration else get(point.loads)
                for axis in range(3):
                    linear = add(linear, get(point.axes[axis]), change[axis] * step / link.mass)
                    angular = add(angular, get(point.spins[axis]), change[axis] * step)

    force, torque = ZERO, ZERO
    for k in own:
        point = points[k]
        if point.is_near:
            _finish(point, linear, angular, step)
            arm = add(get(point.position), get(motion), -1.0)
            push(wrench, arm, get(point.force))
            force = add(force, get(point.force))
            torque = add(torque, cross(add(arm, centre, -1.0), get(point.force)))
    unexplained = add(force, UP, -link.mass * usual.gravity), torque
    for row in range(2):
        known = get(link.carried[row])
        put(link.carried[row], add(known, add(known, unexplained[row]), -link.learning))
    return 0.0 if has_near else max(gap, 1e-9)


@exact_kernel(inline=True)
def _spin(link: Any, motion: np.ndarray, torque: Vec) -> Vec:
    """Return the angular acceleration that a torque gives a link by itself."""
    local, rows = rotated(motion, torque, -1.0), link.inverse_inertia
    own = dot(get(rows[0]), local), dot(get(rows[1]), local), dot(get(rows[2]), local)
    return rotated(motion, own, 1.0)


@exact_kernel(inline=True)
def _prepare(
    surface: Surface,
    usual: Properties,
    link: Any,
    point: Any,
    motion: np.ndarray,
    centre: Vec,
    step: float,
) -> None:
    """Find a point's depth and, if it is near the ground, the terms of its equations."""
    arm = rotated(motion, get(point.centre), 1.0)
    x, y, z = add(add(get(motion), arm), get(link.setback), point.is_tool)
    height, speed = z - bearing_height(surface, x, y), norm(velocity_at(motion, arm))
    was_near, point.is_near, point.depth = point.is_near, 0, 1.5 * point.radius - height
    put(point.force, ZERO)
    if point.depth + 2 * speed * step < -NEAR:
        return
    span = max(point.radius / 2, CELL)
    west, east = bearing_height(surface, x - span, y), bearing_height(surface, x + span, y)
    south, north = bearing_height(surface, x, y - span), bearing_height(surface, x, y + span)
    normal = UP if point.is_tool else unit((west - east, south - north, 2 * span), UP)
    arm, point.depth = add(arm, normal, -point.radius), point.radius - height * normal[2]
    velocity = velocity_at(motion, arm)
    ahead = point.depth + step * max(-dot(velocity, normal), 0.0)
    if ahead < -NEAR:
        return
    point.is_near = 1
    if not was_near:
        point.floor, point.shift[0], point.shift[1] = sample(surface, x, y)[1], 0.0, 0.0
        put(point.loads, ZERO)
    put(point.position, add(get(motion), arm))
    tangent = unit(cross((0.0, 1.0, 0.0), normal), UP)
    for axis, direction in enumerate((normal, tangent, cross(normal, tangent))):
        lever = cross(add(arm, centre, -1.0), direction)
        spin = _spin(link, motion, lever)
        put(point.axes[axis], direction)
        put(point.levers[axis], lever)
        put(point.spins[axis], spin)
        point.mobility[axis] = 1 / link.mass + dot(lever, spin)
        if axis:
            point.shift[axis - 1] += step * dot(velocity, direction)

    soil = loosened(usual, looseness_at(surface, x, y))
    depth, power = max(point.depth, ahead / 2, 1e-5), soil.exponent
    point.grip = min(point.friction, soil.friction)
    if point.radius:
        cap = min(depth, point.radius)
        area = math.pi * cap * (2 * point.radius - cap)
        width, area, power = math.sqrt(area / math.pi), area / (power + 1), power + 1
        point.grip += 0.3 * math.sqrt(cap / point.radius)  # A sunken foot has to plough.
    else:
        local = rotated(motion, normal, -1.0)
        area = dot(get(point.areas), (abs(local[0]), abs(local[1]), abs(local[2]))) + 1e-9
        width = 2 * math.sqrt(area)
    load = (soil.cohesive_modulus / width + soil.frictional_modulus) * area * depth**soil.exponent
    stiffness = power * load / depth
    point.limit = load if point.depth > 0 else 0.0
    # With critical damping, a body that is set down sinks to Bekker's depth and no further.
    point.growth = stiffness * step + math.sqrt(stiffness * link.body_mass)


@exact_kernel(inline=True)
def _speed(point: Any, axis: int, linear: Vec, angular: Vec) -> float:
    return dot(get(point.axes[axis]), linear) + dot(get(point.levers[axis]), angular)


@exact_kernel(inline=True)
def _improve(point: Any, linear: Vec, angular: Vec, step: float) -> Vec:
    """Solve for one point's loads with the others' held fixed, and return their change."""
    before, gap = get(point.loads), point.floor - point.depth
    rising, response = _speed(point, 0, linear, angular), step * point.mobility[0]
    rigid = before[0] - (rising + (gap if gap > 0 else CORRECTION * gap) / step) / response
    sinking = response * before[0] - rising
    yielding = (point.limit + point.growth * sinking) / (1 + point.growth * response)
    load = max(min(rigid, max(yielding, point.limit)), 0.0)

    linear_response = step * max(point.mobility[1], point.mobility[2])
    angular = add(angular, get(point.spins[0]), (load - before[0]) * step)
    first = _speed(point, 1, linear, angular) + CORRECTION * point.shift[0] / step
    second = _speed(point, 2, linear, angular) + CORRECTION * point.shift[1] / step
    first, second = before[1] - first / linear_response, before[2] - second / linear_response
    share = min(point.grip * load / (math.sqrt(first**2 + second**2) + 1e-30), 1.0)
    put(point.loads, (load, share * first, share * second))
    return add(get(point.loads), before, -1.0)


@exact_kernel(inline=True)
def _finish(point: Any, linear: Vec, angular: Vec, step: float) -> None:
    """Set a point's force, and let the soil under it yield if it has been overloaded."""
    load, first, second = get(point.loads)
    force = add(scaled(get(point.axes[0]), load), get(point.axes[1]), first)
    put(point.force, add(force, get(point.axes[2]), second))
    if math.sqrt(first**2 + second**2) >= 0.999 * point.grip * load:
        point.shift[0] = point.shift[1] = 0.0
        sliding = abs(_speed(point, 1, linear, angular)) + abs(_speed(point, 2, linear, angular))
        point.floor /= 1 + sliding * step / (2 * CELL + point.radius)  # It meets fresh soil.
    if load > 0 and load >= point.limit:
        point.floor = max(point.floor, point.depth)
