"""Endless, reproducible planetary worlds for robot learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from moonyard.errors import DrawError, EngineError, MoonyardError
from moonyard.tasks.registry import register_built_in_tasks, register_task
from moonyard.tasks.suites import load_suite

if TYPE_CHECKING:
    from moonyard.agents import load_policy, make_agent
    from moonyard.envs.parallel import parallel_env
    from moonyard.envs.sb3 import make_sb3_env
    from moonyard.world import World, generate, load_world

__all__ = [
    "DrawError",
    "EngineError",
    "MoonyardError",
    "World",
    "generate",
    "load_policy",
    "load_suite",
    "load_world",
    "make_agent",
    "make_sb3_env",
    "parallel_env",
    "register_task",
]
__version__ = "0.2.0"

_LAZY_IMPORTS = {
    "World": "world",
    "generate": "world",
    "load_policy": "agents",
    "load_world": "world",
    "make_agent": "agents",
    "make_sb3_env": "envs.sb3",
    "parallel_env": "envs.parallel",
}

register_built_in_tasks()


def __getattr__(name: str) -> Any:
    """Import a public name on first use, because numba and trimesh take a second to load."""
    if name not in _LAZY_IMPORTS:
        raise AttributeError(f"module 'moonyard' has no attribute '{name}'")
    return getattr(import_module(f"moonyard.{_LAZY_IMPORTS[name]}"), name)
