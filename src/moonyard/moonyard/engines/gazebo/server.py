"""A Gazebo server that is stepped explicitly. This module runs in the child process."""

from collections.abc import Callable, Iterable
from typing import Any

from moonyard.engines.gazebo import bindings
from moonyard.errors import EngineError

gzmath = bindings.load("math")
bindings.load("common")
sim = bindings.load("sim")

Action = Callable[[Any], None]
"""Called with the entity-component manager before a physics update."""


class Server:
    def __init__(self, path: str, models: Iterable[str]) -> None:
        self._fixture = sim.TestFixture(path)
        # The callback holds these lists and not `self`, which would keep the server alive forever.
        actions: list[Action] = []
        seen: list[Any] = [None]

        def before_update(_: Any, ecm: Any) -> None:
            seen[0] = ecm
            for action in actions:
                action(ecm)

        self._actions, self._seen = actions, seen
        self._fixture.on_pre_update(before_update)
        self._fixture.finalize()
        # Gazebo raises nothing when it cannot load a world.
        for name in models:
            if not self._fixture.server().has_entity(name, 0):
                raise EngineError(f"Gazebo did not load the world: '{name}' is not in it")

    def run(self, updates: int, action: Action) -> Any:
        """Run `updates` physics updates, calling `action` before each one.

        Returns the entity-component manager, which is valid for as long as this object lives.
        """
        self._actions[:] = [action]
        self._fixture.server().run(True, updates, False)
        self._actions.clear()
        return self._seen[0]


def find_model(ecm: Any, name: str) -> Any:
    return sim.Model(sim.World(sim.world_entity(ecm)).model_by_name(ecm, name))
