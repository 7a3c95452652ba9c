"""Running seeds on workers and logging each result, so that an interrupted job can be resumed.

`evaluate`, `record`, `perceive` and `distill` all work this way. Each supplies a SeedWorker.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import chain
from typing import Any, NamedTuple, Protocol

from moonyard.errors import DrawError, EngineError, MoonyardError
from moonyard.runtime.workers.executor import Executor
from moonyard.seed import HELD_OUT, SEED_LIMIT, Seed

ENGINE_ATTEMPTS = 2
"""The maximum number of attempts at a seed whose simulator dies or hangs."""
MAX_CONSECUTIVE_ERRORS = 10
"""A job stops once this many seeds in a row have been lost to errors."""
MAX_CONSECUTIVE_DROPS = 100
"""A job stops once its filter has dropped this many seeds in a row."""

Line = dict[str, Any]


class SeedResult(NamedTuple):
    seed: int
    notes: Line = {}  # noqa: RUF012
    """The values for its line in the log."""
    files: dict[str, bytes] | None = None
    """Contents by path in the job's folder. An empty dict means that a filter dropped the seed."""
    error: str = ""
    """Why the seed was lost, if it was."""

    @classmethod
    def lost(cls, seed: int, error: Exception) -> "SeedResult":
        return cls(seed, error=str(error))


Source = Callable[[Iterable[int]], Generator[SeedResult, None, None]]
"""A function that takes seeds and yields the result of each one, in any order."""


class SeedWorker(ABC):
    """An object in a worker process that produces the result of one seed at a time."""

    timeout = 1800.0
    """The timeout for one seed, in seconds, after which the process counts as hung."""

    @abstractmethod
    def produce(self, seed: int) -> SeedResult:
        """Compute and return the result of one seed."""

    @staticmethod
    def give_up(seed: int, error: Exception) -> SeedResult:
        """Handle a seed whose simulator or worker failed every time. By default it is lost."""
        return SeedResult.lost(seed, error)

    def run(self, seed: int) -> SeedResult:
        """Call `produce`, retrying after engine errors. A seed's own error becomes its result."""
        for _ in range(ENGINE_ATTEMPTS):
            try:
                return self.produce(seed)
            except DrawError as error:
                return SeedResult.lost(seed, error)
            except EngineError as error:
                failure = error
        return self.give_up(seed, failure)

    @classmethod
    def source(cls, executor: Executor, *arguments: Any) -> Source:
        """Return a source that runs seeds on workers, each with an instance from `arguments`."""
        target = f"{cls.__module__}:{cls.__name__}"
        return lambda seeds: executor.map(target, arguments, seeds, cls.timeout, cls.give_up)


class Log(Protocol):
    """The interface of `storage.result_log.ResultLog`, which imports this module."""

    @property
    def lines(self) -> Mapping[int, Line]: ...

    def stage(self, result: SeedResult) -> Line: ...

    def commit(self, line: Line) -> None: ...

    def note_lost(self, result: SeedResult) -> None: ...


def seeds_from(first: int) -> Iterator[int]:
    """Count up from `first`, skipping the suites' seeds unless `first` is one of them."""
    if Seed(first).root >= HELD_OUT.start:
        return iter(range(first, SEED_LIMIT))
    return chain(range(first, HELD_OUT.start), range(HELD_OUT.stop, SEED_LIMIT))


def is_kept(line: Line) -> bool:
    """Return whether a line's seed passed the job's filter, if there is one."""
    return line.get("files") != {}


class SeedJob:
    """Runs the seeds that a log lacks, and commits their results to it.

    Args:
        log: Holds the results of earlier runs, and gets the new ones.
        seeds: The seeds to run. Without `count`, each is tried once.
        count: Take from `seeds` until the log keeps this many. Results are then committed in the
            order of their seeds, so what is kept does not depend on the number of workers.
        filtered: Whether some results will be dropped, so that the workers must run ahead.
        max_errors: The number of seeds that may be lost in a row.
    """

    def __init__(
        self,
        log: Log,
        seeds: Iterable[int],
        count: int | None = None,
        filtered: bool = False,
        max_errors: int = MAX_CONSECUTIVE_ERRORS,
    ) -> None:
        self._log, self._filtered, self._max_errors = log, filtered, max_errors
        self._replaces_lost = count is not None
        if count is None:
            seeds = list(seeds)
            count, done = len(seeds), sum(seed in log.lines for seed in seeds)
        else:
            done = sum(map(is_kept, log.lines.values()))
        self._seeds = (seed for seed in seeds if seed not in log.lines)
        self._queue: deque[int] = deque()
        self._dropped = self._lost = 0
        self._last_logged = max(log.lines, default=-1) if self._replaces_lost else -1
        self.count, self.missing = count, max(0, count - done)
        self.errors: dict[int, str] = {}
        """The seeds that were lost in this run, and why."""

    def run(self, source: Source) -> Generator[int, None, None]:
        """Yield each seed that counts towards the total, once it has been committed."""
        arrived: dict[int, Line | SeedResult] = {}
        while self.missing:
            with closing(source(self._issue())) as results:
                for result in results:
                    arrived[result.seed] = result if result.error else self._log.stage(result)
                    while self.missing and (seed := self._next_to_commit(arrived)) is not None:
                        self._queue.remove(seed)
                        if self._commit(arrived.pop(seed)):
                            self.missing -= 1
                            yield seed
                    if not self.missing:
                        return

    def finish(self, source: Source, watch: "Watch | None" = None) -> None:
        """Run to the end. `watch` gets the job and its finished seeds, and must exhaust them."""
        with closing(self.run(source)) as finished:
            if watch:
                watch(self, finished)
            else:
                deque(finished, 0)

    def _issue(self) -> Iterator[int]:
        """Yield the next seeds to run, and queue them for committing."""
        while self._filtered or len(self._queue) < self.missing:
            if (seed := next(self._seeds, None)) is None:
                raise MoonyardError("seed: there are too few seeds left below 2^63. Lower it.")
            self._queue.append(seed)
            yield seed

    def _next_to_commit(self, arrived: Mapping[int, object]) -> int | None:
        if not self._replaces_lost:
            return next(iter(arrived), None)
        return self._queue[0] if self._queue and self._queue[0] in arrived else None

    def _commit(self, outcome: Line | SeedResult) -> bool:
        """Log a staged line or a lost seed, and return whether it counts towards the total."""
        if isinstance(outcome, SeedResult):
            self.errors[outcome.seed] = outcome.error
            self._log.note_lost(outcome)
            # A resumed job retries all the seeds that earlier runs lost, one after another, so
            # those do not count towards the limit.
            self._lost += outcome.seed > self._last_logged
            if self._lost >= self._max_errors:
                raise MoonyardError(
                    f"{self._lost} seeds in a row were lost. The last: {outcome.error}"
                )
            return not self._replaces_lost
        self._log.commit(outcome)
        self._lost, self._dropped = 0, 0 if is_kept(outcome) else self._dropped + 1
        if self._dropped >= MAX_CONSECUTIVE_DROPS:
            raise MoonyardError(
                f"--successes: {MAX_CONSECUTIVE_DROPS} episodes in a row failed. Choose a better "
                "agent, or repeat the command to resume."
            )
        return is_kept(outcome)


Watch = Callable[[SeedJob, Iterator[int]], None]
"""A callback that shows the progress of a job, as the command line does."""
