"""An evaluation's statistics, as the JSON document from which every report is made."""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean
from typing import Any

import numpy as np
from scipy.stats import binomtest

from moonyard import storage
from moonyard.evaluation.job import EvaluationJob
from moonyard.evaluation.stack_summary import stack_headlines, summarize_stack
from moonyard.evaluation.worker import ERROR, EpisodeScore

FORMAT, VERSION = "moonyard-score", 1
MAX_VALUES = 4
"""A numeric parameter with more distinct values than this is grouped into thirds."""
MAX_GROUPS = 20
SLOPES, ROCK_COVERS = (0, 3, 6, 10, 15, 20, 90), (0, 0.005, 0.01, 0.02, 0.04, 0.07, 0.1, 1)
"""The limits of the classes of mean slope in degrees, and of the share of the ground under rocks."""


def interval(successes: int, count: int) -> list[float]:
    """Return the 95% Wilson confidence interval of a success rate."""
    if not count:
        return [0.0, 1.0]
    low, high = binomtest(successes, count).proportion_ci(0.95, "wilson")
    return [float(low), float(high)]


def summarize(
    job: EvaluationJob, scores: Sequence[EpisodeScore], min_success: float | None
) -> dict[str, Any]:
    scores = sorted(scores, key=lambda episode: episode.seed)
    scored = [episode for episode in scores if episode.outcome != ERROR]
    efficiencies = [episode.efficiency for episode in scored if episode.efficiency]
    score = _score(scored)
    of_stack = {}
    if job.stack:
        figures = summarize_stack(job.stack.settings, job.core.control_rate, scored)
        of_stack = {"privileged": job.stack.settings.privileged, "stack": figures}
    return {
        **storage.stamp(FORMAT, VERSION),
        **{
            name: getattr(job, name)
            for name in ("env", "agent", "suite", "modified", "engine", "robot")
        },
        **({"renderer": job.renderer} if job.renderer != "moonyard" else {}),
        **score,
        **of_stack,
        "errors": len(scores) - len(scored),
        "min_success": min_success,
        "passed": len(scored) == len(scores) and score["success_rate"] >= (min_success or 0),
        "outcomes": dict(Counter(episode.outcome for episode in scored).most_common()),
        "path_efficiency": fmean(efficiencies) if efficiencies else None,
        "mean_return": fmean(episode.reward for episode in scored) if scored else None,
        **({"metrics": metrics} if (metrics := _mean_metrics(scored)) else {}),
        "parameters": _by_parameter(scored),
        **({"terrain": cells} if (cells := _by_terrain(scored)) else {}),
        "results": [
            {"seed": r.seed, "outcome": r.outcome, "seconds": r.seconds, "return": r.reward}
            | ({"error": r.error} if r.error else {})
            | ({"metrics": r.metrics} if r.metrics else {})
            | {key: r.stack[key] for key in ("drift", "reason", "log_tail") if key in r.stack}
            | ({} if r.outcome == "success" else {"replay": job.replay_command(r.seed)})
            for r in scores
        ],
    }


def headlines(summary: dict[str, Any]) -> list[tuple[str, str]]:
    """Return the main results as (label, text) rows."""
    efficiency = summary["path_efficiency"]
    causes = [(f"  {outcome}", str(count)) for outcome, count in summary["outcomes"].items()]
    return [
        ("Success, with its 95% interval", describe(summary) if summary["episodes"] else "unknown"),
        ("Episodes scored", str(summary["episodes"])),
        *causes,
        ("Lost to errors, and not scored", str(summary["errors"])),
        *([("Path efficiency of the successes", f"{efficiency:.0%}")] if efficiency else []),
        *((f"Mean {name}", _short(value)) for name, value in summary.get("metrics", {}).items()),
        *(stack_headlines(summary) if "stack" in summary else []),
    ]


def terrain_table(summary: dict[str, Any]) -> list[list[str]]:
    """Return the successes by slope and rock cover as rows of text, under a row of headings."""
    cells = {(tuple(one["slope"]), tuple(one["rock_cover"])): one for one in summary["terrain"]}
    slopes, covers = (sorted(set(limits)) for limits in zip(*cells, strict=True))

    def text(cell: dict[str, Any] | None) -> str:
        return f"{cell['success_rate']:.0%} of {cell['episodes']}" if cell else ""

    return [
        ["Slope", *(f"{100 * low:g}-{100 * high:g}% rocks" for low, high in covers)],
        *(
            [f"{slope[0]}-{slope[1]}°", *(text(cells.get((slope, cover))) for cover in covers)]
            for slope in slopes
        ),
    ]


def describe(score: dict[str, Any]) -> str:
    """Format a success rate with its confidence interval."""
    low, high = score["interval"]
    return f"{score['success_rate']:.1%} ({100 * low:.0f}-{100 * high:.0f})"


def _score(scores: Sequence[EpisodeScore]) -> dict[str, Any]:
    successes, count = sum(episode.outcome == "success" for episode in scores), len(scores)
    return {
        "success_rate": successes / max(count, 1),
        "interval": interval(successes, count),
        "episodes": count,
    }


def _mean_metrics(scores: Sequence[EpisodeScore]) -> dict[str, float]:
    names = dict.fromkeys(name for episode in scores for name in episode.metrics)
    return {k: fmean(one.metrics[k] for one in scores if k in one.metrics) for k in names}


def _by_terrain(scores: Sequence[EpisodeScore]) -> list[dict[str, Any]]:
    def limits(edges: Sequence[float], value: float) -> tuple[float, float]:
        index = bisect(edges, value, 1, len(edges) - 1)
        return edges[index - 1], edges[index]

    groups: dict[Any, list[EpisodeScore]] = {}
    for one in (one for one in scores if "slope" in one.site and "rock_cover" in one.site):
        key = limits(SLOPES, one.site["slope"]), limits(ROCK_COVERS, one.site["rock_cover"])
        groups.setdefault(key, []).append(one)
    return [
        {"slope": list(slope), "rock_cover": list(cover), **_score(groups[slope, cover])}
        for slope, cover in sorted(groups)
    ]


def _by_parameter(scores: Sequence[EpisodeScore]) -> dict[str, list[dict[str, Any]]]:
    tables = {}
    for key in sorted({key for episode in scores for key in episode.parameters}):
        groups = _grouped([(r.parameters[key], r) for r in scores if key in r.parameters])
        if 1 < len(groups) <= MAX_GROUPS:
            tables[key] = [{"values": name, **_score(group)} for name, group in groups.items()]
    return tables


def _grouped(pairs: list[tuple[Any, EpisodeScore]]) -> dict[str, list[EpisodeScore]]:
    """Group scores by a parameter's value, or into thirds if it has many numeric values."""
    numeric = all(isinstance(value, int | float) for value, _ in pairs)
    pairs.sort(key=lambda pair: pair[0] if numeric else str(pair[0]))
    values = [value for value, _ in pairs]
    in_thirds = numeric and len(set(values)) > MAX_VALUES
    cuts = np.quantile(values, (1 / 3, 2 / 3)) if in_thirds else np.empty(0)
    groups: dict[str, list[EpisodeScore]] = {}
    for _, run in groupby(pairs, lambda p: cuts.searchsorted(p[0]) if in_thirds else str(p[0])):
        members = list(run)
        ends = dict.fromkeys(_short(value) for value, _ in (members[0], members[-1]))
        groups.setdefault(" to ".join(ends), []).extend(episode for _, episode in members)
    return groups


def _short(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e5 else f"{value:.3g}"
