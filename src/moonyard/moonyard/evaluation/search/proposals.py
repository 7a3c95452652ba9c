"""The choice of each episode of a search, from how near the earlier ones came to failing.

An episode either explores or refines. To explore, an optimizer chooses the parameters, and what kind
of ground to look for among several new worlds. To refine, a near miss is played again with its start
and goal moved a little, and some conditions drawn anew.
"""

import cmath
import statistics
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from moonyard.evaluation.search.features import value_at
from moonyard.evaluation.search.trials import DrawnScenario, Trial, TrialResult
from moonyard.evaluation.site import travels
from moonyard.robots import Robot
from moonyard.runtime.extras import require
from moonyard.seed import Seed
from moonyard.world import Scenario

STRETCH = 2.5
"""The optimizer's range is this much wider than a parameter's, and the excess maps to its ends."""
WORLDS, PLACEMENTS = 12, 4
"""The number of candidates for an episode that explores, and for one that refines."""
SITE = ("slope", "rock_cover", "obstacles")
WORLD_KEYS = ("terrain", "difficulty", "props", "task", "start", "goal")
"""The sections that stay as they are when an episode is refined."""
RANDOM_START = 8
"""The number of episodes before the optimizer's model is used, and before any is refined."""
NEAR = 0.5
"""An episode is refined while its margin is under this many standard deviations of that margin."""
MODELLED, REDRAWN = 0.5, 0.2
"""The share of the exploring episodes that follow the optimizer's model, and the chance that a value
of it or of a refined episode is drawn anew. Without these, the search stays in one corner."""
SHIFT, TURN = 0.08, 5.0
"""The deviations of a refined start's shift in m, and of its turn in degrees."""
LEAST_WEIGHT = 0.3
"""Harder ground is always preferred by at least this much."""
MAX_MODELLED = 500
"""The optimizer is told of this many of the latest episodes, which keeps its cost bounded."""
SEEDS = 10**9
"""Searched seeds are below this, so they are short and are never those of a suite."""


@dataclass
class Point:
    """An episode of a search."""

    episode: int
    """Its number in the search."""
    coordinates: dict[str, float]
    """The optimizer's value from 0 to 1 for each parameter's key, and for each of SITE."""
    parent: int | None = None
    """The episode that it refines."""
    seed: int = 0
    fixed: dict[str, dict[str, float]] = field(default_factory=dict)
    """The start and the goal that were set."""
    result: TrialResult = field(default_factory=lambda: TrialResult(""))

    @property
    def is_failure(self) -> bool:
        return self.result.has_failed and bool(self.result.is_solvable)


def share(coordinate: float) -> float:
    """Return the quantile for a coordinate. A range's exact bounds are never drawn."""
    return min(max(0.5 + STRETCH * (coordinate - 0.5), 0.001), 0.999)


class Proposer:
    def __init__(self, scenario: Scenario, robot: Robot, seed: int) -> None:
        self._optuna = require("optuna", "search", "a search")
        self._optuna.logging.set_verbosity(self._optuna.logging.ERROR)
        self._document, self._seed = scenario.document, Seed(seed).child("search")
        self._ranges, self._is_mobile = self._document.distributions(), robot.is_mobile
        has_ground = scenario.resolve(0)[0].terrain.surface and travels(robot)
        self._site = {f"site.{name}": name for name in SITE if has_ground}
        unit = self._optuna.distributions.FloatDistribution(0, 1)
        self._space = dict.fromkeys((*self._ranges, *self._site), unit)
        self.points: list[Point] = []
        """The episodes that have been played."""
        self._tries = Counter[int | None]()

    def tell(self, point: Point, is_resumed: bool = False) -> None:
        self.points.append(point)
        self._tries[point.parent] += is_resumed

    def episode(self, point: Point) -> DrawnScenario:
        values = {k: value_at(one, share(point.coordinates[k])) for k, one in self._ranges.items()}
        return DrawnScenario(point.seed, self._document.filled(values) | point.fixed)

    def ask(self, number: int) -> tuple[list[Point], Trial]:
        """Return the candidates for an episode, and the trial that plays one of them."""
        rng = self._seed.child(number).rng()
        if number % 3 == 2 and (parent := self._nearest_miss()):
            self._tries[parent.episode] += 1
            points = self._refined(parent, number, rng)
            return points, Trial(list(map(self.episode, points)))
        coordinates = self._suggested(rng)
        seeds = rng.integers(SEEDS, size=WORLDS if self._site else 1).tolist()
        points = [Point(number, coordinates, seed=seed) for seed in seeds]
        weights = {
            name: max(share(coordinates[key]), LEAST_WEIGHT) for key, name in self._site.items()
        }
        return points, Trial(list(map(self.episode, points)), weights)

    def _scales(self) -> dict[str, tuple[float, float]]:
        """Return each margin's mean and a scale, which shrinks with the failures that it led to.

        So the search moves on to other kinds of failure once it has found one.
        """
        passed = [
            one.result.margins
            for one in self.points
            if one.parent is None and one.result.outcome == "success"
        ]
        found = Counter(
            min(margins, key=margins.__getitem__)
            for margins in (one.result.margins for one in self.points if one.is_failure)
            if margins
        )
        scales = {}
        for name in dict.fromkeys(name for margins in passed for name in margins):
            values = [margins[name] for margins in passed if name in margins]
            spread = statistics.pstdev(values) + 0.02
            scales[name] = statistics.fmean(values), spread / (1 + found[name]) ** 0.5
        return scales

    def _suggested(self, rng: np.random.Generator) -> dict[str, float]:
        """Ask the optimizer to lower one margin. Those that come near to 0 are chosen most often."""
        optuna, scales = self._optuna, self._scales()
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=RANDOM_START, multivariate=True, seed=int(rng.integers(2**32))
        )
        study = optuna.create_study(sampler=sampler)
        if scales and rng.random() < MODELLED:
            odds = np.array([scale / max(mean, scale) for mean, scale in scales.values()]) ** 2
            name = list(scales)[rng.choice(len(odds), p=odds / odds.sum())]
            explored = [one for one in self.points if one.parent is None][-MAX_MODELLED:]
            study.add_trials(
                optuna.trial.create_trial(
                    params=one.coordinates, distributions=self._space, value=_objective(one, name)
                )
                for one in explored
            )
        chosen = study.ask(self._space).params.items()
        return {key: float(rng.random()) if rng.random() < REDRAWN else one for key, one in chosen}

    def _nearest_miss(self) -> Point | None:
        scales = self._scales()

        def distance(point: Point) -> float:
            margins = point.result.margins
            gaps = (max(margins[k], 0) / scale for k, (_, scale) in scales.items() if k in margins)
            return min(gaps, default=NEAR) + NEAR / 4 * self._tries[point.episode]

        by_number = {one.episode: one for one in self.points}
        used = {one.seed for one in self.points if one.result.has_failed}
        passed = [
            one
            for one in self.points
            if one.result.outcome == "success"
            and one.seed not in used
            and _is_better(one, by_number.get(-1 if one.parent is None else one.parent), scales)
        ]
        best = min(passed, key=distance, default=None)
        is_ready = len(self.points) >= RANDOM_START // 2
        return best if best and is_ready and distance(best) < NEAR else None

    def _refined(self, parent: Point, number: int, rng: np.random.Generator) -> list[Point]:
        coordinates = {
            key: float(rng.random())
            if key.partition(".")[0] not in (*WORLD_KEYS, "site") and rng.random() < REDRAWN
            else value
            for key, value in parent.coordinates.items()
        }
        places = parent.result.start_and_goal
        is_drawn = not (self._document.tree.get("start") or self._document.tree.get("goal"))
        moved = PLACEMENTS * (self._is_mobile and is_drawn and len(places) == 2)
        placements = [*(_moved(places, rng) for _ in range(moved)), parent.fixed]
        return [Point(number, coordinates, parent.episode, parent.seed, one) for one in placements]


def _objective(point: Point, name: str) -> float:
    """Return the value that the optimizer lowers, which is a point's margin of that name.

    It is 0 for the least margin of a failure, and 1 after an error or in an unsolvable world.
    """
    margins = point.result.margins
    if point.result.outcome != "success" and not point.is_failure:
        return 1.0
    is_cause = point.is_failure and margins.get(name, 0) == min(margins.values(), default=0)
    return 0.0 if is_cause else margins.get(name, 1.0)


def _is_better(point: Point, parent: Point | None, scales: dict[str, tuple[float, float]]) -> bool:
    """Return whether a refined episode came clearly nearer to failing than its parent."""

    def least(one: Point) -> float:
        margins = one.result.margins
        return min((margins[k] / scales[k][1] for k in margins if k in scales), default=0.0)

    return parent is None or least(point) < 0.8 * least(parent)


def _moved(places: dict[str, dict[str, float]], rng: np.random.Generator) -> dict[str, Any]:
    """Shift a start and a goal across the line between them, which keeps their distance in range."""
    start, goal = (complex(places[key]["x"], places[key]["y"]) for key in ("start", "goal"))
    across, shifts = 1j * cmath.exp(1j * cmath.phase(goal - start)), rng.normal(0, SHIFT, 2)
    start, goal = start + across * shifts[0], goal + across * shifts[1]
    heading = round(places["start"]["heading"] + rng.normal(0, TURN), 1)
    return {
        "start": {"x": round(start.real, 3), "y": round(start.imag, 3), "heading": heading},
        "goal": {"x": round(goal.real, 3), "y": round(goal.imag, 3)},
    }
