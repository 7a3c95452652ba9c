"""The worker that scores a stack on one episode at a time."""

from typing import Any

from moonyard.envs.factory import EnvFactory
from moonyard.evaluation.worker import FAILURES, score_of
from moonyard.runtime.jobs import SeedResult, SeedWorker
from moonyard.runtime.scratch import Scratch
from moonyard_ros.launch.shm_cleanup import sweep_segments
from moonyard_ros.stack.drift import drift
from moonyard_ros.stack.process import take_domain
from moonyard_ros.stack.runner import StackRunner
from moonyard_ros.stack.settings import Stack

__all__ = ["StackWorker", "sweep_segments"]

LOG_LINES = 8


class StackWorker(SeedWorker):
    timeout = 7 * 86400.0
    """Every wait within an episode has a timeout of its own, and a slow pace may take hours."""

    def __init__(self, env_factory: EnvFactory, stack: Stack, keeps_files: bool) -> None:
        self._env_factory, self._stack, self._keeps_files = env_factory, stack, keeps_files
        self._domain, self._env = take_domain(), env_factory.build()
        self._runner = StackRunner(stack, self._env)

    def produce(self, seed: int) -> SeedResult:
        (rollout, run), settings = self._runner.play(seed), self._stack.settings
        notes: dict[str, Any] = {
            "commands": run.command_count,
            "steps": len(run.commands),
            "wall_seconds": run.wall_seconds,
            "simulator_seconds": run.simulator_seconds,
            "warnings": run.warnings,
            **drift(run, settings.estimate, self._env.core.episode.period),
        }
        if run.failure:
            tail = run.log.decode(errors="replace").splitlines()[-LOG_LINES:]
            notes |= {
                "reason": str(run.failure),
                "log_tail": "\n".join(line[:300] for line in tail),
            }
        score = score_of(rollout, self._env.robot_episode.task)._replace(stack=notes)
        if rollout.outcome == "success" or not self._keeps_files:
            return SeedResult(seed, score._asdict())
        from moonyard_ros.stack.bag import write_bag  # It needs an extra.

        with Scratch() as folder:
            write_bag(folder / "bag", self._env, seed, run, settings)
            files = {f"bag/{path.name}": path.read_bytes() for path in (folder / "bag").iterdir()}
        files["stack.log"] = run.log + run.exit_log
        return SeedResult(
            seed, score._asdict(), {f"{FAILURES}/{seed}/{k}": v for k, v in files.items()}
        )
