"""Episodes whose scenario differs from one to the next, and the worker that plays them."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from moonyard.agents import AgentFactory
from moonyard.agents.rollout import Rollout, play
from moonyard.config import Document
from moonyard.config.references import map_paths
from moonyard.envs.actions import to_command
from moonyard.envs.episode import first_task
from moonyard.envs.factory import EnvFactory
from moonyard.errors import EngineError, MoonyardError
from moonyard.evaluation.reports.episode_pictures import clip, track_map
from moonyard.evaluation.site import site_of, travels
from moonyard.evaluation.worker import ERROR, MAX_TRACK, score_of
from moonyard.runtime.extras import require_ros
from moonyard.runtime.jobs import ENGINE_ATTEMPTS
from moonyard.seed import Seed
from moonyard.tasks.base import Task
from moonyard.tasks.experts.base import ExpertRunner
from moonyard.tasks.ground.places import route_between
from moonyard.world import Scenario, World

Tree = dict[str, Any]
"""A scenario's keys, with a value in place of every distribution."""

EXPERT, PATH, NOTHING = "expert", "path search", "nothing"
"""The ways to check that a world can be solved. With the last, every world passes."""
MAP, CLIP, BAG = "map.jpg", "clip.webp", "bag"


class DrawnScenario(NamedTuple):
    seed: int
    tree: Tree

    @classmethod
    def draw(cls, scenario: Scenario, seed: int) -> "DrawnScenario":
        """Return the episode that a seed gives in a scenario."""
        return cls(seed, scenario.document.draw(Seed(seed))[0])


@dataclass(frozen=True)
class Trial:
    candidates: Sequence[DrawnScenario]
    """One of these is played."""
    weights: dict[str, float] = field(default_factory=dict)
    """How much each value of `site_of` counts in favour of a candidate. Without any, the first
    candidate that has a safe path is played."""
    solver: str = NOTHING
    """What must solve the world if the episode fails."""
    only: str = ""
    """If it is set, no other outcome gets the solver or the files."""
    files: Sequence[str] = ()
    """Which of MAP, CLIP and BAG to make of a failure."""


@dataclass
class TrialResult:
    outcome: str
    """How the episode ended, or ERROR if it could not be played."""
    reason: str = ""
    """The error, or why a stack failed."""
    candidate: int = 0
    """The index of the candidate that was played."""
    seconds: float = 0.0
    margins: dict[str, float] = field(default_factory=dict)
    """The least value of each of the task's margins."""
    start_and_goal: dict[str, dict[str, float]] = field(default_factory=dict)
    layout: dict[str, Any] = field(default_factory=dict)
    track: list[list[float]] = field(default_factory=list)
    """For a failure: the robot's x and y in metres and its heading in degrees, from start to end."""
    is_solvable: bool | None = None
    """Whether the solver succeeded, if it was asked."""
    solver: str = ""
    episodes: int = 1
    """The number of episodes that were simulated, with the expert's."""
    files: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def lost(cls, _: object, error: Exception) -> "TrialResult":
        return cls(ERROR, str(error), episodes=0)

    @property
    def has_failed(self) -> bool:
        return self.outcome not in ("success", ERROR)


class TrialWorker:
    def __init__(self, env_factory: EnvFactory, driver: Any) -> None:
        """`driver` is an AgentFactory, or a `moonyard_ros.stack.settings.Stack`."""
        self._factory, self._env, self._stack = env_factory, env_factory.build(), None
        self._play: Callable[[int, Callable[[], None]], Rollout]
        if isinstance(driver, AgentFactory):
            agent = driver.bind(self._env)
            self._play = lambda seed, watch: play(self._env, agent, seed, watch)
        else:
            self._stack = require_ros("moonyard_ros.stack.worker", "--stack").StackPlayer(
                driver, self._env
            )
            self._play = self._stack.play

    def run(self, trial: Trial) -> TrialResult:
        """Play a trial. An error that is the agent's own, or a bug, ends the job instead."""
        with warnings.catch_warnings(action="ignore"):  # They were shown for the scenario itself.
            try:
                index = self._choose(trial)
            except MoonyardError as error:
                return TrialResult.lost(trial, error)
            for _ in range(ENGINE_ATTEMPTS):
                try:
                    return replace(self._result(trial, trial.candidates[index]), candidate=index)
                except EngineError as error:
                    failure = error
        return TrialResult.lost(trial, failure)

    def _scenario(self, tree: Tree) -> Scenario:
        return Scenario(Document("scenario", map_paths(tree, self._factory.packed.local)), False)

    def _choose(self, trial: Trial) -> int:
        """Return the best candidate's index, or raise MoonyardError if none can be set up."""
        sites, core = {}, self._env.core
        failure = MoonyardError("there is no episode to play.")
        for index, (seed, tree) in enumerate(trial.candidates):
            try:
                task = first_task(World.draw(self._scenario(tree), seed), core.robot, core.task)
            except MoonyardError as error:
                failure = error
                continue
            if trial.weights:
                site = site_of(task)
                sites[index] = [site.get(name, 0.0) for name in trial.weights]
            elif index == len(trial.candidates) - 1 or has_path(task):
                return index
        if not sites:
            raise failure
        values = np.array(list(sites.values()))
        scores = values / (values.std(axis=0) + 1e-9) @ list(trial.weights.values())
        return list(sites)[scores.argmax()]

    def _result(self, trial: Trial, episode: DrawnScenario) -> TrialResult:
        env, margins, track = self._env, dict[str, float](), []

        def watch() -> None:
            now = env.now
            track.append([*now.body.pose.position[:2], math.degrees(now.body.pose.heading)])
            for name, value in env.robot_episode.task.margins(env.robot_episode.history).items():
                if not math.isfinite(value):
                    kind = type(env.robot_episode.task).__name__
                    raise MoonyardError(f"{kind}.margins: '{name}' is {value}. Keep it finite.")
                margins[name] = min(round(float(value), 4), margins.get(name, math.inf))

        env.core.scenario = self._scenario(episode.tree)
        rollout = self._play(episode.seed, watch)
        task, reason = env.robot_episode.task, self._stack.reason if self._stack else ""
        result = TrialResult(rollout.outcome, reason, 0, rollout.duration, margins)
        result.start_and_goal, result.layout = task.start_and_goal, task.drawn_layout
        if result.has_failed:
            stride = math.ceil(len(track) / MAX_TRACK)
            result.track = np.round([*track[:-1:stride], track[-1]], 3).tolist()
        if result.has_failed and trial.only in ("", result.outcome):
            result.files = self._files(rollout, trial.files)
            result.solver, result.is_solvable = self._solved(trial.solver, task, episode.seed)
            result.episodes += result.solver == EXPERT
        return result

    def _files(self, rollout: Rollout, names: Sequence[str]) -> dict[str, bytes]:
        env, files = self._env, {}
        if CLIP in names:
            files[CLIP] = clip(env.robot_episode)
        if MAP in names and env.world.settings.terrain.surface and travels(env.robot):
            files[MAP] = track_map(env.world, env.robot, score_of(rollout, env.robot_episode.task))
        return files | (self._stack.files() if self._stack and BAG in names else {})

    def _solved(self, solver: str, task: Task, seed: int) -> tuple[str, bool]:
        """Return the solver, or the next that suits the task, and whether it solves the world."""
        if solver == EXPERT and self._env.core.spec.expert:
            try:
                return EXPERT, self._expert_succeeds(seed)
            except EngineError:
                raise
            except MoonyardError:
                pass  # The expert refuses this robot.
        if solver != NOTHING and (is_found := has_path(task)) is not None:
            return PATH, is_found
        return NOTHING, True

    def _expert_succeeds(self, seed: int) -> bool:
        """Play the expert without observations, which it does not read and which may be slow."""
        core = self._env.core
        assert core.spec.expert
        core.begin(seed)
        expert, episode = ExpertRunner(core.spec.expert), self._env.robot_episode
        while not episode.outcome:
            action = expert(episode.task, episode.history)
            core.episode.advance({"robot": to_command(core.robot, action)})
        return episode.outcome == "success"


def has_path(task: Task) -> bool | None:
    """Return whether a safe path leads to the goal, or None if the task is not to drive to one."""
    if task.shortest_path is not None:
        return True
    if not (task.robot.is_mobile and (goal := task.start_and_goal.get("goal"))):
        return None
    ends = task.start.position, (goal["x"], goal["y"])
    return route_between(task.world, task.robot, *ends)[1] is not None
