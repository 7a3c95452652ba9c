"""The part of an episode's history over which something must be still to count as at rest."""

from collections.abc import Sequence

from moonyard.state import Moment

SETTLED = 1.0
"""The seconds for which something must stay still to count as at rest."""


def recent_moments(history: Sequence[Moment], seconds: float) -> Sequence[Moment]:
    """Return the moments of the last `seconds`, or none if the episode is not yet that old."""
    count = history[-1].steps(seconds)
    return history[-count:] if len(history) >= count else ()
