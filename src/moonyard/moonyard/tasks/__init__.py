"""Tasks, which define a robot's goal, observations, rewards and termination conditions.

These names are imported on first use, since `import moonyard` loads this package's registry.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from moonyard.tasks.registry import tasks

if TYPE_CHECKING:
    from moonyard.tasks.base import Task
    from moonyard.tasks.built_in.debris_capture.task import DebrisCapture
    from moonyard.tasks.built_in.excavate.task import Excavate
    from moonyard.tasks.built_in.fly.task import Fly
    from moonyard.tasks.built_in.fly_v1.task import FlyV1
    from moonyard.tasks.built_in.landing.task import Landing
    from moonyard.tasks.built_in.landing_v1.task import LandingV1
    from moonyard.tasks.built_in.navigate.task import Navigate
    from moonyard.tasks.built_in.navigate_v1.task import NavigateV1
    from moonyard.tasks.built_in.peg_in_hole.task import PegInHole
    from moonyard.tasks.built_in.push.task import Push
    from moonyard.tasks.built_in.push_v1.task import PushV1
    from moonyard.tasks.built_in.rendezvous.task import Rendezvous
    from moonyard.tasks.built_in.sample_collection.task import SampleCollection
    from moonyard.tasks.built_in.traverse.task import Traverse
    from moonyard.tasks.built_in.walk.task import Walk
    from moonyard.tasks.ground.height_scan import HEIGHT_SCAN
    from moonyard.tasks.readings import Reading
    from moonyard.tasks.referents import Referent

__all__ = [
    "HEIGHT_SCAN",
    "DebrisCapture",
    "Excavate",
    "Fly",
    "FlyV1",
    "Landing",
    "LandingV1",
    "Navigate",
    "NavigateV1",
    "PegInHole",
    "Push",
    "PushV1",
    "Reading",
    "Referent",
    "Rendezvous",
    "SampleCollection",
    "Task",
    "Traverse",
    "Walk",
]


def __getattr__(name: str) -> Any:
    modules = {"HEIGHT_SCAN": "ground.height_scan", "Reading": "readings", "Task": "base"}
    modules["Referent"] = "referents"
    if name in modules:
        return getattr(import_module(f"moonyard.tasks.{modules[name]}"), name)
    for spec in tasks():
        if spec.is_built_in and str(spec.task_or_name).endswith(f":{name}"):
            return spec.task
    raise AttributeError(f"module 'moonyard.tasks' has no attribute '{name}'")
