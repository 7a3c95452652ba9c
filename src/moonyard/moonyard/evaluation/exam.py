"""An agent, an environment and the episodes to score it on."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from moonyard import stored
from moonyard.agents import resolve_agent
from moonyard.config import yamltext
from moonyard.envs.blueprint import Blueprint
from moonyard.envs.registry import env_id, task_name
from moonyard.errors import EngineError, MoonyardError
from moonyard.evaluation.examiner import ERROR, Examiner, Record
from moonyard.evaluation.suites import SIZE, find_suite
from moonyard.workers.executor import Executor

TIMEOUT = 600.0
"""Seconds for one episode, after which its worker counts as hung."""
HOPELESS = 5
"""Errors in a row after which there is no point in going on."""


@dataclass
class Exam:
    env: str
    agent: str
    suite: str = "validation"
    episodes: int = 200
    engine: str | None = None
    robot: str | None = None
    """Left out, the task's usual one."""
    scenario: str | None = None
    """In place of the suite's own. Then, as with `overrides`, only its seeds are used."""
    overrides: Mapping[str, Any] = field(default_factory=dict)
    ray: str | None = None
    workers: int | None = None

    def __post_init__(self) -> None:
        self.env, self._candidate = env_id(self.env), resolve_agent(self.agent)
        task = task_name(self.env)
        suite = find_suite(task, self.suite)
        if not 1 <= self.episodes <= SIZE:
            raise MoonyardError(f"episodes: should be from 1 to {SIZE:,}, the size of a suite.")
        self.seeds = suite.seeds[: self.episodes]
        self._blueprint, self.yard = Blueprint.draft(
            self.ray is not None,
            task=task,
            engine=self.engine,
            scenario=self.scenario or suite.scenario,
            robot=self.robot,
            overrides=self.overrides,
            **self._candidate.senses,
        )
        self.engine = self._blueprint.arguments["engine"]
        self._robot_option = ["--robot", self.robot] if self.robot else []
        self.robot = self.robot or self.yard.robot.source

    @property
    def modified(self) -> bool:
        return bool(self.scenario or self.overrides)

    @property
    def imported(self) -> bool:
        """Whether the agent is the user's code, which may load anything."""
        return self._candidate.imported

    @property
    def title(self) -> str:
        suite = self.suite + " (modified)" * self.modified
        return f"{self.agent} on {self.env}, suite {suite}, in {self.engine}"

    def fingerprint(self) -> str:
        """Equal for two exams whose episodes would be equal."""
        setting = self.env, self.engine, self.suite, self._candidate.identity
        return stored.digest([*setting, self.yard.scenario.digest(), self.yard.robot.digest()])

    def replay_command(self, seed: int) -> str:
        words = ["moonyard", "run", self.env, "--agent", self.agent, "--engine", str(self.engine)]
        words += ["--scenario", self.scenario] if self.scenario else ["--suite", self.suite]
        words += self._robot_option
        for key, value in self.overrides.items():
            words += ["--set", f"{key}={yamltext.dump_value(value)}"]
        return shlex.join([*words, "--seed", str(seed)])

    def play(self, seeds: Iterable[int]) -> Iterator[Record]:
        """In parallel, as they finish."""
        examiner, errors = f"{Examiner.__module__}:Examiner", 0
        arguments = self._blueprint, self._candidate
        records = Executor(self.ray, self.workers).map(
            examiner, arguments, seeds, TIMEOUT, Record.lost
        )
        with closing(records):
            for record in records:
                yield record
                if (errors := errors + 1 if record.outcome == ERROR else 0) >= HOPELESS:
                    raise EngineError(
                        f"{errors} episodes in a row were lost. The last: {record.error}"
                    )
