"""A bucket or a blade: the force of cutting, the soil that it carries, and dumping."""

import math
from typing import Any

import numpy as np

from moonyard.runtime.compiled import exact_kernel
from moonyard.runtime.vectors import (
    UP,
    ZERO,
    Vec,
    add,
    dot,
    get,
    push,
    put,
    rotated,
    scaled,
    unit,
    velocity_at,
)
from moonyard.soil.properties import Properties, loosened
from moonyard.soil.surface import (
    AREA,
    CELL,
    HELD,
    MASK,
    QUEUED,
    Surface,
    base_height,
    cell,
    change,
    deposit,
    enqueue,
    looseness_at,
    surface_height,
    writable,
)

STRIPS = 5
"""The number of places along the edge at which the depth of the cut is measured."""
RAKES = math.radians(10), math.radians(100)
"""The range of rake angles over which the earthmoving equation is applied."""
PLANES = 30
"""The number of failure planes that are tried."""
MOBILIZATION = 0.005
"""The least travel, in m, over which the cutting force builds up."""
MAX_ADVANCE = 1.0
"""An edge that moves further in one step, in m, is diverging, and cuts nothing."""
SPILL_RANGE, EMPTYING = math.radians(20), 1.0
"""The tilt over which a bucket goes from full to empty, and the seconds that this takes at least."""
STIFFNESS, DAMPING = 0.25, 0.5
"""The k·dt²/m and c·dt/m of the spring that ties the payload to the bucket."""

TOOL = np.dtype(
    [
        ("link", "i8"),
        ("owner", "i8"),
        ("edge", "f8", 3),
        ("axes", "f8", (3, 3)),  # Out of the plate, along the edge, and out of the working face.
        ("hold", "f8", 3),  # Where the payload rests.
        *((name, "f8") for name in ("width", "height", "capacity", "friction", "dump_angle")),
        ("least_mass", "f8"),
        # The rest is its state.
        ("volume", "f8"),
        ("stretch", "f8", 3),  # The payload's offset from `hold`, and its velocity.
        ("velocity", "f8", 3),
        ("mobilized", "f8"),  # The share of the cutting force, which is negative in reverse.
        ("line", "f8", 4),  # The edge's x and y, and its heading's cos and sin, when it last cut.
        ("holding", "f8"),  # 1 or -1 if it keeps soil out of the cells behind or before that line.
        ("position", "f8", 3),
        ("force", "f8", 3),
    ]
)


@exact_kernel
def cutting_force(
    soil: Properties, rake: float, friction: float, depth: float, surcharge: float
) -> float:
    """Return the force on a metre of blade, by McKyes' form of the earthmoving equation, in N.

    `friction` is the angle of friction on the blade, and `surcharge` is in Pa. There is no adhesion.
    """
    angle, least = math.atan(soil.friction), math.inf
    widest = math.pi - rake - friction - angle
    weight = soil.density * soil.gravity * depth**2 / 2 + surcharge * depth
    for k in range(PLANES):
        plane = (k + 0.5) / PLANES * min(max(widest, 0.0), math.pi / 2)
        cot, cot_sum = 1 / math.tan(plane), 1 / math.tan(plane + angle)
        wedge = weight * (1 / math.tan(rake) + cot) + soil.cohesion * depth * (1 + cot * cot_sum)
        least = min(
            least, wedge / (math.cos(rake + friction) + math.sin(rake + friction) * cot_sum)
        )
    return least


@exact_kernel
def tool_force(
    surface: Surface,
    usual: Properties,
    tool: Any,
    motion: np.ndarray,
    wrench: np.ndarray,
    step: float,
) -> Vec:
    """Add the forces of cutting and of the payload to a link's wrench, and move the soil.

    Returns the offset from the edge to ground that it has already cut.
    """
    arm = rotated(motion, get(tool.edge), 1.0)
    edge, along = add(get(motion), arm), rotated(motion, get(tool.axes[1]), 1.0)
    plate, face = rotated(motion, get(tool.axes[0]), 1.0), rotated(motion, get(tool.axes[2]), 1.0)
    ahead = unit((along[1], -along[0], 0.0), (1.0, 0.0, 0.0))
    tilt = math.atan2(-plate[2], dot(plate, ahead))
    speed = dot(velocity_at(motion, arm), ahead)
    way = math.copysign(1.0, tool.mobilized or speed)

    soil = loosened(usual, looseness_at(surface, edge[0], edge[1]))
    # The equation has no solution once the rake and the two friction angles add up to 180°.
    steepest = min(RAKES[1], 2.9 - tool.friction - math.atan(soil.friction))
    rake = min(max(tilt if way > 0 else math.pi - tilt, RAKES[0]), steepest)
    reaction = add(
        scaled(ahead, -way * math.sin(rake + tool.friction)), UP, -math.cos(rake + tool.friction)
    )
    total, is_buried = 0.0, False
    put(tool.force, ZERO)
    for strip in range(STRIPS):
        aside = scaled(along, ((strip + 0.5) / STRIPS - 0.5) * tool.width)
        x, y, z = add(add(edge, aside), ahead, 1.5 * CELL * way)
        top = min(surface_height(surface, x, y), z + tool.height)
        if top > z:
            # What lies above the undisturbed ground is loose. It weighs on the cut, and drags.
            depth = max(min(top, base_height(surface, x, y)) - z, 0.0)
            heap = top - z - depth
            surcharge = soil.density * soil.gravity * heap
            cut = cutting_force(soil, rake, tool.friction, depth, surcharge) if depth else 0.0
            own = add(scaled(reaction, cut), ahead, -way * surcharge * heap / 2)
            own = scaled(own, abs(tool.mobilized) * tool.width / STRIPS)
            push(wrench, add(add(arm, aside), UP, (top - z) / 3), own)
            put(tool.force, add(get(tool.force), own))
            total, is_buried = total + (cut + surcharge * heap / 2) * tool.width / STRIPS, True
    put(tool.position, edge)
    rate = abs(speed) * step / max(MOBILIZATION, 2 * total * step**2 / tool.least_mass)
    tool.mobilized = (tool.mobilized + rate * math.copysign(1.0, speed)) / (1 + rate)

    _sweep(surface, tool, edge, along, ahead, is_buried)
    if not is_buried:
        _spill(surface, tool, edge, along, math.atan2(-plate[2], face[2]), step)
    _carry(soil, tool, motion, wrench, step)
    return scaled(ahead, -2 * CELL * way)


@exact_kernel
def _sweep(surface: Surface, tool: Any, edge: Vec, along: Vec, ahead: Vec, is_buried: bool) -> None:
    """Cut the cells that the edge has passed since the last time."""
    x, y, cos, sin = tool.line[0], tool.line[1], tool.line[2], tool.line[3]
    advance, half = (edge[0] - x) * ahead[0] + (edge[1] - y) * ahead[1], tool.width / 2
    turn = abs(cos * ahead[1] - sin * ahead[0])
    if is_buried and tool.holding and abs(advance) + turn * half < CELL / 2:
        return
    volume, flat = 0.0, max(math.sqrt(1 - min(along[2] ** 2, 1.0)), 0.1)
    if tool.holding:
        _hold(surface, tool, False)
    if tool.holding and abs(advance) < MAX_ADVANCE:
        reach = half + abs(advance) + CELL
        for j in range(math.ceil((edge[1] - reach) / CELL), math.ceil((edge[1] + reach) / CELL)):
            for i in range(
                math.ceil((edge[0] - reach) / CELL), math.ceil((edge[0] + reach) / CELL)
            ):
                east, north = i * CELL - edge[0], j * CELL - edge[1]
                aside = (north * ahead[0] - east * ahead[1]) / flat
                was_ahead = (i * CELL - x) * cos + (j * CELL - y) * sin > 0
                if -half <= aside < half and was_ahead != (east * ahead[0] + north * ahead[1] > 0):
                    offset, pressed = cell(surface, i, j)
                    top = base_height(surface, i * CELL, j * CELL) + offset
                    depth = min(top - edge[2] - aside * along[2], tool.height)
                    if depth > 0:
                        change(surface, i, j, -depth, -pressed)
                        volume += depth * AREA
    taken = min(volume, max(tool.capacity - tool.volume, 0.0)) if advance > 0 else 0.0
    if taken:  # It was at rest.
        put(tool.velocity, scaled(get(tool.velocity), tool.volume / (tool.volume + taken)))
        tool.volume += taken
    if volume > taken:
        for row in range(2):
            heap = add(edge, ahead, math.copysign((1.5 + row) * CELL, advance))
            _pour(surface, heap, along, tool.width, (volume - taken) / 2)
    tool.line[0], tool.line[1], tool.line[2], tool.line[3] = edge[0], edge[1], ahead[0], ahead[1]
    tool.holding = math.copysign(1.0, tool.mobilized) if is_buried else 0.0
    if is_buried:
        _hold(surface, tool, True)


@exact_kernel
def _hold(surface: Surface, tool: Any, is_held: bool) -> None:
    """Keep the face of the cut from sliding under the tool, or let it go."""
    x, y, cos, sin = tool.line[0], tool.line[1], tool.line[2], tool.line[3]
    half = tool.width / 2
    reach = half + 3 * CELL
    for j in range(math.ceil((y - reach) / CELL), math.ceil((y + reach) / CELL)):
        for i in range(math.ceil((x - reach) / CELL), math.ceil((x + reach) / CELL)):
            behind = -tool.holding * ((i * CELL - x) * cos + (j * CELL - y) * sin)
            if 0 <= behind < 3 * CELL and abs((j * CELL - y) * cos - (i * CELL - x) * sin) <= half:
                flags, at = surface.tiles[writable(surface, i, j)].flags, (j & MASK, i & MASK)
                flags[at] = flags[at] & QUEUED | HELD * is_held
                if not is_held:
                    enqueue(surface, i, j)


@exact_kernel
def _spill(surface: Surface, tool: Any, edge: Vec, along: Vec, tilt: float, step: float) -> None:
    """Pour out what a bucket cannot hold at its tilt."""
    tilt = tilt if tilt > -0.75 * math.pi else math.pi  # It is upside down.
    kept = tool.capacity * min(max((tool.dump_angle - tilt) / SPILL_RANGE, 0.0), 1.0)
    volume = min(tool.volume - kept, tool.capacity * step / EMPTYING)
    if volume > 0:
        tool.volume -= volume
        _pour(surface, edge, along, tool.width, volume)


@exact_kernel
def _pour(surface: Surface, middle: Vec, along: Vec, width: float, volume: float) -> None:
    count = math.ceil(width / CELL)
    for k in range(count):
        x, y, _ = add(middle, along, ((k + 0.5) / count - 0.5) * width)
        deposit(surface, x, y, volume / count)


@exact_kernel
def _carry(
    soil: Properties, tool: Any, motion: np.ndarray, wrench: np.ndarray, step: float
) -> None:
    """Move the payload, which is a point mass on a stiff spring, and add the spring's force.

    An engine's masses cannot change during an episode. This gives the same weight and inertia.
    """
    arm, mass = rotated(motion, get(tool.hold), 1.0), soil.density * tool.volume
    stiffness, damping = STIFFNESS * tool.least_mass / step**2, DAMPING * tool.least_mass / step
    own, resistance = velocity_at(motion, arm), damping + stiffness * step
    if not mass:
        put(tool.stretch, ZERO)
        put(tool.velocity, own)
        return
    pull = add(
        add(scaled(own, resistance), get(tool.stretch), -stiffness), UP, -mass * soil.gravity
    )
    velocity = scaled(
        add(scaled(get(tool.velocity), mass), pull, step), 1 / (mass + step * resistance)
    )
    relative = add(velocity, own, -1.0)
    put(tool.velocity, velocity)
    put(tool.stretch, add(get(tool.stretch), relative, step))
    push(wrench, arm, add(scaled(get(tool.stretch), stiffness), relative, damping))
