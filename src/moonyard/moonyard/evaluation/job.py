"""The job behind `moonyard evaluate`, which scores an agent or a ROS 2 stack on the episodes of a suite."""

import shlex
import shutil
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from moonyard.agents import resolve_agent
from moonyard.config import yamltext
from moonyard.envs.factory import EnvFactory
from moonyard.errors import MoonyardError
from moonyard.evaluation.folder import EvaluationFolder
from moonyard.evaluation.worker import FAILURES, EpisodeScore, EvaluationWorker
from moonyard.runtime.extras import require, require_ros
from moonyard.runtime.jobs import SeedJob, Watch
from moonyard.runtime.scratch import Scratch
from moonyard.runtime.workers.executor import Executor
from moonyard.storage.digests import Digest
from moonyard.tasks.registry import load_task
from moonyard.tasks.suites import SIZE, suite_of

SCORE_FILE = "score.json"
MAX_CONSECUTIVE_ERRORS = 5
"""An evaluation stops after this many errors in a row."""


def load_stack(path: str, engine: str | None) -> Any:
    """Return the `moonyard_ros.stack.settings.Stack` of a stack file."""
    if engine == "ros":
        raise MoonyardError("--engine: a stack already runs over ROS. Choose gazebo or mujoco.")
    return require_ros("moonyard_ros.stack.settings", "--stack").Stack.load(path)


@dataclass
class EvaluationJob:
    env: str
    agent: str
    """An agent, or the path of a stack file with `is_stack`."""
    suite: str = "validation"
    episodes: int = 200
    engine: str | None = None
    robot: str | None = None
    """The robot to use. None selects the task's default."""
    scenario: str | None = None
    """Replaces the suite's scenario. As with `overrides`, the suite then counts as modified."""
    overrides: Mapping[str, Any] = field(default_factory=dict)
    ray: str | None = None
    workers: int | None = None
    is_stack: bool = False
    renderer: str = "moonyard"

    def __post_init__(self) -> None:
        spec = load_task(self.env)
        self.env = spec.env_id
        self.stack: Any = load_stack(self.agent, self.engine) if self.is_stack else None
        if self.stack and self.ray is not None:
            raise MoonyardError("--ray: a stack runs only where its workspace is. Use --workers.")
        self.agent_factory = None if self.stack else resolve_agent(self.agent, spec.task)
        senses = self.agent_factory.senses if self.agent_factory else {}
        self._is_redrawn = self.renderer != "moonyard"
        if self._is_redrawn and senses.get("observations") != "visual":
            raise MoonyardError("--renderer: applies only to an --agent that observes cameras.")
        suite = suite_of(spec, self.suite)
        if not 1 <= self.episodes <= SIZE:
            raise MoonyardError(f"episodes: should be from 1 to {SIZE:,}, the size of a suite.")
        self.seeds = suite.seeds[: self.episodes]
        self.env_factory, self.core = EnvFactory.validate(
            self.ray is not None,
            task=spec,
            engine=self.engine,
            scenario=self.scenario or suite.scenario,
            robot=self.robot,
            overrides=self.overrides,
            renderer=self.renderer,
            **senses,
        )
        if self.stack:
            self.stack.check(self.core.robot, 1 / self.core.control_rate)
        self.engine = self.env_factory.arguments["engine"]
        self._robot_option = ["--robot", self.robot] if self.robot else []
        self.robot = self.robot or self.core.robot.source

    @property
    def modified(self) -> bool:
        return bool(self.scenario or self.overrides)

    @property
    def title(self) -> str:
        suite = self.suite + " (modified)" * self.modified
        cameras = " with Gazebo's cameras" * self._is_redrawn
        return f"{self.agent} on {self.env}, suite {suite}, in {self.engine}{cameras}"

    def fingerprint(self) -> Digest:
        """Return a digest that is equal for two jobs that would run equal episodes."""
        setting = self.env, self.engine, self.suite, (self.agent_factory or self.stack).identity
        code = [*self.core.spec.code_digests(), *[self.renderer] * self._is_redrawn]
        scenario, robot = self.core.scenario.digest(), self.core.robot.digest()
        pairs = (scenario, robot), *product(scenario.earlier, robot.earlier)
        return Digest.of(*([*setting, *pair, *code] for pair in pairs))

    @property
    def may_have_changed(self) -> bool:
        """Whether the driver is the user's own code, which may load files that the fingerprint lacks."""
        return not self.agent_factory or self.agent_factory.imported

    def replay_command(self, seed: int, case: str | None = None) -> str:
        """Return the command for an episode of the job's scenario, or of the scenario file `case`."""
        scenario = case or self.scenario
        words = [
            "moonyard",
            "run",
            self.core.spec.reference,
            "--stack" if self.stack else "--agent",
            self.agent,
            "--engine",
            str(self.engine),
        ]
        words += ["--scenario", scenario] if scenario else ["--suite", self.suite]
        words += self._robot_option + ["--renderer", self.renderer] * self._is_redrawn
        for key, value in () if case else self.overrides.items():
            words += ["--set", f"{key}={yamltext.dump_value(value)}"]
        return shlex.join([*words, "--seed", str(seed)])

    def open_folder(self, out: Path, keeps_bags: bool = True) -> EvaluationFolder:
        if self.stack and keeps_bags:
            require("rosbags", "datasets", "the bag of a failure")
        folder = EvaluationFolder(out, self.fingerprint())
        # A user's agent or stack may have changed since, so only an unfinished run is resumed.
        if self.may_have_changed and (finished := folder.path / SCORE_FILE).exists():
            folder.log.clear()
            finished.unlink()
            if self.stack:
                shutil.rmtree(folder.path / FAILURES, ignore_errors=True)
        return folder

    def run(
        self, folder: EvaluationFolder | None = None, watch: Watch | None = None
    ) -> list[EpisodeScore]:
        """Run the episodes that the folder lacks, and return all scores in seed order."""
        if folder is None:
            with (
                Scratch() as scratch,
                closing(self.open_folder(scratch / "scores", False)) as temporary,
            ):
                return self._run(temporary, watch, False)
        return self._run(folder, watch, True)

    def _run(
        self, folder: EvaluationFolder, watch: Watch | None, keeps_bags: bool
    ) -> list[EpisodeScore]:
        job = SeedJob(folder.log, self.seeds, max_errors=MAX_CONSECUTIVE_ERRORS)
        executor = Executor(self.ray, self.workers)
        if self.stack:
            worker = require_ros("moonyard_ros.stack.worker", "--stack")
            try:
                job.finish(
                    worker.StackWorker.source(executor, self.env_factory, self.stack, keeps_bags),
                    watch,
                )
            finally:
                worker.sweep_segments()
        else:
            job.finish(
                EvaluationWorker.source(executor, self.env_factory, self.agent_factory), watch
            )
        lost = {seed: EpisodeScore.lost(seed, error) for seed, error in job.errors.items()}
        scores = folder.scores | lost
        return [scores[seed] for seed in self.seeds]
