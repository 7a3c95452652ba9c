"""The battery's charge, from what the robot draws and what its solar panels give."""

import math

import numpy as np

from moonyard.control.controller import Actuation, Controller
from moonyard.rendering.line_of_sight import sky_share
from moonyard.rendering.sky import daylight
from moonyard.robots import Robot
from moonyard.robots.parts import Lights, Power
from moonyard.robots.sensors import ImageSensor
from moonyard.state import Battery, BodyState, Moment, PropStates

SECONDS_PER_HOUR = 3600.0
WHEEL_SMOOTHING = 1.0
"""The seconds over which the wheels' power is averaged on rigid ground."""


def idle_load(robot: Robot) -> float:
    """Return what a robot draws with its motors and lights off, in W."""
    system, sensors = robot.part(Power).system, robot.settings.sensors.mounted().values()
    cameras = sum(len(one.eyes) for one in sensors if isinstance(one, ImageSensor))
    return system.base_load + cameras * system.camera_load


def lights_load(robot: Robot) -> float:
    """Return what a robot's lights draw while they are on, in W."""
    lights = robot.part(Lights).settings.lights.values() if robot.has("lights") else ()
    return sum(light.power for light in lights) / robot.part(Power).system.light_efficiency


class PowerController(Controller):
    def prepare(self) -> None:
        self._system = system = self.robot.part(Power).system
        self._idle_load, self._lights_load = idle_load(self.robot), lights_load(self.robot)
        self._battery = Battery(system.charge, is_empty=not system.charge)
        self._before: Moment | None = None
        self._light, model = (math.inf, 0.0, 0.0), self.body.model
        self._motors = [
            (k, one) for k, one in enumerate(model.movable) if one.name in self.robot.motors
        ]
        is_rigid = self.robot.has("drive") and not self.world.settings.has_soil
        self._rigid_wheels = set(self.robot.drive.wheels if is_rigid else ())
        self._wheel_power = 0.0
        self._panels = [
            (one.link or model.links[0].name, one.pose, one.gain) for one in system.panels.values()
        ]

    def adjust(self, now: Moment, actuation: Actuation) -> None:
        self._before = now

    def report(self, body: BodyState, props: PropStates) -> BodyState:
        system, last, before = self._system, self._battery, self._before
        seconds = self.period if before else 0.0
        generated, sunlight = self._solar_power(body, props, before.time + seconds if before else 0)
        consumed = 0.0
        if not last.is_empty:
            work = self._motor_power(before.body, body) + self._rotor_power(body) if before else 0
            consumed = self._idle_load + self._lights_load * body.lights + work / system.efficiency
        hours = seconds / SECONDS_PER_HOUR
        charge = min(max(last.charge + (generated - consumed) * hours / system.capacity, 0.0), 1.0)
        is_empty = charge < system.restart if last.is_empty else not charge
        used = last.used + consumed * hours
        self._battery = Battery(charge, consumed, generated, sunlight, used, is_empty)
        if is_empty:
            return body.updated(battery=self._battery, lights=False, collective=0.0)
        return body.updated(battery=self._battery)

    def _motor_power(self, before: BodyState, body: BodyState) -> float:
        """Return the mechanical power that the motors gave in a step. Braking recovers nothing."""
        starts, ends = before.joint_positions.tolist(), body.joint_positions.tolist()
        efforts, power, wheels = body.joint_efforts.tolist(), 0.0, 0.0
        for index, joint in self._motors:
            speed = (ends[index] - starts[index]) / self.period
            # The joint passes on what is left after its own friction and spring.
            effort = efforts[index] + joint.damping * speed + math.copysign(joint.friction, speed)
            own = (effort + joint.stiffness * (ends[index] - joint.rest)) * speed
            if joint.name in self._rigid_wheels:
                wheels += own
            else:
                power += max(own, 0.0)
        return power + self._on_rigid_ground(wheels, before, body) if self._rigid_wheels else power

    def _on_rigid_ground(self, power: float, before: BodyState, body: BodyState) -> float:
        """Return the wheels' smoothed net power, and at least that of the climb.

        Rigid contacts make the wheels push against each other, with efforts that jump from step to
        step. Counted one by one, that would be several times what the drive really takes.
        """
        self._wheel_power += (power - self._wheel_power) * min(self.period / WHEEL_SMOOTHING, 1)
        physics, rise = self.world.settings.physics, body.pose.position[2] - before.pose.position[2]
        weight = self.robot.model.mass * physics.mass_scale * physics.gravity
        is_lifted = body.collective or body.fuel < before.fuel
        return max(self._wheel_power, 0.0 if is_lifted else weight * float(rise) / self.period, 0.0)

    def _rotor_power(self, body: BodyState) -> float:
        """Return a rotor's power in a hover and a climb, by momentum theory."""
        density = self.world.settings.air.density
        if not (body.collective and density):
            return 0.0
        rotor, climb = self.robot.rotor, max(body.linear_velocity @ body.pose.rotation[:, 2], 0.0)
        lift = body.collective * rotor.max_lift(density)
        induced = lift / (2 * density * math.pi * rotor.disc.radius**2)
        return float(lift * (climb / 2 + math.sqrt(climb**2 / 4 + induced)))

    def _solar_power(self, body: BodyState, props: PropStates, time: float) -> tuple[float, float]:
        """Return the panels' power, and the largest share of the Sun's disc that any has in view."""
        world, model = self.world, self.body.model
        sun = world.sky.at(time, *body.pose.position[:2]).sun
        direct, diffuse = self._daylight(sun[2] if world.settings.terrain.surface else 1.0)
        others = [(model, other) for other in self._before.others] if self._before else []
        power, shares = 0.0, dict[bytes, float]()
        for link, pose, gain in self._panels:
            frame = model.link_pose(link, body.pose, body.joint_positions)
            eye = frame.transform(np.array(pose.position))
            normal = frame.rotation @ pose.rotation[:, 0]
            if (place := eye.tobytes()) not in shares:  # A panel's two sides have the same view.
                shares[place] = sky_share(world, eye, sun, world.sky.sun_radius, others, props)
            facing = max(float(normal @ sun), 0.0)
            power += gain * (direct * facing * shares[place] + diffuse * (1 + normal[2]) / 2)
        return float(power) * world.settings.sun.irradiance, max(shares.values(), default=0.0)

    def _daylight(self, height: float) -> tuple[float, float]:
        """Return the shares of direct and diffuse light, which change slowly with the Sun's height."""
        if abs(height - self._light[0]) > 1e-3:
            light = daylight(self.world.settings, height)
            self._light = height, float(light.direct.mean()), float(light.diffuse.mean())
        return self._light[1:]
