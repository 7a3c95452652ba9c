"""An expert that plans the cart's route from the true state, gets behind the cart and pushes."""

import cmath
import math
from functools import cached_property

import numpy as np

from moonyard.tasks.built_in.push_v1.props import CART_SIDE
from moonyard.tasks.built_in.push_v1.task import PushV1
from moonyard.tasks.built_in.push_v1.yard import MAX_SLOPE
from moonyard.tasks.experts.base import Expert
from moonyard.tasks.experts.steering import driving
from moonyard.tasks.ground.cost_to_go import best_bearing, cost_to_go

SURVEY = math.radians(300)
"""It first turns through this angle. It does not need to, but a student with a camera does."""
ROOM, CROWDING_COST, SLOPE_COST = 0.35, 4.0, 3.0
"""The room below which a route costs more, in metres, and the weights of that and of slopes."""
LOOKAHEAD, TURN_COST = 1.5, 0.15
CONE = 0.7
"""The angle from directly behind the cart within which the robot keeps pushing, in radians."""
SPEED = 0.42
"""The speed at which it pushes, in m/s."""
STEERING, MAX_STEERING = 1.5, 0.4
"""The turn rate for each radian by which the cart's path is off, and its limit in rad/s."""


class PushV1Expert(Expert):
    """It remembers only how far the robot has turned, so it can label any policy's states."""

    task: PushV1
    _turned, _least, _most, _heading = 0.0, 0.0, 0.0, None

    def act(self) -> np.ndarray:
        pose, yard = self.body.pose, self.task.yard
        if self._is_surveying():
            return driving(self.robot, 0, 1)
        here = complex(*pose.position[:2]) - complex(*yard.cart)
        cart = complex(*self.task.cart(self.now)[:2]) - complex(*yard.cart)
        way = self._way(cart, cmath.phase(cart - here))
        distance, bearing = abs(cart - here), _turn(cmath.phase(cart - here) - pose.heading)
        astray = _turn(way - cmath.phase(cart - here))
        orbit = self.robot.radius + CART_SIDE / math.sqrt(2) + 0.15
        limits = self.robot.locomotion.limits
        if distance < 0.85 * orbit and abs(bearing) < 0.45 and abs(astray) < CONE:
            # Aiming to one side of the cart's middle turns its path to the other.
            turn = float(np.clip(STEERING * astray, -MAX_STEERING, MAX_STEERING)) + 2.5 * bearing
            return driving(self.robot, SPEED / limits.speed, turn / limits.turn_rate)
        outside = distance > orbit
        tangent = math.asin(orbit / distance) if outside else math.pi / 2 + 2 * (orbit - distance)
        wanted = cmath.phase(cart - here) - float(np.clip(1.5 * astray, -tangent, tangent))
        heading = _turn(self._clear(here, wanted) - pose.heading)
        speed = 0.55 * max(0.0, 1 - (heading / 0.9) ** 2)
        if abs(bearing) < 1.0:
            # A sharp turn close to the cart would sweep it aside, so the robot backs away as it turns.
            room = distance - 0.85 * orbit + max(0.0, 0.4 - abs(heading))
            speed = min(speed, max(-0.3, 3 * room))
        return driving(self.robot, speed / limits.speed, 1.5 * heading / limits.turn_rate)

    def _is_surveying(self) -> bool:
        heading = self.body.pose.heading
        self._turned += 0.0 if self._heading is None else _turn(heading - self._heading)
        self._least, self._most = min(self._least, self._turned), max(self._most, self._turned)
        self._heading = heading
        return self._most - self._least < SURVEY

    @cached_property
    def _plan(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The least cost from each cell to the goal, the cost per metre there, and the grid's width."""
        yard, target = self.task.yard, self.task.target
        costs = 1 + CROWDING_COST * np.maximum(1 - yard.room(target) / ROOM, 0) ** 2
        costs += SLOPE_COST * np.maximum(yard.slope / MAX_SLOPE - 0.7, 0) ** 2 / 0.3**2
        gaps = yard.object_gaps[target]
        costs[gaps < yard.goal_margin - 0.1] = 1
        goal = np.unravel_index(gaps.argmin(), gaps.shape)
        return np.diff(yard.axis)[0] * cost_to_go(costs, *goal), costs, np.ptp(yard.axis)

    def _way(self, cart: complex, facing: float) -> float:
        """Return the direction in which to push the cart."""
        goal = complex(*(self.task.goal[:2] - self.task.yard.cart))
        length = min(LOOKAHEAD, abs(goal - cart))
        return best_bearing(*self._plan, cart.real, cart.imag, length, facing, TURN_COST)

    def _clear(self, here: complex, wanted: float) -> float:
        """Return the direction nearest to the wanted one in which the robot meets nothing."""
        yard = self.task.yard
        x, y, radii = (np.vstack([yard.objects, yard.obstacles, yard.rocks]) - (*yard.cart, 0)).T
        turns = np.linspace(-math.pi, math.pi, 73)
        ends = here + 0.4 * np.exp(1j * (wanted + turns))
        gaps = (abs(ends[:, None] - (x + 1j * y)) - radii).min(axis=1) - self.robot.radius
        return wanted + float(turns[(abs(turns) + 12 * np.maximum(0.15 - gaps, 0)).argmin()])


def _turn(angle: float) -> float:
    return math.remainder(angle, math.tau)
