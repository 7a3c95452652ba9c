"""The jobs behind `moonyard search` and `moonyard shrink`, from the first episode to the report."""

import json
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from moonyard import storage
from moonyard.errors import MoonyardError
from moonyard.evaluation.job import EvaluationJob
from moonyard.evaluation.reports.case_page import case_page
from moonyard.evaluation.search import BUDGET, cases, features
from moonyard.evaluation.search.cases import Case, Parameter
from moonyard.evaluation.search.folder import CASES, SearchFolder
from moonyard.evaluation.search.proposals import Point, Proposer
from moonyard.evaluation.search.runner import other_engine, solvers, trial_pool
from moonyard.evaluation.search.search import MAX_EPISODES, search
from moonyard.evaluation.search.shrink import RERUNS, Shrinker
from moonyard.evaluation.search.trials import (
    BAG,
    CLIP,
    EXPERT,
    MAP,
    NOTHING,
    PATH,
    DrawnScenario,
    Trial,
    TrialResult,
)
from moonyard.evaluation.worker import ERROR
from moonyard.runtime.extras import require
from moonyard.storage.folders import replace_file, replace_folder
from moonyard.world.scenario import episode_text

FORMAT, VERSION = "moonyard-failures", 1
SUMMARY = "failures.json"

Meter = Callable[[str, float], None]
"""A progress callback. It takes a description and the fraction of a stage that is done."""


def search_failures(
    job: EvaluationJob, out: Path, episodes: int, seed: int, meter: Meter, budget: int = BUDGET
) -> dict[str, Any]:
    """Search, shrink the first failure of each kind, and return the content of failures.json."""
    if episodes > MAX_EPISODES:
        raise MoonyardError(
            f"--episodes: the limit is {MAX_EPISODES:,}. Use several --seed values."
        )
    proposer, solver = Proposer(job.core.scenario, job.core.robot, seed), solvers(job)[0]
    with _case_maker(job, out, seed, meter, budget) as maker:
        points = proposer.points
        for _ in search(proposer, maker.pool, maker.folder, episodes, solver):
            found = sum(point.is_failure for point in points)
            meter(f"Searching: {len(points):,} episodes, {found} failed", len(points) / episodes)
        if any(point.result.solver == NOTHING for point in points):
            warnings.warn(
                f"no expert or path search can check the worlds of {job.env} for {job.agent}, so "
                "some failures may be unavoidable.",
                stacklevel=1,
            )
        summary = _write_search_report(maker, points)
        for outcome in summary["waiting"]:  # A stack's case can take an hour, so each is reported.
            maker.make(proposer.episode(_first_failure(points, outcome)), outcome)
            summary = _write_search_report(maker, points)
        return summary


def _first_failure(points: Sequence[Point], outcome: str) -> Point:
    return next(one for one in points if one.is_failure and one.result.outcome == outcome)


def _write_search_report(maker: "CaseMaker", points: Sequence[Point]) -> dict[str, Any]:
    """Report each kind of failure with its case, or as waiting if it has none yet."""
    failures, waiting = [], {}
    kinds = Counter(one.result.outcome for one in points if one.is_failure)
    for outcome, count in kinds.most_common():
        first = _first_failure(points, outcome)
        if (path := maker.folder.case_path(outcome, first.seed)).exists():
            found_in = {"count": count, "first_episode": points.index(first) + 1}
            failures.append(maker.entry(path) | found_in)
        else:
            waiting[outcome] = count
    unsolved = (one.result.outcome for one in points if one.result.is_solvable is False)
    counts = {
        "episodes": len(points),
        "errors": sum(point.result.outcome == ERROR for point in points),
        "unsolvable": dict(Counter(unsolved)),
        "waiting": waiting,
    }
    return maker.write_report(counts, failures)


def shrink_failures(
    job: EvaluationJob, out: Path, seeds: Sequence[int], meter: Meter, budget: int = BUDGET
) -> dict[str, Any]:
    """Shrink the episodes of some seeds. The summary lists all the cases in the folder."""
    episodes = [DrawnScenario.draw(job.core.scenario, seed) for seed in dict.fromkeys(seeds)]
    with _case_maker(job, out, None, meter, budget) as maker:
        try:
            while episodes:
                maker.make(episodes[0])
                del episodes[0]
        finally:
            left = {"unfinished": [episode.seed for episode in episodes]}
            found = cases.find_cases(maker.folder.path / CASES)
            summary = maker.write_report(left, list(map(maker.entry, found)))
        return summary


@contextmanager
def _case_maker(
    job: EvaluationJob, out: Path, seed: int | None, meter: Meter, budget: int
) -> Iterator["CaseMaker"]:
    if job.stack:
        require("rosbags", "datasets", "the bag of a failure")
    with ExitStack() as resources:
        folder = resources.enter_context(closing(SearchFolder(out, job, seed)))
        yield CaseMaker(job, folder, resources, meter, budget)


class CaseMaker:
    def __init__(
        self,
        job: EvaluationJob,
        folder: SearchFolder,
        resources: ExitStack,
        meter: Meter,
        budget: int,
    ) -> None:
        self._job, self.folder, self._meter, self._budget = job, folder, meter, budget
        self._plain, self._other = features.usual_values(job.core.scenario), other_engine(job)
        self.pool = resources.enter_context(trial_pool(job))
        self._other_pool = resources.enter_context(trial_pool(job, self._other))

    def make(self, original: DrawnScenario, outcome: str = "") -> Path:
        """Shrink a failure, write its case unless that exists, and return the case's folder."""
        job, seed = self._job, original.seed

        def report(episodes: int) -> None:
            name = outcome or f"seed {seed}"
            self._meter(f"Shrinking {name}: {episodes} episodes", episodes / self._budget)

        shrinker = Shrinker(
            self.pool, self.folder, job.core.robot, self._plain, report, self._budget
        )
        has_failed = shrinker.begin(original, solvers(job), outcome)
        _checked(shrinker.result, seed)
        if not (has_failed or outcome):
            raise MoonyardError(
                f"seed {seed}: has no failure to shrink, since it succeeded {RERUNS} times. Give "
                "the same options as to the evaluation."
            )
        outcome = outcome or shrinker.result.outcome
        path = self.folder.case_path(outcome, seed)
        if not path.exists():
            if has_failed:
                shrinker.shrink()
            case, files = self._confirmed(shrinker, original, outcome)
            for name, episode in (cases.SCENARIO, shrinker.episode), (cases.ORIGINAL, original):
                tree = episode.tree | {"description": f"Seed {seed} ends with {outcome}"}
                command = job.replay_command(seed, "THIS_FILE")
                files[name] = episode_text(tree, f"To replay it: {command}").encode()
            replace_folder(path, files | {cases.MANIFEST: case.to_bytes()})
        return path

    def _confirmed(
        self, shrinker: Shrinker, original: DrawnScenario, outcome: str
    ) -> tuple[Case, dict[str, bytes]]:
        """Rerun a shrunk episode on both engines, and return its case and its pictures and bag."""
        job, episode, last = self._job, shrinker.episode, shrinker.result
        self._meter(f"Rerunning {outcome}", shrinker.episodes / self._budget)
        maps = self._played(Trial([original], only=outcome, files=[MAP])).files
        files, reruns = dict[str, bytes](), []
        for _ in range(RERUNS):
            wanted = () if files else (MAP, CLIP, BAG)
            reruns.append(self._played(Trial([episode], only=outcome, files=wanted)))
            files = files or reruns[-1].files
        elsewhere: dict[str, TrialResult] = {}
        if self._other:
            ((_, elsewhere[self._other]),) = self._other_pool.run([Trial([episode])])
        unusual = features.unusual(episode.tree, self._plain)
        case = Case(
            env=job.env,
            seed=episode.seed,
            outcome=outcome,
            reason=last.reason,
            seconds=last.seconds,
            agent=job.agent,
            robot=str(job.robot),
            engine=str(job.engine),
            label="reproducible" if all(one.outcome == outcome for one in reruns) else "flaky",
            reruns=[one.outcome for one in reruns],
            other_engine={name: one.outcome for name, one in elsewhere.items()},
            solved_by=last.solver if last.solver in (EXPERT, PATH) else None,
            objects=list(features.describe_things(episode, last.track[-1])) if last.track else [],
            layers=features.landforms(episode.tree),
            parameters={
                key: Parameter(value=features.get(episode.tree, key), usual=self._plain[key])
                for key in unusual
            },
            episodes=shrinker.episodes + 1 + RERUNS + len(elsewhere),
            is_cut_short=shrinker.is_cut_short,
        )
        return case, files | ({cases.ORIGINAL_MAP: maps[MAP]} if maps else {})

    def _played(self, trial: Trial) -> TrialResult:
        ((_, result),) = self.pool.run([trial])
        return _checked(result, trial.candidates[0].seed)

    def entry(self, path: Path) -> dict[str, Any]:
        """Return a case's entry in the summary."""
        case, scenario = Case.load(path), str(path.absolute() / cases.SCENARIO)
        replay = self._job.replay_command(case.seed, str(path / cases.SCENARIO))
        own = {"case": path.name, "scenario": scenario, "replay": replay}
        return case.model_dump(exclude={"env", "agent", "robot", "engine"}) | own

    def write_report(
        self, counts: dict[str, Any], failures: list[dict[str, Any]]
    ) -> dict[str, Any]:
        job, path = self._job, self.folder.path
        setting = {name: getattr(job, name) for name in ("env", "agent", "engine", "robot")}
        summary = storage.stamp(FORMAT, VERSION) | setting | counts | {"failures": failures}
        replace_file(path / SUMMARY, json.dumps(summary, indent=2).encode())
        replace_file(path / "report.html", case_page(summary, path, CASES))
        return summary


def _checked(result: TrialResult, seed: int) -> TrialResult:
    """Raise MoonyardError if an episode was lost, so that no case rests on an error."""
    if result.outcome == ERROR:
        raise MoonyardError(f"seed {seed} could not be played: {result.reason}")
    return result
