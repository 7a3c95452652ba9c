"""All that touches the soil in one episode, and the step that finds the forces on it.

An engine fills in the motion of some links before each physics step, and applies the wrenches that
come back. It has no ground of its own, so nothing else depends on the engine.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from moonyard.runtime.compiled import Boxed, compiled, exact_kernel
from moonyard.runtime.vectors import add, get, norm, put, rotated
from moonyard.soil.bearing import bearing_force
from moonyard.soil.digging import tool_force
from moonyard.soil.imprints import DEEPER, leave_print
from moonyard.soil.properties import Properties
from moonyard.soil.relaxation import relax
from moonyard.soil.surface import CELL, CLOCK, Surface
from moonyard.soil.wheels import wheel_force
from moonyard.state import GROUND, Contact, LazyContacts, WheelStates

MAX_WAIT, SUDDEN_SPEED = 0.1, 0.5
"""A link in the air is left alone for up to this many seconds, unless it could reach the ground
with this much more speed, in m/s."""
MAX_DISTANCE = 1e7
"""A link that is further out than this, in m, has diverged. The engine reports that."""
ROW = 7
"""A contact in a report is its owner's index, its position and its force."""


class Arrays(NamedTuple):
    """What the compiled step works on."""

    motions: np.ndarray
    """For each link: its position, quaternion, linear velocity and angular velocity."""
    wrenches: np.ndarray
    """For each link: a force, and a torque about its origin, along the world's axes."""
    links: np.ndarray
    wheels: np.ndarray
    tools: np.ndarray
    points: np.ndarray
    shapes: np.ndarray
    planes: np.ndarray
    constants: np.ndarray
    """The fields of `Properties`, the tangent of the angle of repose, and the physics step."""


class RobotSlice(NamedTuple):
    """One robot's share of the arrays."""

    wheel_names: tuple[str, ...]
    wheels: slice
    tool: int | None


@dataclass(frozen=True, eq=False)
class SoilModel:
    arrays: Arrays
    links: Sequence[tuple[int, str]]
    """For each link, its body and its name. The robots come first, then the unnamed loose props."""
    owners: Sequence[tuple[int, str]]
    """The same for each link that a contact can name."""
    members: Sequence[RobotSlice]

    def report(self) -> np.ndarray:
        """Return the results of the last step as one array, which `fields` reads."""
        arrays = self.arrays
        return _report(arrays.wheels, arrays.tools, arrays.points, self._density)

    def fields(self, report: np.ndarray, robot: int, others: Sequence[Contact]) -> dict[str, Any]:
        """Return the fields of a robot's `BodyState` that the soil sets.

        `others` holds its contacts with anything else.
        """
        (names, span, tool), count = self.members[robot], len(self.arrays.wheels)
        wheels = report[span], report[count:][span], report[2 * count :][span]
        return {
            "wheels": WheelStates(names, *wheels),
            "payload": 0.0 if tool is None else float(report[3 * count + tool]),
            "contacts": self.contacts(report, robot, others),
        }

    def contacts(
        self, report: np.ndarray, robot: int, others: Sequence[Contact]
    ) -> Sequence[Contact]:
        """Return a robot's contacts with the soil, followed by `others`."""
        if len(report) == self._first_contact:
            return others
        return LazyContacts(_contacts, self.owners, report, self._first_contact, robot, others)

    @cached_property
    def _density(self) -> float:
        return float(self.arrays.constants[6])

    @cached_property
    def _first_contact(self) -> int:
        return 3 * len(self.arrays.wheels) + len(self.arrays.tools)


def _contacts(
    owners: Sequence[tuple[int, str]],
    report: np.ndarray,
    first: int,
    robot: int,
    others: Sequence[Contact],
) -> list[Contact]:
    found = ((owners[int(row[0])], row) for row in report[first:].reshape(-1, ROW))
    own = (Contact(link, GROUND, row[1:4], row[4:]) for (body, link), row in found if body == robot)
    return [*own, *others]


@compiled
def step_boxed_soil(boxed: Boxed) -> None:
    """Call `step_soil` with the arguments in a box."""
    step_soil(*boxed.value)


@exact_kernel
def step_soil(arrays: Arrays, surface: Surface) -> None:
    """Find the wrenches for the next physics step, and change the ground.

    The motion of a link whose `wait` is above 0 is not read, and its wrench is 0.
    """
    motions, wrenches, c = arrays.motions, arrays.wrenches, arrays.constants
    soil, step = Properties(c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7]), c[9]
    surface.counters[CLOCK] += 1
    is_sane = True
    for k in range(len(motions)):
        for column in range(6):
            wrenches[k, column] = 0.0
        for column in range(13):
            is_sane &= abs(motions[k, column]) < MAX_DISTANCE
    if not is_sane:
        return
    for wheel in arrays.wheels:
        at = wheel.link
        wheel_force(surface, soil, wheel, motions[at], wrenches[at], step)
    for tool in arrays.tools:
        at = tool.link
        setback = tool_force(surface, soil, tool, motions[at], wrenches[at], step)
        put(arrays.links[at].setback, setback)
    for k in range(len(motions)):
        link, motion = arrays.links[k], motions[k]
        if link.wait:
            link.wait, link.has_waited = link.wait - 1, 1
        elif link.points[1] > link.points[0]:
            gap = bearing_force(surface, soil, link, arrays.points, motion, wrenches[k], step)
            if link.is_foot:
                _print_foot(surface, arrays, link, motion, gap)
                continue
            speed = norm(get(motion, 7)) + link.reach * norm(get(motion, 10))
            if not gap:
                link.unprinted += step * (speed / (CELL / 2) + max(-motion[9], 0.0) / DEEPER)
            elif not link.is_tool:
                link.wait = int(min(gap / (1.5 * speed + SUDDEN_SPEED), MAX_WAIT) / step)
            if link.unprinted > 1:
                link.unprinted = 0.0
                for shape in range(link.shapes[0], link.shapes[1]):
                    leave_print(surface, arrays.shapes[shape], arrays.points, arrays.planes, motion)
    relax(surface, c[8], step)


@exact_kernel
def _print_foot(
    surface: Surface, arrays: Arrays, link: Any, motion: np.ndarray, gap: float
) -> None:
    """Print a foot where it was deepest, once it has left that place.

    Printing it as it sinks would take longer than all the rest of a step, since the walls of so
    small a hole slide in each time.
    """
    centre, deepest = add(get(motion), rotated(motion, get(link.centre), 1.0)), link.deepest
    if link.unprinted and (gap or norm(add(centre, get(deepest, 7), -1.0)) > 2 * CELL):
        link.unprinted = 0.0
        for shape in range(link.shapes[0], link.shapes[1]):
            leave_print(surface, arrays.shapes[shape], arrays.points, arrays.planes, deepest)
    if not gap and (not link.unprinted or centre[2] < deepest[9]):
        link.unprinted = 1.0
        for k in range(7):
            deepest[k] = motion[k]
        put(deepest[7:], centre)


@compiled
def _report(
    wheels: np.ndarray, tools: np.ndarray, points: np.ndarray, density: float
) -> np.ndarray:
    count, end = len(wheels), 3 * len(wheels) + len(tools)
    report = np.empty(end + ROW * (count + len(tools) + len(points)))
    for k, wheel in enumerate(wheels):
        report[k], report[count + k] = wheel.sinkage, wheel.slip
        report[2 * count + k] = wheel.torque
    for k, tool in enumerate(tools):
        report[3 * count + k] = tool.volume * density
    end = _add_contacts(report, end, wheels)
    end = _add_contacts(report, end, tools)
    return report[: _add_contacts(report, end, points)].copy()


@exact_kernel
def _add_contacts(report: np.ndarray, end: int, records: np.ndarray) -> int:
    for one in records:
        if one.owner >= 0 and norm(get(one.force)) > 0:
            report[end] = one.owner
            for axis in range(3):
                report[end + 1 + axis], report[end + 4 + axis] = one.position[axis], one.force[axis]
            end += ROW
    return end
