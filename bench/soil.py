"""How fast Navigate steps with soil and ruts, beside the first release, which only imitated slip."""

from collections.abc import Iterator

from releases import least_times
from table import Row, at_least

TARGETS = {"mujoco": 1.0, "gazebo": 0.6}


def rows() -> Iterator[Row]:
    now, then = least_times("step_times.py", tuple(TARGETS))
    for engine, target in TARGETS.items():
        yield at_least(
            f"{engine}, steps over the first release's", then[engine] / now[engine], target
        )
