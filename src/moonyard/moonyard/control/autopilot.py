"""The helicopter's autopilot, which tracks a commanded velocity, and its lift and drag model."""

import math

import numpy as np

from moonyard.control.controller import Actuation, Controller
from moonyard.pose import Pose, Vector, clip_norm, cross
from moonyard.state import BodyState, Moment, PropStates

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
        self._idle = self._is_within(self.body.pose, LANDED_AT_START)
        rotor, disc = self.robot.rotor, self.robot.rotor.disc
        self._lift, self._design_lift = map(rotor.max_lift, (air.density, disc.design_density))
        self._moment = disc.moment_coefficient * disc.load(air.density) * disc.radius
        design_moment = disc.moment_coefficient * disc.load(disc.design_density) * disc.radius
        self._design_moment = max(design_moment, 1e-12)
        self._disc_drag = disc.drag_coefficient * disc.load(air.density) / disc.tip_speed
        self._body_drag = air.density * disc.drag_area / 2
        self._gravity = self.world.settings.physics.gravity
        self._sideways = self._gravity * math.tan(math.radians(rotor.limits.tilt))
        """The largest horizontal acceleration that it commands, in m/s²."""

    def command(self, controls: Vector | None, now: Moment, actuation: Actuation) -> None:
        body, controls = now.body, (0.0,) * 4 if controls is None else controls
        self._idle = controls[2] <= 0 and (self._idle or self._is_within(body.pose, LANDED))
        self._collective, cyclic = (0.0, np.zeros(3)) if self._idle else self._fly(controls, body)
        axes, airspeed = body.midway(self.period).rotation, body.linear_velocity - self._wind
        drag = self._disc_drag + self._body_drag * math.hypot(*airspeed.tolist())
        force = self._collective * self._lift * axes[:, 2] - drag * airspeed
        torque = axes.dot(cyclic) * self._moment + cross(axes.dot(self.body.inertial.centre), force)
        for index, blade in enumerate(self.robot.rotor.disc.blades):
            actuation.targets[blade] = BLADE_SPEED * (-1) ** index * bool(self._collective)
        wrench = force.tolist() + torque.tolist()
        actuation.wrench = [own + k for own, k in zip(wrench, actuation.wrench, strict=True)]

    def report(self, body: BodyState, props: PropStates) -> BodyState:
        return body.updated(collective=self._collective)

    def _fly(self, controls: Vector, body: BodyState) -> tuple[float, np.ndarray]:
        """Return the collective, and the cyclic and yaw controls, as fractions of their ranges."""
        (mass, _, inertia), axes, gravity = self.body.inertial, body.pose.rotation, self._gravity
        (ahead, left, climb, turn_rate), heading = controls, body.pose.heading
        (vx, vy, vz), cos, sin = body.linear_velocity.tolist(), math.cos(heading), math.sin(heading)
        east = LEVEL_GAIN * (cos * ahead - sin * left - vx)
        north = LEVEL_GAIN * (sin * ahead + cos * left - vy)
        share = min(1.0, self._sideways / max(math.hypot(east, north), 1e-12))
        up = share * east, share * north, max(gravity, 1e-6)

        turning = LEAN_GAIN / math.hypot(*up) * cross(axes[:, 2], up)
        turning -= SPIN_GAIN * body.angular_velocity
        turning[2] += SPIN_GAIN * turn_rate
        torque = inertia.dot(turning.dot(axes))

        lift = mass * (gravity + CLIMB_GAIN * (climb - vz) + self._trim) / max(axes.item(8), 0.5)
        collective = lift / self._design_lift
        if 0 < collective < 1:  # anti-windup: do not integrate while saturated
            self._trim += TRIM_GAIN * (climb - vz) * self.period
        return min(max(float(collective), 0.0), 1.0), clip_norm(torque / self._design_moment, 1)

    def _is_within(self, pose: Pose, height: float) -> bool:
        """Return whether a collider is less than `height` m above the ground, ignoring rocks."""
        world = self.world
        is_high = pose.position[2] - self.robot.extent - world.top > height
        if is_high or not world.settings.terrain.surface:
            return False
        x, y, z = pose.transform(self.robot.hull).T
        return bool((z - world.height_at(x, y)).min() < height)
