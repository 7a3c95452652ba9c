"""A decorator for values that a task computes from a moment several times in one step."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from moonyard.state import Moment

Owner = TypeVar("Owner")
Result = TypeVar("Result")


def per_moment(method: Callable[[Owner, Moment], Result]) -> Callable[[Owner, Moment], Result]:
    """Keep a method's results for the last two moments. Callers must not change them."""
    key = f"_memo_{method.__name__}"

    @wraps(method)
    def remembering(self: Any, now: Moment) -> Result:
        known = self.__dict__.get(key, ())
        for moment, result in known:
            if moment is now:
                return result
        result = method(self, now)
        self.__dict__[key] = (now, result), *known[:1]
        return result

    return remembering
