"""Running jobs on workers, in local processes or on a Ray cluster."""

import os
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing, suppress
from itertools import islice
from typing import Any

from moonyard.errors import MoonyardError
from moonyard.runtime.workers.process import ProcessWorker
from moonyard.runtime.workers.worker import Worker, WorkerLost

ATTEMPTS = 3
"""The maximum number of attempts at a job whose worker crashes or hangs."""
START_UP = 300.0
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
        waiting = iter(jobs)
        with ExitStack() as stack:
            busy: dict[SupervisedWorker, tuple[Any, int]] = {}
            """Each worker's job and attempt number."""
            for job in islice(waiting, self.workers):
                supervised = stack.enter_context(closing(self.spawn(target, *arguments)))
                supervised.submit("run", job)
                busy[supervised] = job, 1
            while busy:
                while not (due := [supervised for supervised in busy if supervised.due(timeout)]):
                    time.sleep(POLL)
                supervised, (job, attempt) = due[0], busy.pop(due[0])
                try:
                    result = supervised.result(GRACE)
                except WorkerLost as error:
                    if attempt < ATTEMPTS:
                        supervised.submit("run", job)
                        busy[supervised] = job, attempt + 1
                        continue
                    if give_up is None:
                        raise
                    result = give_up(job, error)
                for job in islice(waiting, 1):
                    supervised.submit("run", job)
                    busy[supervised] = job, 1
                yield result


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
