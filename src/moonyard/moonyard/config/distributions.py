"""The distributions that a scenario may give in place of any value."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

from moonyard.config.times import format_time, parse_time
from moonyard.config.values import typing_hint
from moonyard.errors import shown

KINDS = ("uniform", "log_uniform", "normal", "choice")
DEVIATIONS = 3
"""Normal distributions are truncated at this many deviations, so their bounds can be validated."""


@dataclass(frozen=True)
class Distribution:
    kind: str
    values: tuple[Any, ...]

    @property
    def is_of_times(self) -> bool:
        """Whether it is a uniform distribution between two times."""
        return self.kind == "uniform" and isinstance(self.values[0], str)

    def quantile(self, share: float) -> Any:
        """Return the value below which the fraction `share` of the samples falls."""
        if self.kind == "choice":
            return self.values[min(int(share * len(self.values)), len(self.values) - 1)]
        first, second = self.values
        if self.is_of_times:
            start, end = parse_time(first), parse_time(second)
            return format_time(start + share * (end - start))
        if self.kind == "normal":
            tail = NormalDist().cdf(-DEVIATIONS)
            return first + second * NormalDist().inv_cdf(tail + share * (1 - 2 * tail))
        if self.kind == "log_uniform":
            return min(first * (second / first) ** share, second)
        return min(first + share * (second - first), second)

    def extremes(self) -> Sequence[Any]:
        """Return the values to validate. If these are valid, so is every sample."""
        if self.kind == "normal":
            mean, deviation = self.values
            return (mean - DEVIATIONS * deviation, mean + DEVIATIONS * deviation)
        return self.values

    def ends(self) -> Sequence[Any]:
        """Return the smallest and largest sample, or all choices if they are not all numbers.

        The exact bounds of a range are never sampled, so two ranges that only touch do not overlap
        here.
        """
        if self.kind != "choice":
            return self.quantile(1e-9), self.quantile(1 - 1e-9)
        if all(map(_is_number, self.values)):
            return min(self.values, key=float), max(self.values, key=float)
        return self.values


def is_distribution(node: Any) -> bool:
    return isinstance(node, Mapping) and any(kind in node for kind in KINDS)


def parse(node: Mapping[str, Any]) -> Distribution:
    """Parse a mapping such as {"uniform": [0, 1]}, or raise ValueError with a remedy."""
    if len(node) != 1:
        raise ValueError(f"a distribution has one key, not {', '.join(map(str, node))}.")
    ((kind, values),) = node.items()
    if kind == "choice":
        if not isinstance(values, list) or not values:
            raise ValueError("write {choice: [first, second, ...]} with at least one value.")
        return Distribution(kind, tuple(values))
    if kind == "uniform" and isinstance(values, list) and any(map(_is_date, values)):
        return _between_times(values)
    form = f"write {{{kind}: [{'mean, deviation' if kind == 'normal' else 'low, high'}]}}"
    if not isinstance(values, list) or len(values) != 2 or not all(map(_is_number, values)):
        raise ValueError(
            f"{form} with two finite numbers, not {shown(values)}.{typing_hint(values, 2)}"
        )
    first, second = map(float, values)
    if kind == "normal" and second < 0:
        raise ValueError(f"the deviation is negative: {form}.")
    if kind != "normal" and first > second:
        raise ValueError(f"the range is reversed: {form}.")
    if kind == "log_uniform" and first <= 0:
        raise ValueError("a log_uniform range must lie above 0.")
    return Distribution(kind, (first, second))


def _between_times(values: list[Any]) -> Distribution:
    times = list(map(parse_time, values))
    if len(times) != 2 or times[0] > times[1]:
        raise ValueError("write {uniform: [earliest, latest]} with two times, in that order.")
    return Distribution("uniform", tuple(map(format_time, times)))


def _is_date(value: Any) -> bool:
    return isinstance(value, str) and bool(re.match(r"\s*\d{4}-\d+-\d", value))


def _is_number(value: Any) -> bool:
    try:
        return not isinstance(value, bool) and math.isfinite(float(value))
    except (TypeError, ValueError, OverflowError):
        return False
