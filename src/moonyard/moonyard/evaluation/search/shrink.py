"""Simplifying a failed episode for as long as it fails in the same way."""

import cmath
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from moonyard.evaluation.search import BUDGET, features
from moonyard.evaluation.search.features import ABSENT, changed, get
from moonyard.evaluation.search.folder import SearchFolder
from moonyard.evaluation.search.trials import DrawnScenario, Tree, Trial, TrialResult
from moonyard.evaluation.worker import ERROR
from moonyard.robots import Robot
from moonyard.runtime.workers.executor import WorkerPool
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.tasks.ground.places import START_CLEARANCE

RERUNS = 5
RESERVED = RERUNS + 2
"""The episodes that are kept for the reruns, the other engine and the pictures."""
APPROACHES = (3, 6, 12)
"""The distances from the failure at which a start or a goal is tried, in units of the robot's radius."""
REACHES = (3, 8, 24)
"""The distances from the track within which rocks and craters are listed, in the same unit."""
NO_SHIFT = 0j
SHIFTS = (NO_SHIFT, 0.1j, -0.1j, 0.2 + 0.25j, 0.2 - 0.25j, -0.3)
"""Moves of the start, as ahead + i * left in the same unit."""

Item = TypeVar("Item")


class Shrinker:
    """Tries simpler scenarios one after another, and keeps each that fails and can be solved.

    The order is fixed and every result is logged, so a resumed run gets to the same case. Several
    workers only try the next candidates early.
    """

    def __init__(
        self,
        pool: WorkerPool,
        folder: SearchFolder,
        robot: Robot,
        plain: Mapping[str, Any],
        report: Callable[[int], None],
        budget: int = BUDGET,
    ) -> None:
        """`plain` holds the value to which each parameter returns, and `report` gets `episodes`."""
        self._pool, self._folder, self._robot = pool, folder, robot
        self._plain, self._report, self._budget = plain, report, budget
        self._counted: set[int] = set()
        self.episodes = 0
        self.is_cut_short = False
        """Whether the budget ran out before every simplification was tried."""

    def begin(self, episode: DrawnScenario, solvers: Sequence[str], outcome: str = "") -> bool:
        """Play the original until it fails, and choose the first solver that solves it.

        Returns:
            Whether it has failed, with the `outcome` if one is given. `result` says how it ended.
        """
        self.episode = episode
        for attempt in range(RERUNS):
            for self.solver in solvers:
                trial = Trial([episode], solver=self.solver, only=outcome)
                (self.result,) = self._results([trial], attempt)
                self._count(self.result)
                if self.result.is_solvable is not False:
                    break
            if self.result.is_solvable or self.result.outcome == ERROR:
                break
        return bool(self.result.is_solvable)

    def shrink(self) -> None:
        """Replace `episode` and `result` with the simplest that are found."""
        seed, tree = self.episode
        flawless = (k for k, one in self._plain.items() if get(tree, k) == one)
        # Leaving out default values shortens the scenario, and does not change the episode.
        self.episode = DrawnScenario(seed, self._with_plain(tree, flawless))
        steps: Any = (
            (features.things, features.without_things),
            (features.landforms, features.without_landforms),
            (partial(features.unusual, plain=self._plain), self._with_plain),
        )
        # A failure that only just happens is lost by any change, so what is left after the first
        # pass may not matter. The second one also tries each change from slightly other starts.
        for shifts in (NO_SHIFT,), SHIFTS:
            earlier: list[Tree] = []
            while self.episode.tree not in earlier and not self.is_cut_short:
                earlier.append(self.episode.tree)
                self._fix_start_and_goal()
                self._move_start()
                self._move_goal()
                self._list_things()
                for find, without in steps:
                    self._remove(find, without, shifts)
            heading = get(self.episode.tree, "start.heading")
            if not self._robot.is_mobile or heading in (ABSENT, None):
                break
        self._round()

    def _fix_start_and_goal(self) -> None:
        """Set the start, the goal and the task's layout, which a change would draw anew."""
        places, tree = self.result.start_and_goal | self.result.layout, self.episode.tree
        self._adopt(changed(tree, _rounded(places, decimals)) for decimals in (2, 12))

    def _move_start(self) -> None:
        if not (self._robot.is_mobile and "start" in self.episode.tree):
            return
        track = np.array(self.result.track)
        gaps, starts = np.hypot(*(track[:, :2] - track[-1, :2]).T), []
        for approach in self._robot.radius * np.array(APPROACHES):
            if gaps[0] > 1.5 * approach:
                x, y, heading = track[np.flatnonzero(gaps >= approach)[-1]].tolist()
                starts.append({"x": round(x, 2), "y": round(y, 2), "heading": round(heading, 1)})
        self._adopt(self.episode.tree | {"start": start} for start in starts)

    def _move_goal(self) -> None:
        if not (self._robot.is_mobile and (goal := self.episode.tree.get("goal"))):
            return
        end = complex(*self.result.track[-1][:2])
        line, approaches = complex(goal["x"], goal["y"]) - end, np.array(APPROACHES[1:])
        distances = [one for one in self._robot.radius * approaches if abs(line) > 1.5 * one]
        places = (complex(end + line / abs(line) * one) for one in distances)
        goals = ({"x": round(one.real, 2), "y": round(one.imag, 2)} for one in places)
        self._adopt(self.episode.tree | {"goal": one} for one in goals if self._is_clear(**one))

    def _is_clear(self, x: float, y: float) -> bool:
        """Return whether a goal could be drawn there. One beside a hazard is a failure of its own."""
        world, size = features.world_of(self.episode), 4 * (self._robot.radius + START_CLEARANCE)
        hazards = HazardMap.survey(world, self._robot, (x, y), size)
        return bool(hazards.clearance[hazards.index((x, y))] > START_CLEARANCE)

    def _list_things(self) -> None:
        """Replace each generated field by a list of its members near the track."""
        for kind in features.KINDS:
            if features.is_generated(self.episode.tree, kind):
                points, reaches = np.array(self.result.track)[:, :2], np.array(REACHES)
                near = partial(features.listed, self.episode, kind, points)
                self._adopt(filter(None, map(near, max(self._robot.radius, 0.3) * reaches)))

    def _remove(
        self,
        find: Callable[[Tree], Sequence[Item]],
        without: Callable[[Tree, Sequence[Item]], Tree],
        shifts: Sequence[complex],
    ) -> None:
        """Remove all that `find` lists at once, or else ever smaller runs of it (delta debugging)."""
        size = len(find(self.episode.tree))
        while size and not self.is_cut_short:
            first = 0
            while first < len(items := find(tree := self.episode.tree)):
                firsts = range(first, len(items), size)
                simpler = (without(tree, items[k : k + size]) for k in firsts)
                index = self._adopt(self._shifted(one, k) for one in simpler for k in shifts)
                if index is None:
                    break
                first = firsts[index // len(shifts)]
            size = min(math.ceil(size / 2), math.ceil(len(items) / 2)) if size > 1 else 0

    def _shifted(self, tree: Tree, shift: complex) -> Tree:
        if shift == NO_SHIFT:
            return tree
        x, y, heading = (tree["start"][key] for key in ("x", "y", "heading"))
        place = complex(x, y) + self._robot.radius * shift * cmath.exp(1j * math.radians(heading))
        start = {"x": round(place.real, 2), "y": round(place.imag, 2), "heading": heading}
        return tree | {"start": start}

    def _with_plain(self, tree: Tree, keys: Iterable[str]) -> Tree:
        """Return a tree with plain values at some keys. Those of a flaw are left out instead."""
        is_flaw = {key: key.partition(".")[0] in features.FLAWS for key in keys}
        tree = changed(tree, {k: ABSENT if flaw else self._plain[k] for k, flaw in is_flaw.items()})
        return {k: value for k, value in tree.items() if k not in features.FLAWS or value}

    def _round(self) -> None:
        """Shorten the numbers that are left, and drop the details of rocks and craters."""
        tree = self.episode.tree
        values = {key: get(tree, key) for key in features.unusual(tree, self._plain)}
        self._adopt(
            changed(tree, {key: features.rounded(one, digits) for key, one in values.items()})
            for digits in (3, 5)
        )
        if (added := get(tree := self.episode.tree, "terrain.add")) not in (ABSENT, None):
            details = ("lobes", "shape", "buried"), ()
            self._adopt(changed(tree, {"terrain.add": _rounded(added, 2, k)}) for k in details)

    def _adopt(self, trees: Iterable[Tree]) -> int | None:
        """Take the first of some scenarios that fails in the same way, and return its index."""
        seed, own = self.episode
        waiting = ((index, tree) for index, tree in enumerate(trees) if tree != own)
        while batch := list(islice(waiting, self._pool.size)):
            trials = [
                Trial([DrawnScenario(seed, tree)], solver=self.solver, only=self.result.outcome)
                for _, tree in batch
            ]
            if self.is_cut_short:
                return None
            for (index, tree), result in zip(batch, self._results(trials), strict=True):
                if self.episodes + 2 > self._budget - RESERVED:
                    self.is_cut_short = True
                    return None
                self._count(result)
                if result.is_solvable:
                    self.episode, self.result = DrawnScenario(seed, tree), result
                    return index
        return None

    def _results(self, trials: Sequence[Trial], attempt: int = 0) -> Iterator[TrialResult]:
        folder, lost = self._folder, {}
        missing = [trial for trial in trials if not folder.result_of((trial, attempt))]
        for trial, result in self._pool.run(missing):
            if result.outcome == ERROR:  # A resumed run tries it again.
                lost[id(trial)] = result
            else:
                folder.add_result((trial, attempt), result)
        return (folder.result_of((trial, attempt)) or lost[id(trial)] for trial in trials)

    def _count(self, result: TrialResult) -> None:
        """Count a result's episodes, unless the same trial has come up before."""
        if result.episodes and id(result) not in self._counted:
            self._counted.add(id(result))
            self.episodes += result.episodes
            self._report(self.episodes)


def _rounded(node: Any, decimals: int, omitted: Sequence[str] = ()) -> Any:
    if isinstance(node, dict):
        return {k: _rounded(one, decimals, omitted) for k, one in node.items() if k not in omitted}
    if isinstance(node, list):
        return [_rounded(one, decimals, omitted) for one in node]
    return round(node, decimals) if isinstance(node, float) else node
