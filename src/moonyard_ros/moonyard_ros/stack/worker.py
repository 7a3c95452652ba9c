"""Plays a stack's episodes in a worker, and scores them."""

from collections.abc import Callable
from typing import Any

from moonyard.agents.rollout import Rollout
from moonyard.envs.env import MoonyardEnv
from moonyard.envs.factory import EnvFactory
from moonyard.evaluation.worker import FAILURES, score_of
from moonyard.runtime.jobs import SeedResult, SeedWorker
from moonyard.runtime.scratch import Scratch
from moonyard_ros.launch.shm_cleanup import sweep_segments
from moonyard_ros.stack.drift import drift
from moonyard_ros.stack.process import take_domain
from moonyard_ros.stack.runner import StackRun, StackRunner
from moonyard_ros.stack.settings import Stack

__all__ = ["StackPlayer", "StackWorker", "sweep_segments"]

LOG_LINES = 8


class StackPlayer:
    """Plays episodes with a stack, in a ROS domain of its own."""

    run: StackRun
    """What happened in the last episode."""

    def __init__(self, stack: Stack, env: MoonyardEnv) -> None:
        self._domain, self._stack, self._env = take_domain(), stack, env
        self._runner = StackRunner(stack, env)

    def play(self, seed: int, watch: Callable[[], object] = lambda: None) -> Rollout:
        self._seed, (rollout, self.run) = seed, self._runner.play(seed, watch)
        return rollout

    @property
    def reason(self) -> str:
        """Why the stack itself failed in the last episode, if it did."""
        return str(self.run.failure or "")

    def files(self) -> dict[str, bytes]:
        """Return the last episode's bag and log. Making the bag simulates the episode again."""
        from moonyard_ros.stack.bag import write_bag  # It needs an extra.

        with Scratch() as folder:
            write_bag(folder / "bag", self._env, self._seed, self.run, self._stack.settings)
            files = {f"bag/{path.name}": path.read_bytes() for path in (folder / "bag").iterdir()}
        return files | {"stack.log": self.run.log + self.run.exit_log}


class StackWorker(SeedWorker):
    timeout = 7 * 86400.0
    """Every wait within an episode has a timeout of its own, and a slow pace may take hours."""

    def __init__(self, env_factory: EnvFactory, stack: Stack, keeps_files: bool) -> None:
        self._env_factory, self._stack, self._keeps_files = env_factory, stack, keeps_files
        self._env = env_factory.build()
        self._player = StackPlayer(stack, self._env)

    def produce(self, seed: int) -> SeedResult:
        rollout, run, settings = self._player.play(seed), self._player.run, self._stack.settings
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
        files = self._player.files()
        return SeedResult(
            seed, score._asdict(), {f"{FAILURES}/{seed}/{k}": v for k, v in files.items()}
        )
