"""Libraries that only some features need."""

from importlib import import_module
from types import ModuleType

from moonyard.errors import EngineError, MoonyardError


def require(module: str, extra: str, feature: str) -> ModuleType:
    """Import a module of an optional extra, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MoonyardError(
            f"{feature} needs {module} ({error}). Run: pip install 'moonyard[{extra}]'"
        ) from None


def require_ros(module: str, feature: str) -> ModuleType:
    """Import a module of moonyard_ros, or say how to get ROS."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise EngineError(
            f"{feature} needs ROS 2 and the built workspace, and {error.name} is missing. "
            "Put ./run before the command, or source the workspace (docs/install.md)."
        ) from None
