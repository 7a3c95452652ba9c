"""An agent, an environment, and the episodes of it to record."""

import math
from collections.abc import Generator, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from moonyard import stored
from moonyard.agents import resolve_agent
from moonyard.datasets import teleop
from moonyard.datasets.dataset import FORMAT, VERSION, Senses
from moonyard.datasets.harvest import TIMEOUT
from moonyard.datasets.journal import Take
from moonyard.datasets.recorder import Recorder, Rules
from moonyard.envs.blueprint import Blueprint
from moonyard.envs.registry import env_id, task_name
from moonyard.errors import MoonyardError
from moonyard.seed import Seed
from moonyard.workers.executor import Executor


@dataclass
class Recording:
    """Making one checks all of it, before anything is written."""

    env: str
    agent: str
    seed: int = 0
    engine: str | None = None
    robot: str | None = None
    scenario: str | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)
    senses: Mapping[str, Any] = field(default_factory=dict)
    """Arguments of the environment, over those that the agent asks for."""
    rules: Rules = field(default_factory=Rules)
    ray: str | None = None
    workers: int | None = None

    def __post_init__(self) -> None:
        self.env, self.seed = env_id(self.env), Seed(self.seed).root
        self.rules.shares.check()
        if not 0 <= self.rules.noise < math.inf:
            raise MoonyardError(f"--noise: should be 0 or more, not {self.rules.noise}.")
        by_hand = self.agent in teleop.OPERATORS
        if by_hand and (self.ray or (self.workers or 1) > 1):
            raise MoonyardError(f"agent: {self.agent} runs here. Leave out --ray and --workers.")
        self.candidate = None if by_hand else resolve_agent(self.agent)
        senses = {**(self.candidate.senses if self.candidate else {}), **self.senses}
        self.blueprint, self.yard = Blueprint.draft(
            self.ray is not None,
            task=task_name(self.env),
            engine=self.engine,
            scenario=self.scenario,
            robot=self.robot,
            overrides=self.overrides,
            **senses,
        )
        self.senses = dict(Senses(**senses))
        self.engine = self.blueprint.arguments["engine"]
        if self.candidate:
            agent = self.candidate.make(lambda: self.yard.episode.trials["robot"])
            agent.check(self.yard.task, self.yard.robot)
        else:
            teleop.find_operator(self.agent)

    def manifest(self) -> dict[str, Any]:
        """Equal for two recordings whose episodes would be equal."""
        robot, rules = self.yard.robot, self.rules
        return {
            **stored.stamp(FORMAT, VERSION),
            "env": self.env,
            "agent": self.agent,
            "agent_digest": self.candidate.identity if self.candidate else self.agent,
            "engine": self.engine,
            "robot": robot.source,
            "robot_digest": robot.digest(),
            "surround_camera": robot.settings.sensors.surround_camera,
            "controls": robot.controls,
            "senses": Senses(**self.senses),
            "seed": self.seed,
            "split": rules.shares._asdict(),
            "filter": "successes" if rules.successes else None,
            "noise": rules.noise,
            "scenario": self.yard.scenario.to_text(),
            "scenario_digest": self.yard.scenario.digest(),
        }

    def play(self, seeds: Iterable[int]) -> Generator[Take, None, None]:
        """In parallel, as they finish."""
        if self.candidate is None:
            return teleop.play(self.agent, self.blueprint, self.rules, seeds)
        arguments = self.blueprint, self.candidate, self.rules
        executor = Executor(self.ray, self.workers)
        return executor.map(f"{Recorder.__module__}:Recorder", arguments, seeds, TIMEOUT, Take.lost)
