"""What robots are asked to do: functions of a world and its states."""

from moonyard.tasks.catalogue import TASKS, check_fit, chosen_task, find_task
from moonyard.tasks.debris_capture import DebrisCapture
from moonyard.tasks.fly import Fly
from moonyard.tasks.landing import Landing
from moonyard.tasks.navigate import Navigate
from moonyard.tasks.peg_in_hole import PegInHole
from moonyard.tasks.push import Push
from moonyard.tasks.rendezvous import Rendezvous
from moonyard.tasks.sample_collection import SampleCollection
from moonyard.tasks.task import Reading, Task

__all__ = [
    "TASKS",
    "DebrisCapture",
    "Fly",
    "Landing",
    "Navigate",
    "PegInHole",
    "Push",
    "Reading",
    "Rendezvous",
    "SampleCollection",
    "Task",
    "check_fit",
    "chosen_task",
    "find_task",
]
