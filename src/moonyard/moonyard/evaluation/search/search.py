"""The loop of a search, which keeps the workers busy and logs each episode."""

from collections.abc import Iterator
from dataclasses import replace

from moonyard.errors import MoonyardError
from moonyard.evaluation.job import MAX_CONSECUTIVE_ERRORS
from moonyard.evaluation.search.folder import SearchFolder
from moonyard.evaluation.search.proposals import Point, Proposer
from moonyard.evaluation.worker import ERROR
from moonyard.runtime.workers.executor import WorkerPool

MAX_EPISODES = 20_000
SILENT = "stack_silent"


def search(
    proposer: Proposer, pool: WorkerPool, folder: SearchFolder, episodes: int, solver: str
) -> Iterator[Point]:
    """Play episodes until the folder holds `episodes` of them, and yield each new one."""
    for point in folder.points:
        proposer.tell(point, is_resumed=True)
    first = max((point.episode for point in folder.points), default=-1) + 1
    numbers, errors = list(range(first, first + episodes - len(folder.points)))[::-1], 0
    running: dict[int, list[Point]] = {}
    while numbers or running:
        while numbers and pool.has_room:
            candidates, trial = proposer.ask(numbers.pop())
            pool.submit(trial := replace(trial, solver=solver))
            running[id(trial)] = candidates
        trial, result = pool.next_result()
        point = replace(running.pop(id(trial))[result.candidate], result=result)
        errors = errors + 1 if result.outcome == ERROR else 0
        if errors >= MAX_CONSECUTIVE_ERRORS:
            raise MoonyardError(f"{errors} episodes in a row were lost. The last: {result.reason}")
        if result.outcome == SILENT and not proposer.points:
            raise MoonyardError(f"the stack failed to start: {result.reason}")
        folder.add_point(point)
        proposer.tell(point)
        yield point
