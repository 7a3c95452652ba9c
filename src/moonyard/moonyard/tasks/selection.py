"""Choosing the task class that a scenario names, and checking that it suits the robot."""

import inspect
from contextlib import suppress

from moonyard.config import Document
from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.runtime.user_code import import_object
from moonyard.sensors.timing import check_rates
from moonyard.state import DEFAULT_RATE
from moonyard.tasks.base import Task
from moonyard.tasks.registry import tasks
from moonyard.world import Scenario
from moonyard.world.settings import Settings


def chosen_task(base: type[Task], scenario: Document) -> type[Task]:
    """Return `base`, or the subclass that `task.type` names, and validate the `task` section."""
    keys, task = scenario.tree.get("task"), base
    if isinstance(keys, dict) and keys.get("type") is not None:
        try:
            task = import_object(keys["type"])
        except MoonyardError as error:
            raise scenario.error("task.type", str(error)) from None
        if not (isinstance(task, type) and issubclass(task, base)) or inspect.isabstract(task):
            parent = (
                "a task of moonyard.tasks" if base is Task else f"moonyard.tasks.{base.__name__}"
            )
            raise scenario.error("task.type", f"should name a subclass of {parent}.")
    scenario.check(task.Settings, "task")
    return task


def with_task_rate(task: type[Task], scenario: Scenario) -> Scenario:
    """Return a scenario with the task's `control_rate`, unless it sets a rate of its own."""
    if task.control_rate == DEFAULT_RATE or "rate" in scenario.document.tree.get("control", {}):
        return scenario
    return scenario.overridden({"control.rate": task.control_rate}, task.__name__)


def check_task_keys(scenario: Document) -> None:
    """Validate a scenario's `task` section when no task has been chosen.

    If no registered task accepts it, the error of the closest matching task is raised.
    """
    keys, refusals = scenario.tree.get("task") or {}, []
    kinds = []
    for spec in tasks():
        with suppress(MoonyardError):  # a user's broken task is reported when it is used
            kinds.append(spec.task)
    kinds.sort(key=lambda kind: len(keys.keys() - kind.Settings.model_fields.keys()))
    for kind in [Task] if keys.get("type") else kinds:
        try:
            chosen_task(kind, scenario)  # type: ignore[type-abstract]
            return
        except MoonyardError as error:
            refusals.append(error)
    raise refusals[0]


def check_fit(task: type[Task], robot: Robot, settings: Settings, robots: int = 1) -> None:
    """Raise MoonyardError, with the reason, if the robot or the world does not suit the task."""
    for need in task.needs:
        if reason := need(robot, settings):
            raise MoonyardError(
                f"{task.__name__} needs {reason}. Choose another robot or scenario."
            )
    if settings.fault.kind != "none" and not robot.has("drive"):
        raise MoonyardError(
            f"fault.kind: applies to a wheel, and {robot.source} has no wheels. Set it to none."
        )
    step = min(settings.physics.step, task.max_physics_step, robot.max_physics_step)
    check_rates(robot, settings, step)
    if robots > 1 and (settings.start or settings.goal):
        key = "start" if settings.start else "goal"
        raise MoonyardError(f"{key}: is one place, and there are {robots} robots. Remove it.")
    if robots > 1 and not task.shared:
        raise MoonyardError(f"robots: {task.__name__} is for one robot in a world, not {robots}.")
