"""The helicopter's autopilot, which tracks a commanded velocity, and its lift and drag model."""

import math
from dataclasses import replace

import numpy as np

from moonyard.control.controller import Actuation, Controller
from moonyard.state import BodyState, Moment, Pose, PropStates, Vector, clip_norm, cross

LEVEL_GAIN, CLIMB_GAIN = 1.1, 3.0
"""The horizontal and vertical velocity gains, in m/s² per m/s of error."""
TRIM_GAIN = 2.0
"""The integral gain on the climb rate, in m/s² per metre of accumulated error."""
LEAN_GAIN, SPIN_GAIN = 16.0, 7.0
"""The attitude gain in rad/s² per radian of error, and the rate gain in rad/s² per rad/s."""
LANDED = 0.01
"""The height above the ground, in m, below which the rotor idles until a climb is commanded."""
LANDED_AT_START = 0.06
"""The value of LANDED at the start of an episode, when a foot may be standing on a stone."""
BLADE_SPEED = 11.0
"""The speed at which the blades are animated, in rad/s.

Their true speed would only show as a blur, and would need a much shorter physics step.
"""


class Autopilot(Controller):
    """Tracks a commanded velocity and yaw rate.

    The control law knows gravity and the centre of mass, but not the randomized mass or the air.
    """

    def prepare(self) -> None:
        air = self.world.settings.air
        towards = math.radians(air.wind_azimuth)
        self._wind = air.wind_speed * np.array([math.cos(towards), math.sin(towards), 0])
        self._trim = self._collective = 0.0
        self._idle = self._height(self.body.pose) < LANDED_AT_START

    def command(self, controls: Vector | None, now: Moment, actuation: Actuation) -> None:
        rotor, density = self.robot.rotor.disc, self.world.settings.air.density
        body, controls = now.body, np.zeros(4) if controls is None else np.array(controls)
        self._idle = controls[2] <= 0 and (self._idle or self._height(body.pose) < LANDED)
        self._collective, cyclic = (0.0, np.zeros(3)) if self._idle else self._fly(controls, body)
        axes, airspeed = body.midway(self.period).rotation, body.linear_velocity - self._wind
        drag = rotor.drag_coefficient * rotor.load(density) / rotor.tip_speed
        drag += density * rotor.drag_area * math.hypot(*airspeed) / 2
        force = self._collective * self.robot.rotor.max_lift(density) * axes[:, 2] - drag * airspeed
        torque = axes @ cyclic * rotor.moment_coefficient * rotor.load(density) * rotor.radius
        torque += cross(axes @ self.body.inertial.centre, force)
        for index, blade in enumerate(rotor.blades):
            actuation.targets[blade] = BLADE_SPEED * (-1) ** index * bool(self._collective)
        actuation.wrench = (np.append(force, torque) + actuation.wrench).tolist()

    def report(self, body: BodyState, props: PropStates) -> BodyState:
        return replace(body, collective=self._collective)

    def _fly(self, controls: np.ndarray, body: BodyState) -> tuple[float, np.ndarray]:
        """Return the collective, and the cyclic and yaw controls, as fractions of their ranges."""
        (mass, _, inertia), pose = self.body.inertial, body.pose
        rotor, gravity = self.robot.rotor.disc, self.world.settings.physics.gravity
        wanted = Pose.from_angles((0, 0, 0), yaw=pose.heading).transform(controls[:3])
        error = wanted - body.linear_velocity

        sideways = gravity * math.tan(math.radians(self.robot.rotor.limits.tilt))
        up = np.append(clip_norm(LEVEL_GAIN * error[:2], sideways), max(gravity, 1e-6))
        lean = cross(pose.rotation[:, 2], up / np.linalg.norm(up))
        spin = np.array([0, 0, controls[3]]) - body.angular_velocity
        torque = inertia @ ((LEAN_GAIN * lean + SPIN_GAIN * spin) @ pose.rotation)
        most = rotor.moment_coefficient * rotor.load(rotor.design_density) * rotor.radius

        lift = mass * (gravity + CLIMB_GAIN * error[2] + self._trim) / max(pose.rotation[2, 2], 0.5)
        collective = lift / self.robot.rotor.max_lift(rotor.design_density)
        if 0 < collective < 1:  # anti-windup: do not integrate while saturated
            self._trim += TRIM_GAIN * error[2] * self.period
        return min(max(float(collective), 0.0), 1.0), clip_norm(torque / max(most, 1e-12), 1)

    def _height(self, pose: Pose) -> float:
        """Return the lowest collider's height above the ground in m, ignoring rocks."""
        if not self.world.settings.terrain.surface:
            return math.inf
        x, y, z = pose.transform(self.robot.hull).T
        return float((z - self.world.height_at(x, y)).min())
