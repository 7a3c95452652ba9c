"""The built-in tasks, and which of them, or of the user's, a scenario is for."""

import inspect
from typing import NamedTuple

from moonyard.config import Document
from moonyard.errors import MoonyardError, suggest
from moonyard.extension import imported
from moonyard.robots import Robot, Rover
from moonyard.tasks.debris_capture import DebrisCapture
from moonyard.tasks.fly import Fly
from moonyard.tasks.landing import Landing
from moonyard.tasks.navigate import Navigate
from moonyard.tasks.peg_in_hole import PegInHole
from moonyard.tasks.push import Push
from moonyard.tasks.rendezvous import Rendezvous
from moonyard.tasks.sample_collection import SampleCollection
from moonyard.tasks.task import Task
from moonyard.world.settings import Settings


class Entry(NamedTuple):
    """A task, with the robot and the scenario that it gets if none is named."""

    kind: type[Task]
    robot: str
    scenario: str


TASKS = {
    "navigate": Entry(Navigate, "rover", "moon_crater_field"),
    "fly": Entry(Fly, "helicopter", "mars_plains"),
    "sample_collection": Entry(SampleCollection, "arm", "moon_mare"),
    "peg_in_hole": Entry(PegInHole, "arm", "moon_mare"),
    "debris_capture": Entry(DebrisCapture, "station_arm", "orbit"),
    "landing": Entry(Landing, "lander", "moon_crater_field"),
    "rendezvous": Entry(Rendezvous, "free_flyer", "orbit"),
    "push": Entry(Push, "rover", "moon_depot"),
}


def find_task(name: str) -> Entry:
    if name not in TASKS:
        raise MoonyardError(f"task: there is no '{name}'. {suggest(name, TASKS)}")
    return TASKS[name]


def chosen_task(base: type[Task], scenario: Document) -> type[Task]:
    """`base`, or the user's subclass of it that `task.type` names. Checks the `task` keys too."""
    keys, task = scenario.tree.get("task"), base
    if isinstance(keys, dict) and keys.get("type") is not None:
        try:
            task = imported(keys["type"])
        except MoonyardError as error:
            raise scenario.error("task.type", str(error)) from None
        if not (isinstance(task, type) and issubclass(task, base)) or inspect.isabstract(task):
            parent = (
                "a task of moonyard.tasks" if base is Task else f"moonyard.tasks.{base.__name__}"
            )
            raise scenario.error("task.type", f"should name a subclass of {parent}.")
    scenario.check(task.Settings, "task")
    return task


def check_task_keys(scenario: Document) -> None:
    """Where no task is named: refuse `task` keys that suit none, as the likeliest one does."""
    keys, refusals = scenario.tree.get("task") or {}, []
    kinds = sorted(
        (entry.kind for entry in TASKS.values()),
        key=lambda kind: len(keys.keys() - kind.Settings.model_fields.keys()),
    )
    for kind in [Task] if keys.get("type") else kinds:
        try:
            chosen_task(kind, scenario)  # type: ignore[type-abstract]
            return
        except MoonyardError as error:
            refusals.append(error)
    raise refusals[0]


def check_fit(task: type[Task], robot: Robot, settings: Settings, robots: int = 1) -> None:
    """Refuse a robot or a world that a task cannot be done with, and say why."""
    for need in task.needs:
        if reason := need(robot, settings):
            raise MoonyardError(
                f"{task.__name__} needs {reason}. Choose another robot or scenario."
            )
    if settings.fault.kind != "none" and not isinstance(robot, Rover):
        raise MoonyardError(
            f"fault.kind: is of a wheel, and {robot.source} has none. Set it to none."
        )
    if robots > 1 and not task.shared:
        raise MoonyardError(f"robots: {task.__name__} is for one robot in a world, not {robots}.")
