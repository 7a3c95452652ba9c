"""The job behind `moonyard record`, which records an agent's episodes in an environment."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moonyard import storage
from moonyard.agents import AgentFactory, resolve_agent
from moonyard.datasets.folder import DatasetFolder
from moonyard.datasets.recording.dataset import FORMAT, VERSION, ObservationSettings
from moonyard.datasets.recording.worker import RecordSettings, RecordWorker
from moonyard.envs.factory import EnvFactory
from moonyard.errors import MoonyardError
from moonyard.runtime.jobs import SeedJob, Source, Watch, seeds_from
from moonyard.runtime.workers.executor import Executor
from moonyard.seed import Seed
from moonyard.tasks.registry import load_task


@dataclass
class RecordJob:
    """A recording job. The constructor validates its settings before anything is written."""

    env: str
    agent: str
    seed: int = 0
    engine: str | None = None
    robot: str | None = None
    scenario: str | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)
    senses: Mapping[str, Any] = field(default_factory=dict)
    """Observation arguments for the environment. They override those that the agent requests."""
    record_settings: RecordSettings = field(default_factory=RecordSettings)
    ray: str | None = None
    workers: int | None = None

    def __post_init__(self) -> None:
        spec = load_task(self.env)
        self.env, self.seed = spec.env_id, Seed(self.seed).root
        self.record_settings.shares.check()
        if not 0 <= self.record_settings.noise < math.inf:
            raise MoonyardError(f"--noise: should be 0 or more, not {self.record_settings.noise}.")
        self.agent_factory = self.find_agent()
        senses = {**(self.agent_factory.senses if self.agent_factory else {}), **self.senses}
        self.env_factory, self.core = EnvFactory.validate(
            self.ray is not None,
            task=spec,
            engine=self.engine,
            scenario=self.scenario,
            robot=self.robot,
            overrides=self.overrides,
            **senses,
        )
        self.senses = dict(ObservationSettings(**senses))
        self.engine = self.env_factory.arguments["engine"]
        if self.agent_factory:
            agent = self.agent_factory.make(lambda: self.core.episode.robot_episodes["robot"])
            agent.check(self.core.spec, self.core.task, self.core.robot)

    def manifest(self) -> dict[str, Any]:
        """Return the manifest, which is equal for two jobs that would record equal episodes."""
        robot, record_settings = self.core.robot, self.record_settings
        code = self.core.spec.code_digests()
        return {
            **storage.stamp(FORMAT, VERSION),
            "env": self.env,
            "agent": self.agent,
            "agent_digest": self.agent_factory.identity if self.agent_factory else self.agent,
            **({"task_digest": storage.digest(code)} if code else {}),
            "engine": self.engine,
            "robot": robot.source,
            "robot_digest": robot.digest(),
            "surround_camera": robot.settings.sensors.surround_camera,
            "controls": robot.controls,
            "senses": ObservationSettings(**self.senses),
            "seed": self.seed,
            "split": record_settings.shares._asdict(),
            "filter": "successes" if record_settings.successes else None,
            "noise": record_settings.noise,
            "scenario": self.core.scenario.to_text(),
            "scenario_digest": self.core.scenario.digest(),
        }

    def find_agent(self) -> AgentFactory | None:
        return resolve_agent(self.agent, load_task(self.env).task)

    def source(self) -> Source:
        """Return the function that runs the episode of each seed."""
        executor = Executor(self.ray, self.workers)
        return RecordWorker.source(
            executor, self.env_factory, self.agent_factory, self.record_settings
        )

    def open_folder(self, out: Path) -> DatasetFolder:
        return DatasetFolder(out, self.manifest())

    def run(self, folder: DatasetFolder, count: int, watch: Watch | None = None) -> dict[int, str]:
        """Record until the folder keeps `count` episodes, and return the errors of lost seeds."""
        job = SeedJob(folder.log, seeds_from(self.seed), count, self.record_settings.successes)
        job.finish(self.source(), watch)
        return job.errors
