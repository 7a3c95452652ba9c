"""Between a helicopter's commanded velocity and an engine: its autopilot, its lift and its drag."""

import math
from dataclasses import replace

import numpy as np

from moonyard.control.controller import Controller
from moonyard.robots import Rotorcraft
from moonyard.state import (
    CONTROL_PERIOD,
    BodyState,
    Command,
    Moment,
    Pose,
    PropStates,
    cross,
    shortened,
)

LEVEL_GAIN, CLIMB_GAIN = 1.1, 3.0
"""m/s² for each m/s of error."""
TRIM_GAIN = 2.0
"""m/s² that the trim gains for each metre of climb that is missed."""
LEAN_GAIN, SPIN_GAIN = 16.0, 7.0
"""rad/s² for each radian, and for each rad/s, of error."""
LANDED = 0.01
"""Metres above the ground below which the rotor idles, until it is told to climb."""
ON_A_STONE = 0.06
"""The same at the start of an episode, when a foot may stand on a stone."""
BLADE_SPEED = 11.0
"""rad/s. Their true speed would only show as a blur, and would need a far shorter update."""


class Autopilot(Controller[Rotorcraft]):
    """It knows gravity and its centre of mass, but neither its drawn mass nor the air."""

    def prepare(self) -> None:
        air = self.world.settings.air
        towards = math.radians(air.wind_azimuth)
        self._wind = air.wind_speed * np.array([math.cos(towards), math.sin(towards), 0])
        self._trim = self._collective = 0.0
        self._idle = self._height(self.body.pose) < ON_A_STONE

    def convert(self, due: Command, now: Moment) -> Command:
        rotor, density = self.robot.settings.rotor, self.world.settings.air.density
        body, controls = now.body, self.controls(due)
        self._idle = controls[2] <= 0 and (self._idle or self._height(body.pose) < LANDED)
        self._collective, cyclic = (0.0, np.zeros(3)) if self._idle else self._fly(controls, body)
        axes, airspeed = body.midway().rotation, body.linear_velocity - self._wind
        drag = rotor.drag_coefficient * rotor.load(density) / rotor.tip_speed
        drag += density * rotor.drag_area * math.hypot(*airspeed) / 2
        force = self._collective * self.robot.most_lift(density) * axes[:, 2] - drag * airspeed
        torque = axes @ cyclic * rotor.moment_coefficient * rotor.load(density) * rotor.radius
        torque += cross(axes @ self.body.model.inertial.centre, force)
        blades = [
            BLADE_SPEED * (-1) ** k * bool(self._collective) for k in range(len(rotor.blades))
        ]
        return Command(blades, (np.append(force, torque) + due.wrench).tolist())

    def report(self, body: BodyState, props: PropStates) -> BodyState:
        return replace(body, collective=self._collective)

    def _fly(self, controls: np.ndarray, body: BodyState) -> tuple[float, np.ndarray]:
        """The collective, and the cyclic and yaw controls, each as a share of its range."""
        settings, (mass, _, inertia), pose = (
            self.robot.settings,
            self.body.model.inertial,
            body.pose,
        )
        rotor, gravity = settings.rotor, self.world.settings.physics.gravity
        wanted = Pose.from_angles((0, 0, 0), yaw=pose.heading).transform(controls[:3])
        error = wanted - body.linear_velocity

        sideways = gravity * math.tan(math.radians(settings.limits.tilt))
        up = np.append(shortened(LEVEL_GAIN * error[:2], sideways), max(gravity, 1e-6))
        lean = cross(pose.rotation[:, 2], up / np.linalg.norm(up))
        spin = np.array([0, 0, controls[3]]) - body.angular_velocity
        torque = inertia @ ((LEAN_GAIN * lean + SPIN_GAIN * spin) @ pose.rotation)
        most = rotor.moment_coefficient * rotor.load(rotor.design_density) * rotor.radius

        lift = mass * (gravity + CLIMB_GAIN * error[2] + self._trim) / max(pose.rotation[2, 2], 0.5)
        collective = lift / self.robot.most_lift(rotor.design_density)
        if 0 < collective < 1:  # beyond which more trim would only have to be undone
            self._trim += TRIM_GAIN * error[2] * CONTROL_PERIOD
        return min(max(float(collective), 0.0), 1.0), shortened(torque / max(most, 1e-12), 1)

    def _height(self, pose: Pose) -> float:
        """Metres from the lowest collider down to the ground, rocks aside."""
        if not self.world.settings.terrain.surface:
            return math.inf
        x, y, z = pose.transform(self.robot.hull).T
        return float((z - self.world.height_at(x, y)).min())
