"""The engine, scenario and episode sequence behind the Gymnasium and PettingZoo environments."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from moonyard.engines import default_engine, make_engine
from moonyard.engines.gazebo.renderer import gazebo_renderer
from moonyard.engines.remote import RemoteEngine
from moonyard.envs.camera_observer import CameraObserver
from moonyard.envs.conversions import register_conversions
from moonyard.envs.curricula import make_curriculum
from moonyard.envs.episode import EpisodeLoop, robot_names
from moonyard.envs.observations import Observer
from moonyard.envs.sampler import MAX_SKIPPED_SEEDS, EpisodeSampler
from moonyard.envs.saved_state import SavedState
from moonyard.errors import DrawError, EngineError, MoonyardError, suggest
from moonyard.robots import Robot
from moonyard.robots.sensors import Mounted
from moonyard.state import DEFAULT_RATE
from moonyard.tasks.registry import TaskSpec, find_task
from moonyard.tasks.scenario_check import check_scenario
from moonyard.tasks.selection import chosen_task, with_task_rate
from moonyard.world import Scenario, World

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": round(DEFAULT_RATE)}
OPTIONS = ("difficulty", "parameters")
"""The options that `reset` accepts. They apply to one episode."""
MAX_REPEAT = 50


def reset_overrides(options: Mapping[str, Any] | None) -> dict[str, Any]:
    """Convert the options of `reset` to scenario values by dotted key."""
    others = dict(options or {})
    for name in others.keys() - set(OPTIONS):
        raise MoonyardError(f"options: there is no '{name}'. {suggest(name, OPTIONS)}")
    parameters = others.pop("parameters", {})
    if not isinstance(parameters, Mapping):
        raise MoonyardError("options: parameters: should map dotted keys to values.")
    return {**parameters, **others}


def step_limit(max_episode_steps: Any) -> int | None:
    """Validate Gymnasium's `max_episode_steps`. None and -1 mean no limit, and return None."""
    if max_episode_steps in (None, -1):
        return None
    if not (isinstance(max_episode_steps, int | np.integer) and max_episode_steps > 0):
        raise MoonyardError(
            f"max_episode_steps: should be a whole number above 0, not {max_episode_steps!r}."
        )
    return int(max_episode_steps)


class EnvCore:
    """Owns the engine, scenario, task and curriculum, and starts episodes.

    The arguments are described in docs/reference/environments.md.
    """

    def __init__(
        self,
        task: str | TaskSpec,
        robots: int,
        engine: str | None = None,
        scenario: str | os.PathLike[str] | Scenario | None = None,
        robot: str | os.PathLike[str] | Robot | None = None,
        overrides: Mapping[str, Any] | None = None,
        sensors: Sequence[str] | None = None,
        observations: str = "state",
        cameras: Sequence[str] | None = None,
        image_size: int = 64,
        render_mode: str | None = None,
        action_repeat: int = 1,
        curriculum: str | Mapping[str, Any] | None = None,
        levels: int | None = None,
        renderer: str = "moonyard",
        critic: bool = False,
        **engine_options: Any,
    ) -> None:
        if render_mode not in (None, *METADATA["render_modes"]):
            raise MoonyardError(f"render_mode: should be None or 'rgb_array', not {render_mode!r}.")
        if not (type(action_repeat) is int and 1 <= action_repeat <= MAX_REPEAT):
            raise MoonyardError(
                f"action_repeat: should be a whole number from 1 to {MAX_REPEAT}, "
                f"not {action_repeat!r}."
            )
        self._gazebo = gazebo_renderer(renderer)
        register_conversions()
        self.render_mode, self.action_repeat = render_mode, action_repeat
        self.names = robot_names(robots)
        self.spec = spec = find_task(task)
        self.robot = spec.load_robot(robot)
        self.engine = make_engine(engine or default_engine(), **engine_options)
        try:
            if remote := self._remote():
                remote.configure_remote(
                    task=spec.launch_argument(), robot=self.robot, robots=robots
                )
                scenario = scenario or remote.own_scenario()
            scenario = scenario or spec.scenario
            chosen = scenario if isinstance(scenario, Scenario) else Scenario.load(scenario)
            chosen = chosen.overridden({} if overrides is None else overrides)
            self.scenario = with_task_rate(spec.task, chosen)
            self.task = chosen_task(spec.task, self.scenario.document)
            camera_observer = CameraObserver.of(
                self.robot, observations, cameras, image_size, self.task.scene_camera
            )
            if camera_observer:
                camera_observer = replace(camera_observer, gazebo=self._gazebo)
            check = camera_observer.check if camera_observer else lambda _: None
            settings = check_scenario(self.task, self.robot, self.scenario, robots, check)
            self.control_rate = settings.control.rate
            self.observe = Observer(
                self.task, self.robot, sensors or (), camera_observer, self.step_duration, critic
            )
            if remote and self.observe.sampled:
                raise MoonyardError(
                    "sensors: with engine 'ros', an IMU or a moving lidar sweep is not an "
                    "observation. Subscribe to its topic, or use engine 'gazebo'."
                )
            if remote:
                remote.configure_remote(allowed=sorted(self.scenario.references()))
            self.curriculum = make_curriculum(curriculum, self.scenario, levels)
        except BaseException:
            self.engine.close()
            raise
        self.published: list[Mounted] = []
        """Sensors that are read at their own rates, though they are not observed."""
        self._episode: EpisodeLoop | None = None
        self._sampler = EpisodeSampler(self.curriculum)
        self._is_restored = False
        """Whether the episode came from `set_state`, so that the curriculum must not learn from it."""

    @property
    def episode(self) -> EpisodeLoop:
        if self._episode is None:
            raise EngineError("no episode is running. Call reset first.")
        return self._episode

    def begin(self, seed: int | None, options: Mapping[str, Any] | None = None) -> None:
        """Start an episode. Without a seed, continue the sequence of the last seed given."""
        asked = reset_overrides(options)
        for robot_episode in self._episode.robot_episodes.values() if self._episode else ():
            if robot_episode.outcome and not self._is_restored:
                self._sampler.report(robot_episode.outcome == "success")
        self._is_restored = False
        if seed is not None:
            self._sampler.restart(seed)
        for _ in range(MAX_SKIPPED_SEEDS if seed is None else 0):
            with suppress(DrawError):
                return self._begin_next(asked)
        return self._begin_next(asked)

    def _begin_next(self, asked: dict[str, Any]) -> None:
        self._episode, episode_spec, scenario = None, self._sampler.advance(), self.scenario
        if values := episode_spec.parameters | asked:
            scenario = scenario.pinned(values, "options")
            if chosen_task(self.task, scenario.document) is not self.task:
                raise MoonyardError("options: task.type cannot change. Make a new environment.")
        world = (self._remote() or World).draw(scenario, episode_spec.seed)
        if world.settings.control.rate != self.control_rate:
            raise MoonyardError("options: control.rate cannot change. Make a new environment.")
        sampled = [*self.observe.sampled, *self.published]
        self._episode = EpisodeLoop(
            self.engine, world, self.robot, self.task, self.names, (), sampled
        )

    @property
    def step_duration(self) -> float:
        """The simulated seconds for which one action is held."""
        return self.action_repeat / self.control_rate

    def get_state(self) -> SavedState:
        return SavedState.of(self.episode, self._setup)

    def set_state(self, state: SavedState) -> None:
        if not isinstance(state, SavedState):
            raise MoonyardError(f"set_state: needs what get_state returned, not {state!r:.80}.")
        self._episode, self._is_restored = state.resumed(self.engine, self._setup), True

    @cached_property
    def _setup(self) -> dict[str, Any]:
        """What a saved state must have in common with this environment."""
        return {
            "engine": type(self.engine).__name__,
            "task": self.task.__qualname__,
            "robot": str(self.robot.digest()),
            "number of robots": len(self.names),
            "control.rate": self.control_rate,
            "set of sensors": self.observe.sampled,
        }

    def _remote(self) -> RemoteEngine | None:
        return self.engine if isinstance(self.engine, RemoteEngine) else None

    def close(self) -> None:
        self.engine.close()
        if self._gazebo:
            self._gazebo.close()

    def render(self) -> Any:
        """Render the task's view of the first robot, or return None without a render mode."""
        if self.render_mode is None:
            return None
        robot_episode = self.episode.robot_episodes[self.names[0]]
        episode, now = self.episode, robot_episode.now
        camera = robot_episode.task.view(now)
        if self._gazebo:
            return self._gazebo.render(episode.world, episode.bodies, episode.state, camera)
        return robot_episode.sensors.cameras.scene(now).render(camera).rgb
