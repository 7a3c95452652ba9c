"""The ids of the environments."""

import gymnasium

from moonyard.errors import MoonyardError, suggest


def env_ids() -> list[str]:
    return [name for name in gymnasium.registry if name.startswith("moonyard/")]


def env_id(name: str) -> str:
    """The registered id, from one with or without its prefixes."""
    full = f"moonyard/{name.removeprefix('moonyard:').removeprefix('moonyard/')}"
    if full not in env_ids():
        raise MoonyardError(f"there is no environment '{name}'. {suggest(full, env_ids())}")
    return full


def task_name(name: str) -> str:
    """The key in `TASKS` of an environment's task."""
    return str(gymnasium.spec(env_id(name)).kwargs["task"])
