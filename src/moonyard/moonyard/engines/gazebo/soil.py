"""Applies the soil's forces in Gazebo. This module runs in the child process."""

from collections.abc import Sequence
from typing import Any

from moonyard.engines.gazebo.body_info import SoilInfo
from moonyard.engines.gazebo.links import motion, push, tracked_link
from moonyard.engines.gazebo.server import find_model
from moonyard.runtime.compiled import Boxed
from moonyard.soil.model import step_boxed_soil


class SoilLinks:
    """The links that the soil pushes."""

    def __init__(self, info: SoilInfo, models: Sequence[str]) -> None:
        self.info, self._models, self._reported = info, models, info.ground.clock
        self._waits = info.model.arrays.links["wait"]
        self._boxed = Boxed((info.model.arrays, info.ground.surface))
        self._links: list[Any] = []

    def apply(self, ecm: Any) -> None:
        """Push the links for one update.

        Gazebo knows no velocities before its first update. That one repeats the model's last
        wrenches, which are 0 unless it was restored.
        """
        arrays = self.info.model.arrays
        if self._links:
            for k, wait in enumerate(self._waits.tolist()):
                if not wait:
                    arrays.motions[k] = motion(ecm, self._links[k])
            step_boxed_soil(self._boxed)
        else:
            found = ((find_model(ecm, self._models[k]), name) for k, name in self.info.links)
            self._links = [tracked_link(ecm, model, name) for model, name in found]
        for link, wrench in zip(self._links, arrays.wrenches.tolist(), strict=True):
            push(ecm, link, wrench)

    def results(self) -> tuple[bytes, bytes]:
        """Return the model's report, and the ground's changes since the last call."""
        since, self._reported = self._reported, self.info.ground.clock
        return self.info.model.report().tobytes(), self.info.ground.changes(since)
