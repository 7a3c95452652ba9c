"""The registry of tasks, both built-in and user-defined.

`import moonyard` fills it, so this module imports nothing slow. A task's class may be given by
name, and is then imported when it is first needed.
"""

import inspect
import os
import pkgutil
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cloudpickle
import gymnasium

from moonyard.errors import MoonyardError, shown, suggest
from moonyard.runtime.user_code import import_object, import_user_module, module_digest

if TYPE_CHECKING:
    from moonyard.robots import Robot
    from moonyard.tasks.base import Task

BUILT_IN = "moonyard.tasks.built_in"
ENV_ID = re.compile(r"[A-Za-z][\w-]{0,31}/[A-Za-z]\w{0,47}-v\d{1,4}", re.ASCII)
Source = str | os.PathLike[str]


@dataclass(frozen=True)
class TaskSpec:
    """A registered task. The fields are the arguments of `register_task`."""

    env_id: str
    task_or_name: "type[Task] | str"
    robot: str
    scenario: str
    expert_or_name: Callable[..., Any] | str | None
    suites: Mapping[str, str]
    module: str
    """The module that called `register_task`."""

    @property
    def is_built_in(self) -> bool:
        return self.module.startswith(f"{BUILT_IN}.")

    @property
    def name(self) -> str:
        """The name in stored policies and ROS messages: `peg_in_hole`, say, or a user's env id."""
        return self.module.rpartition(".")[2] if self.is_built_in else self.env_id

    @property
    def reference(self) -> str:
        """The name that a new process can pass to `load_task` to find this task."""
        return self.env_id if self.is_built_in else f"{self.module}:{self.env_id}"

    @property
    def task(self) -> "type[Task]":
        task = _resolved(self.task_or_name)
        if not self.is_built_in:
            _check_class(self.env_id, task)
        return task

    @property
    def expert(self) -> Any:
        """The task's own expert, or else that of the built-in task it extends, or else None."""
        if self.expert_or_name is None and not self.is_built_in:
            built_in = {one.task: one for one in tasks() if one.is_built_in}
            return next((built_in[k].expert for k in self.task.__mro__ if k in built_in), None)
        return _resolved(self.expert_or_name)

    def load_robot(self, source: "Source | Robot | None" = None) -> "Robot":
        """Return a robot as the task takes it. By default it is the task's own."""
        from moonyard.robots import Robot, load_robot  # which are slow to import

        robot = source if isinstance(source, Robot) else load_robot(source or self.robot)
        return self.task.prepare_robot(robot)

    def launch_argument(self) -> str:
        """Return the value for the ROS 2 nodes' `task` parameter."""
        if self.module == "__main__":
            raise MoonyardError(
                f"{self.env_id} is registered in the running script, which ROS 2 nodes cannot "
                "import. Move it to a module."
            )
        return self.name if self.is_built_in else self.reference

    def code_digests(self) -> list[str]:
        """Return digests of a user's modules, so that runs from before an edit are not resumed."""
        if self.is_built_in:
            return []
        parts = (*self.task.__mro__, self.expert)
        modules = dict.fromkeys([self.module, *(getattr(part, "__module__", "") for part in parts)])
        libraries = ("", "moonyard", "abc", "builtins")
        return [module_digest(name) for name in modules if name.partition(".")[0] not in libraries]

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle a user's task by value, so that one from a script or notebook works in workers."""
        if self.is_built_in:
            return find_task, (self.env_id,)
        return _unpickle, (cloudpickle.dumps(vars(self)),)


_TASKS: dict[str, TaskSpec] = {}


def register_task(
    env_id: str,
    task: "type[Task] | str",
    *,
    robot: Source = "rover",
    scenario: Source = "flat",
    expert: Callable[..., Any] | str | None = None,
    suites: Mapping[str, Source] | None = None,
) -> None:
    """Make a task available to Gymnasium, the command line and the ROS 2 nodes.

    Call it at the top level of a module. Commands then name the task as `module:env_id`.
    Registering an id again replaces the earlier task.

    Args:
        env_id: A Gymnasium id with a namespace of your own, such as "me/Spin-v0".
        task: A subclass of `moonyard.tasks.Task`, or its name as "package.module:Class".
        robot: The default robot, as a built-in name or the path of a robot file.
        scenario: The default scenario, as a preset's name or the path of a YAML file. Like the
            other paths, it is relative to the calling module's folder if the file is there.
        expert: The policy that the agent "expert" runs. It is called with the task and its history
            of true states, and returns an action. A class is instantiated once for each episode.
        suites: The scenario of each held-out suite, by the suite's name. By default there are
            "validation" and "test", both on `scenario`.

    Raises:
        MoonyardError: If the id is malformed or in the namespace "moonyard", or `task` is not a
            concrete subclass of `Task`.
    """
    caller = inspect.stack(0)[1].frame.f_globals
    folder = Path(caller["__file__"]).absolute().parent if "__file__" in caller else Path.cwd()

    def located(source: Source) -> str:
        name = os.fspath(source)
        return str(folder / name) if Path(name).suffix and (folder / name).is_file() else name

    suites = dict.fromkeys(("validation", "test"), scenario) if suites is None else suites
    scenarios = {name: located(source) for name, source in suites.items()}
    module = caller.get("__name__", "__main__")
    spec = TaskSpec(env_id, task, located(robot), located(scenario), expert, scenarios, module)
    if not spec.is_built_in:
        _check(spec)
    _add(spec)


def register_built_in_tasks() -> None:
    # A later version is a harder task beside the first, which stays supported.
    warnings.filterwarnings("ignore", r".*moonyard/\w+-v\d+ is out of date", DeprecationWarning)
    for package in pkgutil.iter_modules(import_module(BUILT_IN).__path__):
        import_module(f"{BUILT_IN}.{package.name}")


def tasks() -> list[TaskSpec]:
    return list(_TASKS.values())


def find_task(name: "str | TaskSpec") -> TaskSpec:
    """Return a task that is already registered. This imports nothing, so untrusted input is safe.

    A built-in task can be named as `moonyard/Navigate-v0`, `Navigate-v0` or `navigate`.
    """
    if isinstance(name, TaskSpec):
        return name
    for spec in tasks():
        if name in (spec.env_id, spec.env_id.removeprefix("moonyard/"), spec.name):
            return spec
    raise MoonyardError(
        f"there is no environment {shown(name)}. {suggest(name, _TASKS)} For a task of your own, "
        "import the module that registers it. On the command line, write module:id, as in "
        "`moonyard run spin:me/Spin-v0` or `moonyard replay --env spin:me/Spin-v0`."
    )


def load_task(reference: str) -> TaskSpec:
    """Return a task like `find_task`, but first import the module if the name is `module:id`.

    Importing runs code, so never pass untrusted input.
    """
    module, _, name = str(reference).rpartition(":")
    if module:
        import_user_module(module)
    return find_task(name)


def _check(spec: TaskSpec) -> None:
    if not ENV_ID.fullmatch(str(spec.env_id)) or spec.env_id.startswith("moonyard/"):
        raise MoonyardError(
            f"register_task: {shown(spec.env_id)} should be an id with a namespace of your own and "
            "a version, such as 'me/Spin-v0'."
        )
    if not isinstance(spec.task_or_name, str):
        _check_class(spec.env_id, spec.task_or_name)


def _check_class(env_id: str, task: Any) -> None:
    from moonyard.tasks.base import Task  # which is slow to import

    if not (isinstance(task, type) and issubclass(task, Task)):
        fault = f"{env_id} needs a subclass of moonyard.tasks.Task"
    elif missing := sorted(task.__abstractmethods__):
        fault = f"{task.__name__} must define {', '.join(missing)}"
    elif inspect.isfunction(inspect.getattr_static(task, "readings")):
        fault = f"{task.__name__}.readings must be a @classmethod"
    elif not isinstance(task.needs, Sequence):
        fault = f"{task.__name__}.needs must be a tuple, such as (needs.drive,)"
    elif not issubclass(task.Settings, Task.Settings):
        fault = f"{task.__name__}.Settings must be a subclass of Task.Settings"
    else:
        return
    raise MoonyardError(f"register_task: {fault}.")


def _add(spec: TaskSpec) -> None:
    _TASKS[spec.env_id] = spec
    gymnasium.registry.pop(spec.env_id, None)
    gymnasium.register(
        spec.env_id,
        "moonyard.envs:MoonyardEnv",
        vector_entry_point="moonyard.envs.vector:MoonyardVectorEnv",
        kwargs={"task": spec.name},
        # The passive checker breaks every later step if the first reset raises, as DrawError may.
        disable_env_checker=True,
    )


def _unpickle(fields: bytes) -> TaskSpec:
    spec = TaskSpec(**cloudpickle.loads(fields))
    if spec.env_id not in _TASKS:
        _add(spec)
    return spec


def _resolved(value: Any) -> Any:
    return import_object(value) if isinstance(value, str) else value
