"""Lets Gymnasium's array conversion wrappers, such as NumpyToTorch, pass text through.

By themselves they fail on an array of objects and garble a string. `info` holds both, in `outcome`
and `parameters`, and so does an observation with an instruction.
"""

from functools import cache
from typing import Any

import numpy as np
from gymnasium.error import DependencyNotInstalled


@cache
def register_conversions() -> None:
    try:
        from gymnasium.wrappers.array_conversion import array_conversion
    except (ImportError, DependencyNotInstalled):  # then the wrappers cannot be used either
        return

    convert_numbers = array_conversion.dispatch(np.ndarray)

    def convert_array(array: np.ndarray, *target: Any, **options: Any) -> Any:
        if array.dtype != object:
            return convert_numbers(array, *target, **options)
        converted = np.empty_like(array)
        for index, value in np.ndenumerate(array):
            converted[index] = array_conversion(value, *target, **options)
        return converted

    array_conversion.register(np.ndarray, convert_array)
    array_conversion.register(str, lambda text, *_, **__: text)
