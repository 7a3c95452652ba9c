"""An expert that works as a loader does: it cuts towards the berm, dumps, and backs up."""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.robots.parts import Bucket, Joints
from moonyard.tasks.built_in.excavate.task import Excavate
from moonyard.tasks.experts.base import Expert
from moonyard.tasks.experts.route import RouteFollower
from moonyard.tasks.experts.steering import driving, steer

RAKE, CARRYING = math.radians(20), math.radians(-25)
"""The bucket's tilt as it cuts, and as it leaves the cut."""
DEPTH = 0.04
"""The depth of a cut, in metres, while the wheels slip by less than MAX_SLIP."""
MAX_SLIP = 0.45
CUTTING_SPEED = 0.4
"""The share of the top speed at which it cuts."""
LANES = 0.0, 0.3, -0.3
"""The sideways offsets of successive cuts, in radii of the dig zone."""
FULL, EMPTY = 0.95, 0.01
LOOKAHEAD = 0.8
"""The distance ahead, in metres, of the point on its line that it steers to."""
LIFTED = 0.25
"""The height above the ground, in metres, from which the bucket goes on to its home position."""
PATIENCE = 6.0
"""The seconds after which it gives up waiting for the bucket to reach a position."""
LOOSE = 0.03
"""The mean sinkage, in metres, beyond which it does not turn on the spot."""


def _gentle(turn: float) -> float:
    """Limit a turn, so that the wheels of both sides keep rolling the same way."""
    return min(max(turn, -0.35), 0.35)


class ExcavateExpert(Expert):
    _route: RouteFollower | None = None
    _phase, _since, _trips, _depth = "travel", 0.0, 0, DEPTH
    _rolling = 0
    """1 or -1 while it turns by rolling forwards or backwards."""

    def act(self) -> np.ndarray:
        task = cast(Excavate, self.task)
        if self._route is None:
            self._route, self._joints = RouteFollower(self.robot, task.hazards), self._find_joints()
            self._bucket: Bucket = self.robot.part(Bucket)
        dig, berm, entry = task.layout
        # Positions are complex: metres from the dig zone's centre towards the berm, and to the left.
        axis = complex(*(berm - dig)) / task.haul
        self._edge = self._bucket.edge(self.robot.model, self.body)
        self._at, self._tip = ((complex(*(p[:2] - dig)) / axis) for p in self._positions())
        self._heading = math.remainder(self.body.pose.heading - np.angle(axis), math.tau)
        self._lane = LANES[self._trips % len(LANES)] * task.settings.dig_radius
        x, y, z = self._edge.position
        self._floor = float(
            task.episode_ground.height_at(x + 0.06 * axis.real, y + 0.06 * axis.imag)
        )
        self._height = z - self._floor
        if self._phase == "travel":
            if math.dist(self.body.pose.position[:2], entry) > 0.3:
                return self._route.action(self.history, entry)
            self._begin("align")
        action: np.ndarray = getattr(self, f"_{self._phase}")(task)
        return action

    def _positions(self) -> tuple[np.ndarray, np.ndarray]:
        return np.array(self.body.pose.position), np.array(self._edge.position)

    def _begin(self, phase: str) -> None:
        self._phase, self._since, self._rolling = phase, self.now.time, 0

    @property
    def _is_late(self) -> bool:
        return self.now.time > self._since + PATIENCE

    def _bearing(self, lane: float, way: float = 1.0) -> float:
        """Return the turn that leads onto a lane, going forwards or, for a `way` of -1, backwards."""
        return math.remainder(
            way * math.atan2(lane - self._at.imag, LOOKAHEAD) - self._heading, math.tau
        )

    def _align(self, task: Excavate) -> np.ndarray:
        if abs(self._heading) < 0.1:
            self._begin("lower")
        # In loose soil, a turn on the spot digs the wheels in, so it turns as it rolls.
        if self.body.wheels.sinkage.mean() > LOOSE or self._rolling:
            along = self._at.real / task.settings.dig_radius
            if not self._rolling or along * self._rolling > (-0.3 if self._rolling > 0 else 1):
                self._rolling = -self._rolling or 1
            return driving(self.robot, 0.6 * self._rolling, _gentle(-3 * self._heading))
        return driving(self.robot, 0, -3 * self._heading)

    def _lower(self, task: Excavate) -> np.ndarray:
        if self._height < 0.03 or self._is_late:
            self._begin("cut")
        return self._reaching(driving(self.robot, 0, 0), self._floor, RAKE)

    def _cut(self, task: Excavate) -> np.ndarray:
        is_slipping = self.body.wheels.slip.mean() > MAX_SLIP
        change = (-0.03 if is_slipping else 0.01) * self.now.period
        self._depth = min(max(self._depth + change, DEPTH / 5), DEPTH)
        is_leaving = self._tip.real > 0 and abs(self._tip) > task.settings.dig_radius - 0.1
        if self._bucket.tool.capacity and (task.fill(self.body) > FULL or is_leaving):
            self._begin("lift")
        elif self._tip.real > task.haul - task.settings.berm_radius / 2:
            self._trips += 1  # A blade has pushed its heap all the way.
            self._begin("back")
        depth = self._depth * (abs(self._tip) < task.settings.dig_radius)
        action = driving(self.robot, CUTTING_SPEED, self._bearing(self._lane))
        return self._reaching(action, self._floor - depth, RAKE)

    def _lift(self, task: Excavate) -> np.ndarray:
        if self._height > 0.8 * LIFTED or self._is_late:
            self._begin("haul")
        return self._reaching(driving(self.robot, 0, 0), self._floor + LIFTED, CARRYING)

    def _haul(self, task: Excavate) -> np.ndarray:
        left = task.haul - self._tip.real
        if left < 0.03:
            self._begin("dump")
            self._dump_height = self._floor + 0.2
        return steer(self.robot, self._bearing(0), min(0.25 + left, 1))

    def _dump(self, task: Excavate) -> np.ndarray:
        if task.fill(self.body) < EMPTY or self._is_late:
            self._trips += 1
            self._begin("back")
        height = max(self._dump_height, self._floor + 0.1)
        return self._reaching(driving(self.robot, 0, 0), height, self._bucket.tool.dump_angle + 0.1)

    def _back(self, task: Excavate) -> np.ndarray:
        if self._at.real < 0.1 - task.settings.dig_radius:
            self._begin("align")
        return driving(self.robot, -0.9, _gentle(2 * self._bearing(self._lane, -1)))

    def _find_joints(self) -> list[str]:
        """Return the joints that move the bucket and take positions."""
        robot = self.robot
        modes = robot.part(Joints).motors if robot.has("joints") else {}
        edge = robot.part(Bucket).edge(robot.model, self.body)
        if edge.rotation[:, 1] @ self.body.pose.rotation[:, 1] < 0.7:
            raise MoonyardError(
                f"the expert digs by driving forwards, and the bucket of {robot.source} faces another "
                "way. Choose another agent."
            )
        chain = robot.model.ancestry(robot.part(Bucket).tool.link)
        if joints := [joint.name for joint in chain if modes.get(joint.name) == "position"]:
            return joints
        raise MoonyardError(
            f"the expert moves the bucket by joints with `control: position`, and {robot.source} "
            "has none between its base and its bucket. Add them, or choose another agent."
        )

    def _reaching(self, action: np.ndarray, height: float, tilt: float) -> np.ndarray:
        """Add the joint targets that bring the edge to a height, and the plate to a tilt."""
        robot, rows = self.robot, self.robot.model.rows(self._joints)

        def reached(edge: Pose) -> np.ndarray:
            # With one joint, the height counts for more.
            return np.array([edge.position[2], 0.1 * Bucket.tilt(edge)])

        nudged = (
            self.body.joint_positions + 1e-4 * one for one in np.eye(len(robot.joint_names))[rows]
        )
        edges = (
            self._bucket.edge(robot.model, replace(self.body, joint_positions=q)) for q in nudged
        )
        now = reached(self._edge)
        jacobian = np.column_stack([(reached(edge) - now) / 1e-4 for edge in edges])
        change = np.linalg.lstsq(jacobian, (height, 0.1 * tilt) - now, rcond=1e-3)[0].round(6)
        targets = self.body.joint_positions[rows] + 0.6 * change / max(abs(change).max() / 0.3, 1)
        values = robot.scaled(action.tolist())
        for name, target in zip(self._joints, targets.tolist(), strict=True):
            values[robot.controls.index(f"{name}.position")] = target
        return cast(np.ndarray, robot.action(values))
