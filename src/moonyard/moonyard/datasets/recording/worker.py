"""The worker that runs and records one episode at a time."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from moonyard.agents import AgentFactory
from moonyard.agents.learned import HoldingAgent
from moonyard.datasets.recording.episode import STOPPED, Episode, file_name
from moonyard.datasets.splits import SplitFractions
from moonyard.envs.actions import to_command
from moonyard.envs.env import MoonyardEnv
from moonyard.envs.factory import EnvFactory
from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.runtime.jobs import SeedResult, SeedWorker
from moonyard.state import BodyState
from moonyard.tasks.referents import Referent

NOISE_HOLD = 0.8
"""The seconds for which a noise sample is held. The robot's inertia would hide faster noise."""


@dataclass(frozen=True)
class RecordSettings:
    shares: SplitFractions = SplitFractions()  # noqa: RUF009
    successes: bool = False
    """Whether to keep only successful episodes."""
    noise: float = 0.0
    """The standard deviation of the noise added to each action before it is taken and recorded."""

    def result(self, episode: Episode) -> SeedResult:
        kept = episode.outcome == "success" or not self.successes
        files = {file_name(episode.seed): episode.to_bytes()} if kept else {}
        return SeedResult(episode.seed, episode.notes(), files)


class RecordWorker(SeedWorker):
    def __init__(
        self, env_factory: EnvFactory, agent_factory: AgentFactory, record_settings: RecordSettings
    ) -> None:
        self._env_factory, self._env = env_factory, env_factory.build()
        self._agent, self._record_settings = agent_factory.bind(self._env), record_settings

    def produce(self, seed: int) -> SeedResult:
        return self._record_settings.result(
            capture(self._env, seed, self._act, self._record_settings)
        )

    def _act(self, observation: Any) -> Any:
        robot_episode = self._env.robot_episode
        if not robot_episode.now.step:
            self._agent.reset()
        if isinstance(self._agent, HoldingAgent) and isinstance(observation, dict):
            # A policy may take the privileged readings, which a visual observation leaves out.
            whole = robot_episode.observe()
            if self._agent.policy.shapes.get("state") == whole.shape:
                observation = observation | {"state": whole}
        return self._agent(observation)


def capture(
    env: MoonyardEnv, seed: int, act: Callable[[Any], Any], record_settings: RecordSettings
) -> Episode:
    """Run and record an episode until it ends or `act` raises StopIteration."""
    observation, first = env.reset(seed=seed)
    robot_episode, actions, rewards = env.robot_episode, [], []
    rows = [_row(env, observation)]
    while not robot_episode.outcome:
        try:
            action = act(observation)
        except StopIteration:
            break
        to_command(robot_episode.robot, action)  # raises if the action is invalid
        if record_settings.noise:
            now = robot_episode.now
            rng = robot_episode.seed.child("action noise", now.step // now.steps(NOISE_HOLD)).rng()
            action = action + rng.normal(0, record_settings.noise, len(action))
        actions.append(np.asarray(action, np.float32).clip(-1, 1))
        observation, reward, *_ = env.step(actions[-1].copy())
        rewards.append(reward)
        rows.append(_row(env, observation))
    referents = _referents([row.pop("referents") for row in rows])
    delays = np.array([row.pop("delay") for row in rows])
    return Episode(
        seed=seed,
        split=record_settings.shares.split(env.world),
        outcome=robot_episode.outcome or STOPPED,
        instruction=robot_episode.task.instruction,
        parameters=first["parameters"],
        actions=np.array(actions, np.float32).reshape(-1, len(robot_episode.robot.controls)),
        rewards=np.array(rewards, float),
        referents=referents,
        delays=delays if delays.any() else None,
        truncated=robot_episode.truncated and robot_episode.outcome != "timeout",
        **_stacked(rows),
    )


def _row(env: MoonyardEnv, observation: Any) -> dict[str, Any]:
    """Return one step's data. The observation is copied, since an agent may modify it in place."""
    robot_episode, camera_observer = env.robot_episode, env.core.observe.camera_observer
    body, then = robot_episode.body, robot_episode.noise.measured(robot_episode.history)
    poses = (
        {
            name: camera_observer.camera(name, robot_episode, then).pose
            for name in camera_observer.cameras
        }
        if camera_observer
        else {}
    )
    return {
        "observations": deepcopy(observation),
        "truth": robot_episode.task.observe(robot_episode.now),
        "times": robot_episode.now.time,
        "delay": robot_episode.now.time - then.time,
        "body": body.to_array(),
        "cameras": {name: np.hstack([p.position, p.orientation]) for name, p in poses.items()},
        "referents": robot_episode.task.referents(then) if camera_observer else (),
        "soil": _soil(env.robot, body) if env.world.settings.has_soil else {},
    }


def _referents(steps: list[Sequence[Referent]]) -> dict[str, np.ndarray]:
    """Return `Episode.referents`, given those of each step."""
    if len({len(step) for step in steps}) > 1:
        raise MoonyardError("referents: a task must return the same number at every step.")
    if not (first := steps[0]):
        return {}
    for one in first:
        if isinstance(one.instructions, str) or not one.radius > 0:
            raise MoonyardError(
                f"referents: '{one.category}' needs a radius above 0, and a tuple of instructions."
            )
    most = max(1, *(len(one.instructions) for one in first))
    return {
        "positions": np.array([[one.position for one in step] for step in steps], np.float32),
        "radii": np.array([one.radius for one in first], np.float32),
        "categories": np.array([one.category for one in first]),
        "instructions": np.array([[*one.instructions, *[""] * most][:most] for one in first]),
    }


def _soil(robot: Robot, body: BodyState) -> dict[str, np.ndarray]:
    values = {name: getattr(body.wheels, name) for name in ("sinkage", "slip", "torque")}
    values = values if body.wheels.names else {}
    return values | ({"payload": np.array([body.payload])} if robot.has("bucket") else {})


def _stacked(rows: list[Any]) -> Any:
    """Turn a list of dicts with the same keys, which may be nested, into a dict of arrays."""
    if isinstance(rows[0], dict):
        return {key: _stacked([row[key] for row in rows]) for key in rows[0]}
    return np.array(rows)
