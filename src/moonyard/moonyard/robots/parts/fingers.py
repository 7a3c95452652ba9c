"""The geometry of two opposed fingers: how they move, how wide they open and where they touch."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from moonyard.assets.geometry.collision import hull
from moonyard.pose import Pose
from moonyard.robots.model import Joint, Link, Model, Shape

SAMPLES = 21
TIP = 0.02
"""The length of the end of a finger at which the gap is measured, in m."""
STUD_RADIUS, STUD_HEIGHT = 0.003, 0.0005
"""The radius of the spheres in a finger's pad, and how far they stand out of it, in m."""
PAD_LENGTH = 0.035
STUD_ROWS = 4


def leader_of(joint: Joint) -> str:
    """Return the name of the joint that moves a joint, which is its own unless it is a mimic."""
    return joint.mimic.joint if joint.mimic else joint.name


@dataclass(frozen=True, eq=False)
class Fingers:
    """Two fingers that one motor moves. Points are in the frame of the hand, which holds both."""

    model: Model
    joints: tuple[Joint, Joint]

    @cached_property
    def motor(self) -> Joint:
        return self.model.joint(leader_of(self.joints[0]))

    @cached_property
    def hand(self) -> str:
        first, second = (self.model.ancestry(joint.parent) for joint in self.joints)
        shared = [a.child for a, b in zip(first, second, strict=False) if a is b]
        return shared[-1] if shared else self.model.links[0].name

    def links(self, finger: int) -> list[str]:
        """Return the links of one finger that have colliders."""
        names = self.model.subtree(self.joints[finger].child)
        return [name for name in names if self.model.link(name).collisions]

    def poses(self, position: float) -> dict[str, Pose]:
        """Return every link's pose in the hand's frame, at a position of the motor."""
        poses = self.model.link_poses(positions=self.model.positions({self.motor.name: position}))
        to_hand = poses[self.hand].inverse()
        return {name: to_hand @ pose for name, pose in poses.items()}

    def points(self, finger: int, position: float) -> np.ndarray:
        """Return points (k, 3) on one finger's colliders, at a position of the motor."""
        poses, model = self.poses(position), self.model
        shapes = (
            (name, shape) for name in self.links(finger) for shape in model.link(name).collisions
        )
        return np.concatenate([poses[name].transform(shape.outline()) for name, shape in shapes])

    @cached_property
    def _separations(self) -> list[np.ndarray]:
        """The vector between the fingers' middles, at the motor's lower and upper limit."""
        ends = self.motor.limits
        return [self.points(0, end).mean(axis=0) - self.points(1, end).mean(axis=0) for end in ends]

    @cached_property
    def _ends(self) -> tuple[float, float]:
        """The motor's limit at which the hand is shut, and the one at which it is open."""
        low, high = self.motor.limits
        opens_upwards = np.linalg.norm(self._separations[0]) < np.linalg.norm(self._separations[1])
        return (low, high) if opens_upwards or self.slides_from_zero else (high, low)

    @cached_property
    def axes(self) -> np.ndarray:
        """The hand's natural tool axes as columns: y along the fingers' travel, z out of the hand."""
        sign = 1 if self._ends[1] > self._ends[0] else -1
        y = sign * (self._separations[1] - self._separations[0])
        y /= np.linalg.norm(y) or 1
        poses, shut = self.poses(self._ends[0]), self._ends[0]
        roots = np.mean([poses[joint.child].position for joint in self.joints], axis=0)
        points = np.concatenate([self.points(0, shut), self.points(1, shut)])
        z = (points.min(axis=0) + points.max(axis=0)) / 2
        z = z - roots if np.linalg.norm(z - roots) > 0.005 else z
        nearest = np.eye(3)[abs(z).argmax()] * np.sign(z[abs(z).argmax()])
        z = nearest if nearest @ z > 0.95 * np.linalg.norm(z) else z  # hands are drawn along axes
        z = z - y * (z @ y)
        z /= np.linalg.norm(z) or 1
        return np.column_stack([np.cross(y, z), y, z])

    @property
    def slides_from_zero(self) -> bool:
        """Whether both fingers slide and are shut at 0, so that their positions add up to the gap."""
        return all(j.kind == "prismatic" and j.limits[0] == 0 for j in self.joints)

    @cached_property
    def table(self) -> tuple[np.ndarray, np.ndarray]:
        """Positions of the motor from shut to open, and the gap between the fingertips at each."""
        positions = np.linspace(*self._ends, SAMPLES)
        if self.slides_from_zero:
            rows = self.model.rows(joint.name for joint in self.joints)
            gaps = [self.model.positions({self.motor.name: at})[rows].sum() for at in positions]
            return positions, np.array(gaps)
        gaps = [self._tips(0, at)[:, 1].min() - self._tips(1, at)[:, 1].max() for at in positions]
        # Links collide only on a robot with legs, so the fingers are stopped where they would meet.
        positions = np.linspace(np.interp(0, gaps, positions), positions[-1], SAMPLES)
        gaps = [self._tips(0, at)[:, 1].min() - self._tips(1, at)[:, 1].max() for at in positions]
        return positions, np.maximum(gaps, 0)

    def _tips(self, finger: int, position: float) -> np.ndarray:
        """Return the points on the end of a finger, along the tool axes."""
        points = self.points(finger, position) @ self.axes
        return points[points[:, 2] > points[:, 2].max() - TIP]

    @cached_property
    def tool(self) -> np.ndarray:
        """The point between the fingertips when the hand is half shut, in the hand's frame."""
        tips = np.concatenate([self._tips(k, self.table[0][SAMPLES // 2]) for k in (0, 1)])
        x, y, _ = (tips.min(axis=0) + tips.max(axis=0)) / 2
        return self.axes @ (x, y, tips[:, 2].max() - TIP / 2)

    def holds(self, point: np.ndarray, slack: float) -> bool:
        """Return whether a point in the hand's frame is between the open fingers."""
        at = self.table[0][SAMPLES // 2]
        around = np.concatenate([self.points(0, at), self.points(1, at)]) @ self.axes
        x, y, z = point @ self.axes
        low, high = around.min(axis=0), around.max(axis=0)
        is_centred = (
            abs(y - (low[1] + high[1]) / 2) < slack and low[0] - slack < x < high[0] + slack
        )
        return bool(is_centred and (3 * low[2] + high[2]) / 4 < z < high[2] + slack / 2)

    def padded(self) -> list[Link]:
        """Return the fingers' links with small spheres in their gripping faces.

        Both engines find only one contact between two convex shapes, about which a prop would
        pivot. A finger that already has spheres is left as it is.
        """
        links: dict[str, Link] = {}
        for finger in 0, 1:
            own = [self.model.link(name) for name in self.links(finger)]
            if not any(shape.kind == "sphere" for link in own for shape in link.collisions):
                for name, stud in self._studs(finger, own):
                    link = links.get(name, self.model.link(name))
                    links[name] = replace(link, collisions=(*link.collisions, stud))
        return list(links.values())

    def _studs(self, finger: int, links: list[Link]) -> list[tuple[str, Shape]]:
        """Return each sphere of a finger's pad, with the link that carries it."""
        at, inwards = self.table[0][SAMPLES // 2], 1 if finger else -1
        poses, tips = self.poses(at), self._tips(finger, at)
        pieces = [
            (link.name, hull(poses[link.name].transform(shape.outline()) @ self.axes).planes())
            for link in links
            for shape in link.collisions
        ]
        (left, _, _), (right, _, top) = tips.min(axis=0), tips.max(axis=0)
        length = min(PAD_LENGTH, 0.7 * np.ptp(self.points(finger, at) @ self.axes[:, 2]))
        studs = []
        for z in top - np.linspace(STUD_RADIUS, length, STUD_ROWS):
            for x in (left + right) / 2 + 0.3 * (right - left) * np.array([-1, 1]):
                faces = [(_face(planes, x, z, inwards), name) for name, planes in pieces]
                depth, name = max(faces)
                if depth > -np.inf:
                    y = inwards * (depth + STUD_HEIGHT - STUD_RADIUS)
                    centre = poses[name].inverse().transform(self.axes @ (x, y, z)).round(6)
                    studs.append(
                        (name, Shape("sphere", (STUD_RADIUS,), Pose(centre), precise=True))
                    )
        return studs

    @classmethod
    def of(cls, model: Model, names: tuple[str, str]) -> Self:
        return cls(model, (model.joint(names[0]), model.joint(names[1])))


def _face(planes: np.ndarray, x: float, z: float, direction: int) -> float:
    """Return how far a hull reaches along ±y on the line through x and z, or -inf if it misses."""
    slopes, heights = direction * planes[:, 1], planes[:, 0] * x + planes[:, 2] * z + planes[:, 3]
    ahead, behind = slopes > 1e-9, slopes < -1e-9
    leaves, enters = (
        (-heights[ahead] / slopes[ahead]).min(),
        (-heights[behind] / slopes[behind]).max(),
    )
    is_inside = enters <= leaves and (heights[~ahead & ~behind] <= 0).all()
    return float(leaves) if is_inside else -np.inf
