"""Latches in MuJoCo: a weld from each to every loose prop, which is off until it is asked for."""

from collections.abc import Mapping, Sequence
from typing import Any

import mujoco
import numpy as np

from moonyard.engines.engine import CheckedCommand
from moonyard.engines.mujoco.bodies import link_names
from moonyard.engines.mujoco.props import loose_name
from moonyard.robots import Body
from moonyard.state import Pose


class Latches:
    def __init__(self, bodies: Mapping[str, Body], props: int) -> None:
        """`bodies` are by their names in MuJoCo, and `props` counts the loose ones."""
        self._welds = [
            (index, link_names(name, body.model)[body.latch.link], prop)
            for index, (name, body) in enumerate(bodies.items())
            if body.latch
            for prop in range(props)
        ]
        self._holds: dict[int, np.ndarray] = {}
        """By weld, for those that are on. They outlast a model that is compiled again."""

    def add_to(self, spec: Any) -> None:
        for _, hand, prop in self._welds:
            spec.add_equality(
                type=mujoco.mjtEq.mjEQ_WELD,
                objtype=mujoco.mjtObj.mjOBJ_BODY,
                name1=hand,
                name2=loose_name(prop),
                active=False,
                solref=(0.05, 1),
            )

    def apply(self, model: Any, data: Any, orders: Sequence[CheckedCommand]) -> None:
        for weld, (index, hand, prop) in enumerate(self._welds):
            data.eq_active[weld] = held = orders[index].latch == prop
            if not held:
                self._holds.pop(weld, None)
                continue
            if weld not in self._holds:
                mujoco.mj_kinematics(model, data)  # a step leaves the poses one update behind
                hold = _pose(data, hand).inverse() @ _pose(data, loose_name(prop))
                self._holds[weld] = np.append(hold.position, np.roll(hold.orientation, 1))
            model.eq_data[weld, :11] = 0, 0, 0, *self._holds[weld], 1  # anchor, pose, torque scale


def _pose(data: Any, name: str) -> Pose:
    body = data.body(name)
    return Pose(body.xpos.copy(), np.roll(body.xquat, -1))
