"""The part of an evaluation's summary that only a ROS 2 stack has."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from moonyard.evaluation.worker import EpisodeScore

BEHIND, AHEAD = 0.8, 1.02
"""The shares of the expected commands or speed outside which a run gets a warning."""


def summarize_stack(
    settings: Any, control_rate: float, scores: Sequence[EpisodeScore]
) -> dict[str, Any]:
    """Return the figures and the warnings of a stack, given its `StackSettings`."""
    runs = [score for score in scores if score.seconds]
    seconds = sum(score.seconds for score in runs)

    def total(key: str) -> float:
        return sum(score.stack[key] for score in runs)

    drifts = [score.stack for score in runs if "drift" in score.stack]
    shares = [one["drift"] / one["distance"] for one in drifts if one["distance"] > 1]
    summary = {
        "pace": settings.pace,
        "commands_per_second": total("commands") / seconds if runs else None,
        "real_time_factor": seconds / total("wall_seconds") if runs else None,
        "simulator_factor": seconds / total("simulator_seconds") if runs else None,
        "drift": median(one["drift"] for one in drifts) if drifts else None,
        "drift_share": median(shares) if shares else None,
    }
    expected = settings.command_rate or control_rate
    warnings = sorted({text for score in scores for text in score.stack.get("warnings", ())})
    if runs and not drifts and "estimate" in settings.model_fields_set:
        warnings.append(f"no usable pose came on {settings.estimate}, so there is no drift.")
    return summary | {
        "warnings": warnings + (_warnings(summary, expected, control_rate) if runs else [])
    }


def _warnings(summary: dict[str, Any], expected: float, control_rate: float) -> list[str]:
    pace, rate, warnings = summary["pace"], summary["commands_per_second"], []
    if pace == "lockstep":
        if rate > AHEAD * control_rate:
            warnings.append(
                f"the stack sent {rate / control_rate:.2f} commands for each step, so its runs may "
                "not repeat. Send one for each, or give a number as its pace."
            )
        return warnings
    if rate < BEHIND * expected:
        warnings.append(
            f"the stack fell behind: it sent {rate:.1f} commands a simulated second, and not "
            f"{expected:g}. Lower its pace, use fewer workers, or set its command_rate."
        )
    if summary["real_time_factor"] < BEHIND * pace:
        warnings.append(
            f"the simulator held a real-time factor of {summary['real_time_factor']:.2g}, and not "
            f"{pace:g}. Lower the pace, or use fewer workers."
        )
    return warnings


def stack_headlines(summary: dict[str, Any]) -> list[tuple[str, str]]:
    own = summary["stack"]
    inputs = "privileged" if summary["privileged"] else "onboard sensors only"
    rows = [("Inputs", inputs), ("Pace", str(own["pace"]))]
    if own["commands_per_second"] is not None:
        rows += [
            ("Commands a simulated second", f"{own['commands_per_second']:.1f}"),
            ("Real-time factor", f"{own['real_time_factor']:.1f}"),
            ("  of the simulator alone", f"{own['simulator_factor']:.1f}"),
        ]
    if own["drift"] is not None:
        share = "" if own["drift_share"] is None else f", {own['drift_share']:.1%} of the distance"
        rows.append(("Median drift of its estimate", f"{own['drift']:.2f} m{share}"))
    return rows + [("Warning", warning) for warning in own["warnings"]]
