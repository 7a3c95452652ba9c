"""The force of soil on a wheel, at each physics step.

The steady stresses depend on a ratio of speeds, which has no value at rest. So shear and resistance
are states, which approach their steady values as the wheel moves. At rest they act as springs, and
a parked rover does not creep.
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
    push,
    put,
    rotated,
    scaled,
    unit,
    velocity_at,
)
from moonyard.soil.imprints import leave_rut
from moonyard.soil.properties import Properties, loosened
from moonyard.soil.stresses import (
    arc_of,
    bearing_load,
    carried_layer,
    pressure_share,
    resistances,
)
from moonyard.soil.surface import CELL, Surface, bearing_height, looseness_at, sample

DAMPING = 0.7
"""The damping ratio of a rover that bounces or rocks on its wheels."""
MAX_STIFFNESS, MAX_DAMPING = 1.0, 0.8
"""The largest k·dt²/m and c·dt/m. An engine diverges once the first plus twice the second is 4."""
DRAG_TRAVEL = 0.005
"""The least travel, in m, over which the resistance to a wheel builds up."""
MIN_SPEED = 0.005
"""Below this speed in m/s, the slip that is reported fades to 0."""

WHEEL = np.dtype(
    [
        ("link", "i8"),
        ("owner", "i8"),
        ("centre", "f8", 3),
        ("axis", "f8", 3),
        *((name, "f8") for name in ("radius", "width", "grouser_height", "grouser_count")),
        ("mass", "f8"),  # Its share of the robot's mass.
        ("load", "f8"),  # The weight of that.
        ("least_mass", "f8"),  # The least mass that a force at the hub may meet.
        ("rim_mass", "f8"),  # The same for a force along the rim, if the wheel turns freely.
        # The rest is its state.
        ("normal", "f8", 3),
        ("shear", "f8", 2),  # The mobilized shares of the soil's strength, along and across.
        ("drag", "f8", 2),  # The resistance along and across, as shares of the load.
        ("rut", "f8", (1,)),  # The depth of the rut that it is running into.
        ("dug", "f8"),  # The part of the sinkage that slip has added.
        ("printed", "f8", 3),  # The x, y and sinkage at which the rut was last extended.
        *((name, "f8") for name in ("sinkage", "slip", "torque")),
        ("position", "f8", 3),
        ("force", "f8", 3),
    ]
)


@exact_kernel
def wheel_force(
    surface: Surface,
    usual: Properties,
    wheel: Any,
    motion: np.ndarray,
    wrench: np.ndarray,
    step: float,
) -> None:
    """Add the soil's force to the wrench on a wheel's link, and extend the wheel's rut."""
    arm, axis = rotated(motion, get(wheel.centre), 1.0), rotated(motion, get(wheel.axis), 1.0)
    hub, radius = add(get(motion), arm), wheel.radius
    normal, total = _ground_under(surface, wheel, hub, axis)
    ahead = unit(cross(axis, normal), unit(cross((0.0, 1.0, 0.0), normal), UP))
    left, foot = cross(normal, ahead), add(hub, normal, -radius)
    velocity = velocity_at(motion, arm)
    moving, rim = (dot(velocity, ahead), dot(velocity, left)), radius * dot(get(motion, 10), left)
    slip = rim - moving[0], -radius * dot(get(motion, 10), ahead) - moving[1]
    speed = math.sqrt(moving[0] ** 2 + moving[1] ** 2)
    way = (moving[0] / speed, moving[1] / speed) if speed > 1e-12 else (1.0, 0.0)
    sinkage = total - wheel.dug
    wheel.sinkage, wheel.slip, wheel.torque = max(total, 0.0), 0.0, 0.0
    put(wheel.force, ZERO)
    if total <= 0:
        wheel.dug = wheel.shear[0] = wheel.shear[1] = wheel.drag[0] = wheel.drag[1] = 0.0
        return

    # The wheel feels an older rut just beyond its own, in the direction in which it moves.
    chord = math.sqrt(min(total, radius) * (2 * radius - min(total, radius)))
    reach = 1 / max(abs(way[0]) / (chord + 2 * CELL), abs(way[1]) / (wheel.width / 2 + 2 * CELL))
    probe = add(add(foot, ahead, reach * way[0]), left, reach * way[1])
    rut = _approach(
        wheel.rut, 0, sample(surface, probe[0], probe[1])[1], 4 * speed * step / CELL, 0.0
    )
    travel = speed * step / max(chord, CELL)
    wheel.dug = (wheel.dug + travel * max(rut - max(sinkage, 0.0), 0.0)) / (1 + travel)
    if sinkage <= 1e-9:
        return

    soil = loosened(usual, looseness_at(surface, foot[0], foot[1]))
    static = min(bearing_load(soil, wheel, sinkage), _stiffest(wheel.least_mass, step) * sinkage)
    stiffness = (soil.exponent + 0.5) * static / sinkage
    damping = _damping(stiffness, wheel.mass, wheel.least_mass, step)
    load = max(static - damping * dot(velocity, normal), 0.0)
    arc = arc_of(soil, wheel, load, max(total - rut, sinkage), rim, slip)
    if total < radius:
        digging = carried_layer(wheel, sinkage) * abs(slip[0]) * min(load / wheel.load, 1.0)
        wheel.dug += step * digging / max(chord, CELL) * min(abs(rim) / (abs(slip[0]) + 1e-9), 1.0)

    # Sliding builds the shear up, and the rim's turning brings it fresh soil.
    scale = max(soil.shear_modulus, 2 * arc.strength / _stiffest(wheel.rim_mass, step))
    sliding = math.sqrt(slip[0] ** 2 + slip[1] ** 2)
    rate = step * (sliding + 2 * abs(rim) * soil.shear_modulus / arc.length) / scale
    lead = _damping(arc.strength / scale, wheel.mass, wheel.rim_mass, step) * scale / arc.strength
    along = _approach(wheel.shear, 0, arc.along, rate, lead / step)
    across = _approach(wheel.shear, 1, arc.across, rate, lead / step)
    excess = max(math.sqrt(along**2 + across**2), 1.0)
    share = pressure_share(arc, load, along / excess * rim / (abs(rim) + MIN_SPEED))
    along, across = share * arc.strength * along / excess, share * arc.strength * across / excess

    rolling, sideways = resistances(soil, wheel, arc, static, sinkage, total - rut)
    largest = 2 * load * max(abs(rolling), abs(sideways))
    rate = speed * step / max(DRAG_TRAVEL, largest / _stiffest(wheel.rim_mass, step))
    drag = (
        _approach(wheel.drag, 0, rolling * way[0], rate, 0.0),
        _approach(wheel.drag, 1, sideways * way[1], rate, 0.0),
    )

    # Shear acts on the rim. Pressure, and the part of the shear that lifts, act through the hub.
    shear = add(scaled(ahead, along), left, across)
    lost = along * (1 - arc.cos) + share * load * drag[0]
    pressure = add(add(scaled(normal, load), ahead, -lost), left, -load * drag[1])
    push(wrench, add(arm, normal, -radius), shear)
    push(wrench, arm, pressure)
    put(wheel.force, add(shear, pressure))
    put(wheel.position, foot)
    way_round = math.copysign(1.0, rim if abs(rim) > abs(moving[0]) else moving[0])
    ratio = way_round * slip[0] / max(abs(rim), abs(moving[0]), MIN_SPEED)
    wheel.slip = min(max(ratio, -1.0), 1.0)
    wheel.torque = radius * dot(cross(normal, shear), axis)
    leave_rut(surface, wheel, foot, ahead, chord, rim)


@exact_kernel(inline=True)
def _ground_under(surface: Surface, wheel: Any, hub: Vec, axis: Vec) -> tuple[Vec, float]:
    """Return the normal of the bearing surface around a wheel, and the wheel's depth below it."""
    x, y, _ = add(hub, get(wheel.normal), -wheel.radius)
    cos, sin, _ = unit((axis[1], -axis[0], 0.0), (1.0, 0.0, 0.0))
    long, wide = 0.4 * wheel.radius, wheel.width / 4
    front = bearing_height(surface, x + long * cos, y + long * sin)
    back = bearing_height(surface, x - long * cos, y - long * sin)
    left = bearing_height(surface, x - wide * sin, y + wide * cos)
    right = bearing_height(surface, x + wide * sin, y - wide * cos)
    middle = (2 * bearing_height(surface, x, y) + front + back) / 4
    rise, bank = (front - back) / (2 * long), (left - right) / (2 * wide)
    normal = unit((bank * sin - rise * cos, -rise * sin - bank * cos, 1.0), UP)
    put(wheel.normal, normal)
    return normal, wheel.radius - dot(add(hub, (x, y, middle), -1.0), normal)


@exact_kernel(inline=True)
def _stiffest(mass: float, step: float) -> float:
    """Return the highest stiffness that an engine can integrate. Stiffer soil is softened to it."""
    return MAX_STIFFNESS * mass / step**2


@exact_kernel(inline=True)
def _damping(stiffness: float, mass: float, least_mass: float, step: float) -> float:
    return min(2 * DAMPING * math.sqrt(stiffness * mass), MAX_DAMPING * least_mass / step)


@exact_kernel(inline=True)
def _approach(state: np.ndarray, index: int, target: float, rate: float, lead: float) -> float:
    """Move a state towards a target, and return the value that it will have `lead` steps later."""
    change = (target - state[index]) * rate / (1 + rate)
    state[index] += change
    return state[index] + lead * change
