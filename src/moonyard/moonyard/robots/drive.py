"""Drives: between a body's speed and turn rate, and its motors."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from moonyard.config import Config, Length
from moonyard.config.model import refusal
from moonyard.robots.model import Model, Skid
from moonyard.state import Vector

Joints = Annotated[tuple[str, ...], Field(min_length=1)]
MAX_STEERING = 1.0
"""Radians, for a steering joint that allows more."""


class DriveSettings(Config):
    type: Literal["differential", "skid", "ackermann", "corner"]
    """Ackermann and corner drives steer, and the others do not."""
    left: Joints
    """The joints of the driven wheels on the left."""
    right: Joints
    """Those on the right."""
    steering: tuple[str, ...] = ()
    """The joints that it steers with. Those of a corner drive also let it turn on the spot."""
    wheel_radius: Length | None = None
    """Left out, it is measured from the wheels' colliders."""
    wheel_width: Length | None = None
    """Matters only in loose soil. Left out, two thirds of the radius."""

    @model_validator(mode="after")
    def _check_joints(self) -> Self:
        if bool(self.steering) != (self.type in ("ackermann", "corner")):
            raise refusal("steering", "is needed by an ackermann or corner drive, and by no other.")
        joints = self.left + self.right + self.steering
        if len(set(joints)) < len(joints):
            raise refusal("right", "a joint is listed twice. Keep one.")
        return self


@dataclass(frozen=True, eq=False)
class Drive:
    """Arrays are over the driven wheels or over the steering joints, in the base frame."""

    motors: tuple[str, ...]
    """The wheels' joints, then the steering joints."""
    centres: np.ndarray
    rolling: np.ndarray
    """Metres forward for each radian of a wheel's joint; negative where its axis points right."""
    hung_from: np.ndarray
    """The number of each wheel's steering joint, or -1."""
    kingpins: np.ndarray
    steering_signs: np.ndarray
    pivot: np.ndarray
    """The point that the body turns about."""
    min_radius: float
    """Of a turn, in m; 0 if it can turn on the spot."""

    @classmethod
    def fit(cls, settings: DriveSettings, model: Model) -> "Drive":
        """Measure the geometry from a model whose wheels are spheres. Raises ValueError."""
        poses, joints = model.link_poses(), {joint.name: joint for joint in model.joints}
        links = {link.name: link for link in model.links}
        wheels = [joints[name] for name in settings.left + settings.right]
        steering = [joints[name] for name in settings.steering]
        axes = {joint.name: poses[joint.child].rotation @ joint.axis for joint in wheels + steering}
        for joint in wheels:
            if joint.kind != "continuous" or abs(axes[joint.name][1]) < 0.9:
                raise ValueError(
                    f"wheel joint '{joint.name}' should be continuous, about the y axis of a base "
                    "whose x points forward."
                )
        for joint in steering:
            if joint.kind not in ("revolute", "continuous") or abs(axes[joint.name][2]) < 0.9:
                raise ValueError(
                    f"steering joint '{joint.name}' should turn about the base's z axis."
                )

        def centre(link: str) -> Vector:
            return (poses[link] @ links[link].collisions[0].pose).position

        centres = np.array([centre(joint.child) for joint in wheels])
        if centres[: len(settings.left), 1].min() <= centres[len(settings.left) :, 1].max():
            raise ValueError(
                "the left wheels are not on the left (+y). Swap drive.left and drive.right."
            )
        hanging = [{below.name for below in model.descent(joint.child)} for joint in steering]
        turned = set().union(*hanging)
        for joint in steering if settings.type == "corner" else ():
            if min(map(abs, joint.limits)) < math.pi / 2 - 1e-3:
                raise ValueError(f"corner joint '{joint.name}' should turn 90° either way.")
        # A steered drive turns about its unsteered axle, driven or not.
        axles = [j for j in model.movable if j.kind == "continuous" and links[j.child].collisions]
        straight = [
            centre(j.child) for j in (axles if steering else wheels) if j.name not in turned
        ]
        pivot = np.array(straight or centres).mean(axis=0).round(6)
        kingpins = np.array([poses[joint.child].position for joint in steering]).reshape(-1, 3)
        radii = [
            abs(y) + abs(x) / math.tan(max(min(MAX_STEERING, *map(abs, joint.limits)), 1e-3))
            for joint, (x, y, _) in zip(steering, kingpins - pivot, strict=True)
        ]
        return cls(
            motors=tuple(axes),
            centres=centres,
            rolling=np.array(
                [
                    math.copysign(links[j.child].collisions[0].size[0], axes[j.name][1])
                    for j in wheels
                ]
            ),
            kingpins=kingpins,
            steering_signs=np.sign([axes[joint.name][2] for joint in steering]),
            pivot=pivot,
            min_radius=float(max(radii)) if settings.type == "ackermann" else 0.0,
            hung_from=np.array(
                [
                    next((k for k, below in enumerate(hanging) if joint.name in below), -1)
                    for joint in wheels
                ]
            ),
        )

    @property
    def wheels(self) -> tuple[str, ...]:
        return self.motors[: len(self.centres)]

    @property
    def servos(self) -> frozenset[str]:
        return frozenset(self.motors[len(self.centres) :])

    @property
    def wheel_radius(self) -> float:
        return float(np.abs(self.rolling).max())

    def skid(self, stuck: int | None = None) -> Skid | None:
        """`stuck` is a wheel that takes no part."""
        turning = np.arange(len(self.centres)) != stuck
        x, y, _ = (self.centres - self.centres[turning].mean(axis=0)).T * turning
        if self.servos or y @ y < 1e-9:
            return None
        pattern = y / self.rolling
        return Skid(pattern / np.linalg.norm(pattern), float(1 + (x @ x) / (y @ y)))

    @cached_property
    def _kinematics(self) -> list[list[float]]:
        """From speed and turn rate to the wheels' speeds, for a drive that does not steer."""
        return np.column_stack(
            [1 / self.rolling, (self.pivot[1] - self.centres[:, 1]) / self.rolling]
        ).tolist()

    def motor_targets(self, speed: float, turn_rate: float) -> Vector:
        """From m/s and rad/s: rad/s for each wheel, then rad for each steering joint."""
        if not len(self.kingpins):
            return [forward * speed + turn * turn_rate for forward, turn in self._kinematics]
        if not self.min_radius:
            x, y, _ = (self.kingpins - self.pivot).T
            ahead = speed - turn_rate * y
            angles = np.arctan2(turn_rate * x * np.where(ahead < 0, -1, 1), abs(ahead))
            rolled = self._rolled(angles) @ (speed, turn_rate)
            return np.concatenate([rolled / self.rolling, angles * self.steering_signs])
        tightest = 1 / self.min_radius
        curvature = min(max(turn_rate / speed, -tightest), tightest) if speed else 0.0
        x, y, _ = (self.kingpins - self.pivot).T
        angles = np.arctan2(curvature * x, 1 - curvature * y) * self.steering_signs
        return np.concatenate([speed * self._paths(curvature) / self.rolling, angles])

    def motion(self, motors: Vector) -> tuple[float, float]:
        """The speed and turn rate that these motor values would give without slip."""
        count = len(self.centres)
        speeds = self.rolling * motors[:count]
        if len(self.kingpins) and not self.min_radius:
            rolled = self._rolled(self.steering_signs * motors[count:])
            speed, turn_rate = np.linalg.lstsq(rolled, speeds, rcond=None)[0].tolist()
            return speed, turn_rate
        if not self.min_radius:
            y = self.centres[:, 1] - self.centres[:, 1].mean()
            return float(speeds.mean()), float(-(speeds @ y) / (y @ y))
        x, y, _ = (self.kingpins - self.pivot).T
        slopes = np.tan(self.steering_signs * motors[count:])
        curvature = float(np.mean(slopes / (x + slopes * y)))
        speed = float(np.mean(speeds / self._paths(curvature)))
        return speed, speed * curvature

    def _paths(self, curvature: float) -> np.ndarray:
        """Metres that each wheel rolls while the pivot moves one."""
        x, y, _ = (self.centres - self.pivot).T
        return np.hypot(1 - curvature * y, curvature * x * (self.hung_from >= 0))

    def _rolled(self, angles: np.ndarray) -> np.ndarray:
        """From speed and turn rate to each wheel's m/s, with the kingpins at these angles."""
        x, y, _ = (self.centres - self.pivot).T
        angles = np.append(angles, 0)[self.hung_from]
        return np.column_stack([np.cos(angles), x * np.sin(angles) - y * np.cos(angles)])
