"""Where workers run: in local processes, or on a Ray cluster."""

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
"""A job that costs this many workers their lives is given up."""
START_UP = 300.0
MAX_WORKERS = 1024
POLL = 0.005
GRACE = 30.0
"""Seconds for an answer that is due to arrive whole."""


class Executor:
    def __init__(self, ray: str | None = None, workers: int | None = None) -> None:
        """Left out, there is a worker for each core, of this machine or of the cluster at `ray`."""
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

    def supervised(self, target: str, *arguments: Any) -> "SupervisedWorker":
        """A place for an object of the class "module:Class", made from `arguments`."""
        return SupervisedWorker(self._new_worker, (target, *arguments))

    def map(
        self,
        target: str,
        arguments: tuple[Any, ...],
        jobs: Iterable[Any],
        timeout: float,
        give_up: Callable[[Any, WorkerLost], Any] | None = None,
    ) -> Generator[Any, None, None]:
        """The result of each job from the `run` method of such an object, as they finish.

        A lost job is redone. If it is lost every time, `give_up` makes its result, or it raises.
        """
        waiting = iter(jobs)
        with ExitStack() as seats:
            busy: dict[SupervisedWorker, tuple[Any, int]] = {}
            """Each seat's job, and which attempt at it this is."""
            for job in islice(waiting, self.workers):
                supervised = seats.enter_context(closing(self.supervised(target, *arguments)))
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
    """Held by a worker. When that is lost, the next call goes to a new one."""

    def __init__(self, new_worker: Callable[[], Worker], recipe: tuple[Any, ...]) -> None:
        self._new_worker, self._recipe = new_worker, recipe
        self._worker: Worker | None = None
        self._built = False
        self._spawn()

    def submit(self, *call: Any) -> None:
        self._call, self._submitted = call, time.monotonic()
        worker = self._worker or self._spawn()
        if self._built:
            worker.submit(*call)

    def due(self, timeout: float) -> bool:
        """Whether it is time to ask for the result: the worker has answered, or may have hung."""
        assert self._worker is not None
        if not self._built and self._worker.answered():
            with suppress(WorkerLost):  # `result` raises it again
                self._start()
        return self._worker.answered() or time.monotonic() > self._submitted + timeout

    def result(self, timeout: float) -> Any:
        """Raises WorkerLost if the worker died or hung, and with it all that its object held."""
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
        """Wait for the object to be built, and make the call that waited for it."""
        assert self._worker is not None
        self._worker.result(START_UP)
        self._built = True
        self.submit(*self._call)

    def _spawn(self) -> Worker:
        self._worker, self._built = self._new_worker(), False
        self._worker.submit("build", *self._recipe)
        return self._worker
