"""Physics engines that share one interface. Each is imported only when it is requested."""

import inspect
import logging
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from moonyard.engines.gazebo import bindings
from moonyard.errors import EngineError, MoonyardError, suggest
from moonyard.runtime.extras import install_command, require_ros

if TYPE_CHECKING:
    from moonyard.engines.engine import Engine

logger = logging.getLogger(__name__)

ENGINES = {
    "gazebo": ("moonyard.engines.gazebo.engine", "GazeboEngine"),
    "mujoco": ("moonyard.engines.mujoco.engine", "MujocoEngine"),
    "ros": ("moonyard_ros.client.engine", "RosEngine"),
}
LOCAL_ENGINES = ("gazebo", "mujoco")


@cache
def default_engine() -> str:
    """Return "gazebo" if it is installed, otherwise "mujoco". The first call logs the choice."""
    try:
        name, reason = "gazebo", f"Gazebo {bindings.release()} is installed"
    except EngineError:
        name, reason = "mujoco", "Gazebo is not installed"
    logger.warning("moonyard: using engine '%s', since none was named and %s.", name, reason)
    return name


def make_engine(name: str, **options: Any) -> "Engine":
    """Import an engine and construct it.

    Args:
        name: "gazebo", "mujoco" or "ros".
        **options: Keyword arguments for the engine's constructor.

    Returns:
        The engine, which must be reset before it is stepped.

    Raises:
        MoonyardError: The name or an option is unknown.
        EngineError: The simulator is not installed.
    """
    if name not in ENGINES:
        raise MoonyardError(f"engine: there is no '{name}'. {suggest(name, ENGINES)}")
    module, attribute = ENGINES[name]
    try:
        home = require_ros(module, "engine 'ros'") if name == "ros" else import_module(module)
    except ModuleNotFoundError as error:
        if error.name == "mujoco":
            command = install_command("mujoco>=4.2")
            raise EngineError(f"engine 'mujoco' is not installed. Run: {command}") from None
        raise
    kind = getattr(home, attribute)
    for option in options.keys() - inspect.signature(kind).parameters.keys():
        raise MoonyardError(f"{option}: is no argument of the environment or of engine '{name}'.")
    return kind(**options)
