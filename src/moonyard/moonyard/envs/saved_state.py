"""Saving a running episode, and continuing from that state."""

from copy import copy, deepcopy
from dataclasses import dataclass
from typing import Any, NoReturn

from moonyard.engines.engine import Engine, Snapshot
from moonyard.envs.episode import EpisodeLoop
from moonyard.errors import MoonyardError
from moonyard.soil.ground import DeformableGround


@dataclass(frozen=True, eq=False, repr=False)
class SavedState:
    """The simulator, controllers, task and history of an episode. Its contents are private."""

    episode: EpisodeLoop
    """A copy of the episode that has no engine."""
    snapshot: Snapshot
    setup: Any
    """What another environment must share with this one, to continue from the state."""

    def __deepcopy__(self, _: Any) -> "SavedState":
        return self  # It never changes.

    def __reduce__(self) -> NoReturn:
        # MuJoCo's pickles lose which props are asleep, and refuse the rock pool's reshaped meshes.
        raise MoonyardError(
            "a saved state cannot leave its process. Send the seed and the actions instead."
        )

    @classmethod
    def of(cls, episode: EpisodeLoop, setup: Any) -> "SavedState":
        snapshot = episode.engine.save()
        return cls(_copied(episode, None, snapshot.ground), snapshot, setup)

    def resumed(self, engine: Engine, setup: Any) -> EpisodeLoop:
        """Load the state into an engine, and return a new episode that continues from it."""
        for (noun, saved), own in zip(self.setup.items(), setup.values(), strict=True):
            if saved != own:
                raise MoonyardError(f"set_state: the state was saved with another {noun}.")
        engine.restore(self.snapshot)
        return _copied(self.episode, engine, engine.ground)


def _copied(episode: EpisodeLoop, engine: Any, ground: DeformableGround) -> EpisodeLoop:
    """Return a copy of an episode with another engine and ground. It shares what never changes."""
    shared: list[Any] = [episode.state, episode.world, *episode.world.props, *episode.bodies]
    for one in episode.robot_episodes.values():
        shared += [one.robot, *one.robot.parts, one.task.world, *one.samples]
    memo = {id(thing): thing for thing in shared} | {id(episode.ground): ground}
    detached = copy(episode)
    del detached.engine
    copied = deepcopy(detached, memo)
    copied.engine = engine
    return copied
