"""Many environments over some workers: what Gymnasium's and Stable-Baselines3's vector forms share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from moonyard.envs.actions import to_command
from moonyard.envs.blueprint import Blueprint
from moonyard.envs.crew import Order, Result, Setback, Start
from moonyard.envs.schedule import REDRAWS, Schedule
from moonyard.envs.yard import pins
from moonyard.errors import DrawError, MoonyardError
from moonyard.workers.executor import ATTEMPTS, Executor, Seat
from moonyard.workers.worker import WorkerLost

MAX_ENVS = 4096
FAULT = "worker_failed"


class Fleet:
    """Every episode's seed is chosen here, so that no result depends on which worker ran it."""

    def __init__(
        self,
        count: int,
        task: str,
        workers: int | None = None,
        ray: str | None = None,
        timeout: float = 120.0,
        **arguments: Any,
    ) -> None:
        if not (isinstance(count, int) and 1 <= count <= MAX_ENVS):
            raise MoonyardError(
                f"num_envs: should be a whole number from 1 to {MAX_ENVS}, not {count!r}."
            )
        if arguments.get("namespace") and count > 1:
            raise MoonyardError("namespace: each environment needs its own instance. Leave it out.")
        blueprint, self.yard = Blueprint.draft(ray is not None, task=task, **arguments)
        executor = Executor(ray, workers)
        self._shares = [
            share.tolist() for share in np.array_split(range(count), min(executor.workers, count))
        ]
        self._seats: list[Seat] = [
            executor.seat("moonyard.envs.crew:Crew", blueprint, len(share))
            for share in self._shares
        ]
        self._timeout, self._unsettled = timeout, False
        self.schedules = [Schedule(self.yard.curriculum) for _ in range(count)]
        self._pins: list[dict[str, Any]] = [{}] * count
        self.latest: dict[int, Result] = {}

    def seed(self, index: int, seed: int | None, options: dict[str, Any] | None = None) -> None:
        """Set the sequence of one environment's episodes, and the options for all of them."""
        self._pins[index] = pins(options)
        if seed is not None:
            self.schedules[index].restart(seed)

    def check(self, actions: Any) -> list[list[float]]:
        """Refuse a bad batch before any environment has moved. Lists travel faster than arrays."""
        if len(self.latest) < len(self.schedules):
            raise MoonyardError("no episode is running. Call reset first.")
        batch = np.asarray(actions, np.float32)
        if batch.shape != (shape := (len(self.schedules), len(self.yard.robot.controls))):
            raise MoonyardError(f"actions: should have the shape {shape}, not {batch.shape}.")
        for action in batch[~np.isfinite(batch).all(axis=1)]:
            to_command(self.yard.robot, action)
        return batch.tolist()

    def advance(self, starting: Sequence[int], actions: Mapping[int, list[float]]) -> None:
        """Begin the next episode in some environments, step others, and update `latest`.

        A step that is lost truncates its episode. A start that is lost is tried again, and one
        whose world cannot be made gives way to the next.
        """
        orders: dict[int, Order] = dict(actions)
        for index in starting:
            info = self.latest[index].info if index in self.latest else {}
            if info.get("outcome", FAULT) != FAULT:
                self.schedules[index].report(info["is_success"])
            orders[index] = self._next_start(index)
        redraws: Counter[int] = Counter()
        losses: Counter[int] = Counter()
        while True:
            again: dict[int, Order] = {}
            for index, result in self._run(orders).items():
                if isinstance(result, Result):
                    self.latest[index] = result
                elif not isinstance(orders[index], Start):
                    self.latest[index] = _truncated(self.latest[index], result)
                elif isinstance(result, DrawError) and redraws[index] < REDRAWS:
                    redraws[index] += 1
                    again[index] = self._next_start(index)
                elif not isinstance(result, DrawError) and losses[index] < ATTEMPTS - 1:
                    losses[index] += 1
                    again[index] = orders[index]
                else:
                    raise result
            if not (orders := again):
                return

    def render(self) -> list[Any]:
        self._unsettle()
        for seat in self._seats:
            seat.submit("render")
        frames = [frame for seat in self._seats for frame in seat.result(self._timeout)]
        self._unsettled = False
        return frames

    def close(self) -> None:
        """Environments are closed first, so that their own processes have ended by the return."""
        ready = [] if self._unsettled else [seat for seat in self._seats if seat.ready]
        try:
            for seat in ready:
                seat.submit("close")
            for seat in ready:
                with suppress(MoonyardError):
                    seat.result(10.0)
        finally:
            for seat in self._seats:
                seat.close()
            self._unsettled = False

    def _next_start(self, index: int) -> Start:
        lesson = self.schedules[index].advance()
        return Start(lesson.seed, {"parameters": lesson.parameters | self._pins[index]})

    def _unsettle(self) -> None:
        """Begin an exchange. If the last was cut short, its answers may still be on their way."""
        if self._unsettled:
            self.close()
        self._unsettled = True

    def _run(self, orders: Mapping[int, Order]) -> dict[int, Result | Setback]:
        busy = [
            pair
            for pair in zip(self._seats, self._shares, strict=True)
            if not orders.keys().isdisjoint(pair[1])
        ]
        self._unsettle()
        for seat, share in busy:
            seat.submit("run", [orders.get(index) for index in share])
        results: dict[int, Result | Setback] = {}
        for seat, share in busy:
            try:
                answers = seat.result(self._timeout)
            except WorkerLost as error:
                answers = [error] * len(share)
            results |= {
                index: answer
                for index, answer in zip(share, answers, strict=True)
                if index in orders
            }
        self._unsettled = False
        return results


def _truncated(last: Result, error: Setback) -> Result:
    info = {
        "position": last.info["position"],
        "outcome": FAULT,
        "is_success": False,
        "error": str(error),
    }
    return Result(last.observation, 0.0, False, True, info)


def stacked(observations: Sequence[Any]) -> Any:
    if isinstance(observations[0], dict):
        return {key: stacked([one[key] for one in observations]) for key in observations[0]}
    return tuple(observations) if isinstance(observations[0], str) else np.array(observations)
