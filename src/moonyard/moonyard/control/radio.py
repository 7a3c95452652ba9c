"""Whether a robot's antenna has a line of sight to the Earth, and to the lander."""

import math

import numpy as np

from moonyard.control.controller import Actuation, Controller
from moonyard.rendering.line_of_sight import clears_halfway, sky_share
from moonyard.robots.parts import Radio
from moonyard.state import BodyState, Moment, PropStates, RadioLinks
from moonyard.terrain.horizon import POINT


class RadioController(Controller):
    def prepare(self) -> None:
        world, self._antenna, self._time = self.world, self.robot.part(Radio).settings.radio, 0.0
        self._lander = None
        if lander := world.settings.lander:
            x, y = (
                world.place(lander.position, "lander.position")
                if lander.position
                else self.body.pose.position[:2]
            )
            self._lander = (x, y, float(world.height_at(x, y)) + lander.height), world.region(x, y)

    def adjust(self, now: Moment, actuation: Actuation) -> None:
        self._time = now.time + self.period

    def report(self, body: BodyState, props: PropStates) -> BodyState:
        if body.battery.is_empty:
            return body
        world, model = self.world, self.body.model
        link = self._antenna.link or model.links[0].name
        frame = model.link_pose(link, body.pose, body.joint_positions)
        eye = frame.transform(np.array(self._antenna.position, float))
        earth = world.sky.at(self._time, *eye[:2]).earth
        sees_earth = bool(earth and sky_share(world, eye, earth, POINT, (), props))
        return body.updated(radio=RadioLinks(sees_earth, self._sees_lander(eye)))

    def _sees_lander(self, eye: np.ndarray) -> bool:
        if self._lander is None:
            return False
        world, (mast, around) = self.world, self._lander
        return (
            math.dist(eye, mast) <= self._antenna.range
            and clears_halfway(world, world.region(*eye[:2]), eye, mast)
            and clears_halfway(world, around, mast, eye)
        )
