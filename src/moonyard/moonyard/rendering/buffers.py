"""Scratch arrays that are kept between frames, since touching new memory is slow."""

import math
import threading
from typing import Any

import numpy as np

_OWN = threading.local()


def buffer(name: str, shape: tuple[int, ...], kind: Any) -> np.ndarray:
    """Return this thread's array of that name. Its contents are whatever was left in it."""
    size, arrays = math.prod(shape), vars(_OWN)
    if name not in arrays or len(arrays[name]) < size:
        arrays[name] = np.empty(size, kind)
    return arrays[name][:size].reshape(shape)
