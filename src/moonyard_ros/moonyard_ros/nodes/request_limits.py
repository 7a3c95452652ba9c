"""Limits on service requests, which are checked before a request is handled."""

import math
from array import array
from typing import Any

from moonyard.envs.episode import MAX_ROBOTS
from moonyard.errors import MoonyardError
from moonyard.robots.description.checks import MAX_LINKS

MAX_LENGTHS = {
    "scenario": 100_000,
    "starts": MAX_ROBOTS,
    "commands": MAX_ROBOTS,
    "actions": MAX_ROBOTS,
    "motors": MAX_LINKS,
    "controls": 2 * MAX_LINKS,
}
"""The maximum number of characters or items, by field name."""
MAX_LENGTH = 200
"""The maximum length of any other string or list, such as a robot's name or a parameter's value."""


def check_request(value: Any, key: str = "") -> None:
    """Raise if any part of `value` is too long or not finite. `key` is its dotted field path."""
    if isinstance(value, float):
        if not math.isfinite(value):
            raise MoonyardError(f"{key}: must be finite, with no NaN.")
    elif isinstance(value, str | list | array):
        if len(value) > (limit := MAX_LENGTHS.get(key.rpartition(".")[2], MAX_LENGTH)):
            unit = "characters" if isinstance(value, str) else "items"
            raise MoonyardError(
                f"{key}: has {len(value):,} {unit}; the limit is {limit:,}. Send fewer."
            )
        for index, item in enumerate(() if isinstance(value, str) else value):
            check_request(item, f"{key}.{index}")
    elif hasattr(value, "get_fields_and_field_types"):
        for name in value.get_fields_and_field_types():
            check_request(getattr(value, name), f"{key}.{name}" if key else name)
