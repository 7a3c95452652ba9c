"""A pool of environments in worker processes, behind the Gymnasium and SB3 vector environments."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from operator import methodcaller
from typing import Any

import cloudpickle
import numpy as np

from moonyard.envs.actions import to_command
from moonyard.envs.core import reset_overrides, step_limit
from moonyard.envs.factory import EnvFactory
from moonyard.envs.sampler import MAX_SKIPPED_SEEDS, EpisodeSampler
from moonyard.envs.worker import CallRequest, EnvError, EnvRequest, ResetRequest, StepResult
from moonyard.errors import DrawError, MoonyardError
from moonyard.runtime.workers.executor import ATTEMPTS, START_UP, Executor, SupervisedWorker
from moonyard.runtime.workers.worker import WorkerLost
from moonyard.tasks.registry import TaskSpec

MAX_ENVS = 4096
MAX_TIMEOUT = 1_000_000
WORKER_FAILED = "worker_failed"

logger = logging.getLogger(__name__)


class EnvPool:
    """Distributes environments over workers.

    Every episode's seed is chosen here, so that no result depends on which worker ran it.
    """

    def __init__(
        self,
        count: int,
        task: str | TaskSpec,
        workers: int | None = None,
        ray: str | None = None,
        timeout: float = 120.0,
        max_episode_steps: int | None = None,
        **arguments: Any,
    ) -> None:
        if not (isinstance(count, int) and 1 <= count <= MAX_ENVS):
            raise MoonyardError(
                f"num_envs: should be a whole number from 1 to {MAX_ENVS}, not {count!r}."
            )
        if arguments.get("namespace") and count > 1:
            raise MoonyardError("namespace: each environment needs its own instance. Leave it out.")
        if not (isinstance(timeout, int | float) and 0 < timeout <= MAX_TIMEOUT):
            raise MoonyardError(
                f"timeout: should be a number of seconds above 0 and up to {MAX_TIMEOUT:,}."
            )
        limit = step_limit(max_episode_steps)
        env_factory, self.core = EnvFactory.validate(ray is not None, task=task, **arguments)
        executor = Executor(ray, workers)
        self._shards = [
            shard.tolist() for shard in np.array_split(range(count), min(executor.workers, count))
        ]
        self._workers: list[SupervisedWorker] = [
            executor.spawn("moonyard.envs.worker:EnvWorker", env_factory, limit)
            for _ in self._shards
        ]
        self._timeout, self._in_flight = timeout, False
        self._interval = timeout / 4
        """The time after which a worker returns its partial results, in seconds."""
        self._made: set[int] = set()
        """The indices of the environments that their workers have already created."""
        self.samplers = [EpisodeSampler(self.core.curriculum) for _ in range(count)]
        self._overrides: list[dict[str, Any]] = [{}] * count
        self.latest: dict[int, StepResult] = {}
        self.is_labelling = False
        """Whether each result's `info` has the expert's next action."""
        self.guided: set[int] = set()
        """The environments in whose episode the expert has driven. A curriculum ignores those."""

    @property
    def workers(self) -> int:
        return len(self._workers)

    def seed(self, index: int, seed: int | None, options: dict[str, Any] | None = None) -> None:
        """Set one environment's seed sequence, and the reset options for all of its episodes."""
        self._overrides[index] = reset_overrides(options)
        if seed is not None:
            self.samplers[index].restart(seed)

    def check(self, actions: Any) -> list[list[float]]:
        """Validate all actions before any is applied. Return lists, which serialize faster."""
        if len(self.latest) < len(self.samplers):
            raise MoonyardError("no episode is running. Call reset first.")
        batch = np.asarray(actions, np.float32)
        if batch.shape != (shape := (len(self.samplers), len(self.core.robot.controls))):
            raise MoonyardError(f"actions: should have the shape {shape}, not {batch.shape}.")
        for action in batch[~np.isfinite(batch).all(axis=1)]:
            to_command(self.core.robot, action)
        return batch.tolist()

    def advance(self, starting: Sequence[int], actions: Mapping[int, list[float]]) -> None:
        """Start the next episode in some environments, step others, and update `latest`.

        If a worker or engine fails during a step, the episode is truncated. If it fails during a
        reset, the reset is retried. A seed whose world cannot be generated is skipped.
        """
        requests: dict[int, EnvRequest] = dict(actions)
        for index in starting:
            info = self.latest[index].info if index in self.latest else {}
            if info.get("outcome", WORKER_FAILED) != WORKER_FAILED and index not in self.guided:
                self.samplers[index].report(info["is_success"])
            self.guided.discard(index)
            requests[index] = self._next_start(index)
        redraws: Counter[int] = Counter()
        losses: Counter[int] = Counter()
        while True:
            again: dict[int, EnvRequest] = {}
            for index, result in self._run(requests).items():
                if isinstance(result, StepResult):
                    self.latest[index] = result
                elif not isinstance(requests[index], ResetRequest):
                    self.latest[index] = _truncated(self.latest[index], result)
                elif isinstance(result, DrawError) and redraws[index] < MAX_SKIPPED_SEEDS:
                    redraws[index] += 1
                    again[index] = self._next_start(index)
                elif not isinstance(result, DrawError) and losses[index] < ATTEMPTS - 1:
                    losses[index] += 1
                    again[index] = requests[index]
                else:
                    raise result
            if not (requests := again):
                return

    def call(
        self, indices: Iterable[int], name: str, /, *arguments: Any, **named: Any
    ) -> list[Any]:
        """Return each environment's attribute `name` or, for a method, the result of a call."""
        if name in ("reset", "step", "close"):
            raise MoonyardError(f"'{name}' cannot be called this way. Use the vector's own {name}.")

        def call(env: Any) -> Any:
            attribute = env.get_wrapper_attr(name)
            return attribute(*arguments, **named) if callable(attribute) else attribute

        return self._apply([(index, call) for index in indices])

    def set_attribute(self, name: str, values: Mapping[int, Any]) -> None:
        """Set an attribute of some environments, by index. It is lost if the worker is replaced."""
        self._apply(
            [
                (index, methodcaller("set_wrapper_attr", name, value))
                for index, value in values.items()
            ]
        )

    def close(self) -> None:
        """Close the environments and then the workers, so that engine processes have ended too."""
        ready = (
            []
            if self._in_flight
            else [supervised for supervised in self._workers if supervised.ready]
        )
        try:
            for supervised in ready:
                supervised.submit("close")
            for supervised in ready:
                with suppress(MoonyardError):
                    supervised.result(10.0)
        finally:
            for supervised in self._workers:
                supervised.close()
            self._made.clear()
            self._in_flight = False

    def _apply(self, functions: Sequence[tuple[int, Callable[[Any], Any]]]) -> list[Any]:
        """Apply each function to the environment of that index, and raise the first error."""
        answers = self._run(
            {index: CallRequest(cloudpickle.dumps(one)) for index, one in functions}
        )
        values = []
        for answer in (answers[index] for index, _ in functions):
            error, value = cloudpickle.loads(answer) if type(answer) is bytes else (answer, None)
            if error:
                raise error
            values.append(value)
        return values

    def _next_start(self, index: int) -> ResetRequest:
        episode_spec = self.samplers[index].advance()
        return ResetRequest(
            episode_spec.seed, {"parameters": episode_spec.parameters | self._overrides[index]}
        )

    def _begin_exchange(self) -> None:
        """Mark an exchange as in progress.

        If the last one was interrupted, its replies may still arrive, so the workers are closed.
        """
        if self._in_flight:
            self.close()
        self._in_flight = True

    def _run(self, requests: Mapping[int, EnvRequest]) -> dict[int, Any]:
        """Send the requests, and return each one's result or the error that it ran into."""
        results: dict[int, Any] = {}
        self._begin_exchange()
        while len(results) < len(requests):
            busy = []
            for supervised, shard in zip(self._workers, self._shards, strict=True):
                if due := [index for index in shard if index in requests and index not in results]:
                    own = [(index, requests[index]) for index in due]
                    supervised.submit("run", own, self._interval, self.is_labelling)
                    busy.append((supervised, shard, due))
            for supervised, shard, due in busy:
                results.update(zip(due, self._collect(supervised, shard, due), strict=False))
        self._in_flight = False
        return results

    def _collect(self, supervised: SupervisedWorker, shard: list[int], due: list[int]) -> list[Any]:
        """Wait for a worker's results, which may cover only the first few of the `due` indices."""
        # An environment's first request also creates it, and may start a simulator.
        timeout = self._timeout if self._made.issuperset(due) else max(self._timeout, START_UP)
        try:
            answers = supervised.result(timeout + self._interval)
        except WorkerLost as error:
            self._made -= set(shard)
            logger.warning(
                "moonyard: the worker of environments %d to %d was lost, and their episodes with "
                "it. It will be replaced. If it was only slow, raise `timeout`. The cause: %s",
                shard[0],
                shard[-1],
                error,
            )
            return [error] * len(due)
        self._made.update(due[: len(answers)])
        return list(answers)


def _truncated(last: StepResult, error: EnvError) -> StepResult:
    """Return a result that truncates an episode after a failure, repeating its last observation."""
    info = {
        "position": last.info["position"],
        "outcome": WORKER_FAILED,
        "is_success": False,
        "error": str(error),
    }
    return StepResult(last.observation, 0.0, False, True, info)
