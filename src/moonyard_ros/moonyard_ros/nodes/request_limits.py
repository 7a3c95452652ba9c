"""The limits on what a service may be asked, checked before any of it is acted on."""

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
    "motors": MAX_LINKS,
}
"""Characters or items, by the field's name."""
MAX_LENGTH = 200
"""Of any other text or list, such as a robot's name or a parameter's value."""


def check_request(value: Any, key: str = "") -> None:
    """Refuse a message, or its field at a dotted `key`, that is too long or not finite."""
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
