"""Running jobs on workers, in local processes or on a Ray cluster."""

import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import islice
from typing import Any

from moonyard.errors import MoonyardError
from moonyard.runtime.workers.process import ProcessWorker
from moonyard.runtime.workers.worker import Worker, WorkerLost

ATTEMPTS = 3
"""The maximum number of attempts at a job whose worker crashes or hangs."""
START_UP = 300.0
"""The timeout, in seconds, for building a worker's object, which may compile code."""
MAX_WORKERS = 1024
POLL = 0.005
GRACE = 30.0
"""The timeout, in seconds, for receiving the whole of an answer that is due."""


class Executor:
    def __init__(self, ray: str | None = None, workers: int | None = None) -> None:
        """Use local processes, or the cluster at `ray`. The default is one worker per core."""
        if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MAX_WORKERS):
            raise MoonyardError(
                f"workers: should be a whole number from 1 to {MAX_WORKERS}, not {workers!r}."
            )
        self.remote = ray is not None
        self._new_worker: Callable[[], Worker]
        if ray is None:
            self._new_worker, cores = ProcessWorker, len(os.sched_getaffinity(0))
        else:
            from moonyard.runtime.workers import cluster

            self._new_worker, cores = cluster.RayWorker, cluster.connect(ray)
        self.workers = workers or cores

    def spawn(self, target: str, *arguments: Any) -> "SupervisedWorker":
        """Start a worker that holds an instance of "module:Class", built from `arguments`."""
        return SupervisedWorker(self._new_worker, (target, *arguments))

    def map(
        self,
        target: str,
        arguments: tuple[Any, ...],
        jobs: Iterable[Any],
        timeout: float,
        give_up: Callable[[Any, WorkerLost], Any] | None = None,
    ) -> Generator[Any, None, None]:
        """Run jobs on workers, and yield the results as they finish.

        Each worker builds `target` from `arguments`, and passes jobs to its `run` method. A job
        whose worker is lost is retried. After the last attempt, `give_up` provides the result, or
        WorkerLost is raised if `give_up` is None.
        """
        with closing(WorkerPool(self, target, arguments, timeout, give_up)) as pool:
            for _, result in pool.run(jobs):
                yield result


class WorkerPool:
    """Workers that start when they are first needed, and stay for later jobs.

    The arguments are those of `Executor.map`.
    """

    def __init__(
        self,
        executor: Executor,
        target: str,
        arguments: tuple[Any, ...],
        timeout: float,
        give_up: Callable[[Any, WorkerLost], Any] | None = None,
    ) -> None:
        self.size, self._timeout, self._give_up = executor.workers, timeout, give_up
        self._spawn, self._workers = partial(executor.spawn, target, *arguments), ExitStack()
        self._idle: list[SupervisedWorker] = []
        self._busy: dict[SupervisedWorker, tuple[Any, int]] = {}
        """Each worker's job and attempt number."""

    @property
    def has_room(self) -> bool:
        return len(self._busy) < self.size

    def submit(self, job: Any) -> None:
        if not self._idle:
            self._idle.append(self._workers.enter_context(closing(self._spawn())))
        self._start(self._idle.pop(), job, 1)

    def next_result(self) -> tuple[Any, Any]:
        """Wait until a job has finished, and return it and its result."""
        while True:
            while not (due := [one for one in self._busy if one.due(self._timeout)]):
                time.sleep(POLL)
            supervised, (job, attempt) = due[0], self._busy.pop(due[0])
            try:
                result = supervised.result(GRACE)
            except WorkerLost as error:
                if attempt < ATTEMPTS:
                    self._start(supervised, job, attempt + 1)
                    continue
                if self._give_up is None:
                    raise
                result = self._give_up(job, error)
            self._idle.append(supervised)
            return job, result

    def run(self, jobs: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
        """Yield each job and its result as it finishes."""
        waiting = iter(jobs)
        for job in islice(waiting, self.size):
            self.submit(job)
        while self._busy:
            finished = self.next_result()
            for job in islice(waiting, 1):
                self.submit(job)
            yield finished

    def close(self) -> None:
        self._workers.close()

    def _start(self, supervised: "SupervisedWorker", job: Any, attempt: int) -> None:
        supervised.submit("run", job)
        self._busy[supervised] = job, attempt


class SupervisedWorker:
    """An object in a worker. If the worker is lost, the next call rebuilds it in a new one."""

    def __init__(self, new_worker: Callable[[], Worker], build_arguments: tuple[Any, ...]) -> None:
        self._new_worker, self._build_arguments = new_worker, build_arguments
        self._worker: Worker | None = None
        self._built = False
        self._spawn()

    def submit(self, *call: Any) -> None:
        self._call, self._submitted = call, time.monotonic()
        worker = self._worker or self._spawn()
        if self._built:
            worker.submit(*call)

    def due(self, timeout: float) -> bool:
        """Return whether to call `result` now: the worker has answered, or has timed out."""
        assert self._worker is not None
        if not self._built and self._worker.answered():
            with suppress(WorkerLost):  # `result` raises it again
                self._start()
        return self._worker.answered() or time.monotonic() > self._submitted + timeout

    def result(self, timeout: float) -> Any:
        """Wait for the call's result.

        Raise WorkerLost if the worker died or hung, in which case its object's state is lost too.
        """
        assert self._worker is not None
        try:
            if not self._built:
                self._start()
                timeout = max(timeout, START_UP)  # its first call may compile
            return self._worker.result(timeout)
        except BaseException as error:
            if isinstance(error, WorkerLost) or not (
                self._built and isinstance(error, MoonyardError)
            ):
                self.close()
            raise

    @property
    def ready(self) -> bool:
        return self._worker is not None and self._built

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None

    def _start(self) -> None:
        """Wait for the object to be built, and then submit the pending call."""
        assert self._worker is not None
        self._worker.result(START_UP)
        self._built = True
        self.submit(*self._call)

    def _spawn(self) -> Worker:
        self._worker, self._built = self._new_worker(), False
        self._worker.submit("build", *self._build_arguments)
        return self._worker
