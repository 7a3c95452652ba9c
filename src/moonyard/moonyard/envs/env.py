"""One robot at one task, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle

from moonyard.envs.actions import action_space, to_command
from moonyard.envs.core import METADATA, EnvCore
from moonyard.envs.robot_episode import RobotEpisode
from moonyard.envs.saved_state import SavedState
from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.soil.ground import DeformableGround
from moonyard.state import Moment
from moonyard.tasks.registry import TaskSpec
from moonyard.world import World


def metadata(core: EnvCore) -> dict[str, Any]:
    """Return an environment's metadata. Videos get one frame per action, even a repeated one."""
    return {**METADATA, "render_fps": core.control_rate / core.action_repeat}


class MoonyardEnv(gymnasium.Env[Any, np.ndarray], EzPickle):
    """A Gymnasium environment with one robot, which generates a new world for every episode.

    A copy or a pickle has the same arguments, and no running episode.
    """

    metadata = METADATA

    def __init__(self, task: str | TaskSpec, **arguments: Any) -> None:
        """Create the environment. This is usually called by `gymnasium.make`.

        Args:
            task: A registered task, or its name.
            **arguments: Those in docs/reference/environments.md, such as `engine` and `scenario`.

        Raises:
            MoonyardError: If an argument is invalid, or the robot or scenario does not suit the
                task.
        """
        if "robots" in arguments:
            raise MoonyardError("robots: for several in one world, use moonyard.parallel_env.")
        EzPickle.__init__(self, task, **arguments)
        self.core = EnvCore(task, 1, **arguments)
        self.metadata = metadata(self.core)
        self.render_mode, self.curriculum = self.core.render_mode, self.core.curriculum
        self.action_space = action_space(self.core.robot)
        self.observation_space = self.core.observe.space()

    @property
    def world(self) -> World:
        """The current episode's world, including the props that the task added."""
        return self.core.episode.world

    @property
    def ground(self) -> DeformableGround:
        """The current episode's ground, with its ruts and digging. `world` stays undisturbed."""
        return self.core.episode.ground

    @property
    def robot(self) -> Robot:
        """The robot, whose `controls` name an action's values and `joint_names` a state's joints."""
        return self.core.robot

    @property
    def now(self) -> Moment:
        """The current true state of the robot and the props, without noise or delay."""
        return self.robot_episode.now

    @property
    def robot_episode(self) -> RobotEpisode:
        return self.core.episode.robot_episodes["robot"]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Generate a world and start an episode in it.

        Args:
            seed: The episode's seed. If None, the sequence of the last seed given is continued.
            options: "difficulty", and "parameters" (scenario values by dotted key), for this
                episode.

        Returns:
            The first observation, and `info` with `episode_seed`, `parameters`, `goal` and
            `position`.

        Raises:
            DrawError: If the seed's world has no room for a start, a goal or a prop.
        """
        super().reset(seed=None if seed is None else Seed(seed).root)
        self.core.begin(seed, options)
        return self.core.observe(self.robot_episode), self.robot_episode.info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Apply an action for `action_repeat` control steps, or until the episode ends.

        Args:
            action: One number from -1 to 1 for each of the robot's controls. Values outside that
                range are clipped.

        Returns:
            The observation, reward, terminated, truncated and `info`, as in Gymnasium. `info` has
            `position` and `reward_terms`, and at the end also `outcome` and `is_success`.

        Raises:
            MoonyardError: If the action has the wrong shape or is not finite.
            EngineError: If no episode is running, or the simulator died or hung.
        """
        command = to_command(self.core.robot, action)
        self.core.episode.advance({"robot": command}, self.core.action_repeat)
        robot_episode = self.robot_episode
        return (
            self.core.observe(robot_episode),
            robot_episode.reward,
            robot_episode.terminated,
            robot_episode.truncated,
            robot_episode.info(),
        )

    def get_state(self) -> SavedState:
        """Return the state of the running episode, for `set_state`.

        It holds the world with its ruts, the simulator, the controllers and the task, but no
        agent's memory.

        Raises:
            MoonyardError: If no episode is running, or the engine is "ros".
        """
        return self.core.get_state()

    def set_state(self, state: SavedState) -> Any:
        """Continue from a saved state, which is exact on MuJoCo and approximate on Gazebo.

        Args:
            state: What `get_state` returned, in any episode of an environment with the same
                arguments. It can be used any number of times.

        Returns:
            The observation in that state.

        Raises:
            MoonyardError: If the state was saved with another engine, task or robot.
        """
        self.core.set_state(state)
        return self.core.observe(self.robot_episode)

    def render(self) -> Any:
        """Return an RGB image from the scene camera, or None if `render_mode` is None."""
        return self.core.render()

    def close(self) -> None:
        """Shut down the engine."""
        self.core.close()
