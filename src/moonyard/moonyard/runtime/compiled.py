"""The numba decorators for moonyard's compiled functions, with a cache that always has a folder."""

import logging
import os
from collections.abc import Callable
from importlib import import_module
from typing import Any

from moonyard.errors import MoonyardError, describe
from moonyard.runtime.extras import install_command
from moonyard.runtime.scratch import Scratch

try:
    import numba
    from numba.core import event, types
    from numba.experimental import structref
except Exception as error:  # numba raises AttributeError with coverage older than 7.6.1
    raise MoonyardError(
        f"numba cannot be imported ({describe(error)}). "
        f"Run: {install_command('--upgrade', 'numba', 'coverage')}"
    ) from None

logger = logging.getLogger(__name__)


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Like `numba.njit`, with or without options. The machine code is cached on disk."""
    decorator = numba.njit(cache=True, **options)
    return decorator if function is None else decorator(function)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that runs for every pixel or triangle, and so must not allocate.

    It counts no references, releases the GIL, and assumes that every number is finite. It is always
    inlined into its callers. Otherwise there would be two copies that round differently, and the
    process that compiled them would call one, while those that load the cache would call the other.
    """
    options = {"_nrt": False, "nogil": True, "forceinline": True, "fastmath": True}
    return compiled(function, error_model="numpy", **options)


def exact_kernel(function: Callable[..., Any] | None = None, inline: bool = False) -> Any:
    """Compile a function that runs at every physics step, and so must not allocate.

    Unlike `kernel`, it rounds as IEEE 754 says, whichever function calls it. A small function that
    takes a tuple of arrays should be `inline`, since a call copies every array's description.
    """
    options = {"_nrt": False, "nogil": True, "forceinline": inline, "fastmath": False}
    return compiled(function, error_model="numpy", **options)


@structref.register
class _BoxedType(types.StructRef):
    pass


class Boxed(structref.StructRefProxy):
    """A tuple of arrays in numba's own layout, which compiled code reads as `value`.

    Passing the tuple itself would convert each of its arrays at every call. A box shares the
    arrays' memory, and cannot be pickled or copied.
    """

    value: Any

    def __new__(cls, value: Any) -> "Boxed":
        return _boxed(value)


structref.define_proxy(Boxed, _BoxedType, ["value"])


def callback(signature: str, function: Callable[..., Any]) -> Any:
    """Like `numba.cfunc`, for a C library to call. The machine code is cached on disk."""
    return numba.cfunc(signature, cache=True)(function)


def vectorized(signature: str) -> Any:
    """Like `numba.vectorize` for one signature. The machine code is cached on disk."""
    return numba.vectorize([signature], cache=True)


class _CompilationNotice(event.Listener):
    """Logs once that code is being compiled. numba sends this event only on a cache miss."""

    _given = False

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("moonyard.") and not self._given:
            self._given = True
            logger.warning(
                "moonyard: compiling the numerical code that this job needs. "
                "This takes up to a minute, and later runs reuse the result."
            )

    def on_end(self, _: Any) -> None:
        pass


def _temporary_cache() -> Scratch | None:
    """Give numba a temporary folder if it can write neither beside the code nor in the home folder.

    numba would otherwise refuse to define any cached function, including those of opensimplex.
    """
    try:
        compiled(_temporary_cache)
        import_module("opensimplex.internals")  # which may be installed in another place
    except RuntimeError:
        folder = Scratch()
        # Child processes inherit the variable, and so share the folder.
        numba.config.CACHE_DIR = os.environ["NUMBA_CACHE_DIR"] = str(folder.path)
        logger.warning(
            "moonyard: compiled code cannot be kept for later runs, since there is no writable "
            "folder for it. Set NUMBA_CACHE_DIR to one."
        )
        return folder
    return None


_CACHE = _temporary_cache()


@compiled
def _boxed(value: Any) -> Any:
    return Boxed(value)


event.register("numba:compile", _CompilationNotice())
