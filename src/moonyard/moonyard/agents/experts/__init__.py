"""Scripted agents that know the true state: one for each task."""

from typing import Any

import numpy as np

from moonyard import tasks
from moonyard.agents.agent import Agent
from moonyard.agents.experts.debris_capture import Catcher
from moonyard.agents.experts.fly import Pilot
from moonyard.agents.experts.landing import Lander
from moonyard.agents.experts.navigate import Driver
from moonyard.agents.experts.peg_in_hole import Assembler
from moonyard.agents.experts.push import Pusher
from moonyard.agents.experts.rendezvous import Chaser
from moonyard.agents.experts.sample_collection import Collector

EXPERTS: dict[type[tasks.Task], type[Agent]] = {
    tasks.Navigate: Driver,
    tasks.Fly: Pilot,
    tasks.SampleCollection: Collector,
    tasks.PegInHole: Assembler,
    tasks.DebrisCapture: Catcher,
    tasks.Landing: Lander,
    tasks.Rendezvous: Chaser,
    tasks.Push: Pusher,
}


class Expert(Agent):
    """Follows a script, and knows the true state."""

    _task: object = None

    def __call__(self, observation: Any) -> np.ndarray:
        if (task := self._trial().task) is not self._task:
            script = next(script for kind, script in EXPERTS.items() if isinstance(task, kind))
            self._task, self._script = task, script(self._trial)
        return self._script(observation)
