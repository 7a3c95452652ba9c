"""Latches in MuJoCo, which hold a prop rigidly to a link of a robot."""

from collections.abc import Mapping, Sequence
from typing import Any

import mujoco
import numpy as np

from moonyard.engines.engine import CheckedCommand
from moonyard.engines.mujoco.bodies import link_names
from moonyard.engines.mujoco.props import loose_name
from moonyard.pose import Pose
from moonyard.robots import Body


class Latches:
    """A weld constraint from each latch to each movable prop, inactive until requested."""

    def __init__(self, bodies: Mapping[str, Body], props: int) -> None:
        """`bodies` maps MuJoCo names to robots, and `props` is the number of movable props."""
        self._welds = [
            (index, link_names(name, body.model)[body.latch.link], prop)
            for index, (name, body) in enumerate(bodies.items())
            if body.latch
            for prop in range(props)
        ]
        self._holds: dict[int, np.ndarray] = {}
        """The relative pose of each active weld. It is stored here to survive a recompilation."""

    def add_to(self, spec: Any) -> None:
        for weld, (_, hand, prop) in enumerate(self._welds):
            spec.add_equality(
                name=f"weld{weld}",
                type=mujoco.mjtEq.mjEQ_WELD,
                objtype=mujoco.mjtObj.mjOBJ_BODY,
                name1=hand,
                name2=loose_name(prop),
                active=False,
                solref=(0.05, 1),
            )

    def apply(self, model: Any, data: Any, checked: Sequence[CheckedCommand]) -> None:
        for weld, (index, hand, prop) in enumerate(self._welds):
            row = model.equality(f"weld{weld}").id
            data.eq_active[row] = held = checked[index].latch == prop
            if not held:
                self._holds.pop(weld, None)
                continue
            if weld not in self._holds:
                mujoco.mj_kinematics(model, data)  # After a step, the poses lag by one update.
                hold = _pose(data, hand).inverse() @ _pose(data, loose_name(prop))
                self._holds[weld] = np.append(hold.position, np.roll(hold.orientation, 1))
            model.eq_data[row, :11] = 0, 0, 0, *self._holds[weld], 1  # anchor, pose, torque scale


def _pose(data: Any, name: str) -> Pose:
    body = data.body(name)
    return Pose(body.xpos.copy(), np.roll(body.xquat, -1))
