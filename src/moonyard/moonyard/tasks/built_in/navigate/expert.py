"""An expert that drives using the true hazard map."""

from typing import cast

import numpy as np

from moonyard.tasks.built_in.navigate.task import Navigate
from moonyard.tasks.experts.base import Expert
from moonyard.tasks.experts.route import RouteFollower


class NavigateExpert(Expert):
    _route: RouteFollower | None = None

    def act(self) -> np.ndarray:
        task = cast(Navigate, self.task)
        self._route = self._route or RouteFollower(task.robot, task.hazards)
        return self._route.action(self.history, task.goal)
