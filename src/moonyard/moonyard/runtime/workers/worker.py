"""The interface of a worker, and the server that runs inside it."""

import traceback
from abc import ABC, abstractmethod
from importlib import import_module
from typing import Any, NamedTuple

from moonyard.errors import EngineError, MoonyardError
from moonyard.runtime.scratch import full_disk

Answer = tuple[MoonyardError | None, Any]


class LogMessage(NamedTuple):
    """A message that a worker has logged, which its parent logs in turn."""

    logger: str
    level: int
    text: str


class WorkerLost(EngineError):
    """A worker died, or gave no answer in time and was ended."""


class Worker(ABC):
    """A process that holds one object, created by `build`, and calls its methods one at a time."""

    @abstractmethod
    def submit(self, method: str, *arguments: Any) -> None:
        """Start a call without waiting for it. If it fails, `result` raises the error."""

    @abstractmethod
    def answered(self) -> bool:
        """Return whether `result` would return without waiting."""

    @abstractmethod
    def _answer(self, timeout: float) -> Answer:
        """Wait up to `timeout` seconds for the answer, or raise WorkerLost."""

    @abstractmethod
    def close(self) -> None:
        """Stop the worker at once."""

    def result(self, timeout: float) -> Any:
        try:
            error, value = self._answer(timeout)
        except BaseException:
            self.close()  # after an interruption too, or the next call would get this one's answer
            raise
        if error:
            raise error
        return value


class WorkerServer:
    """Runs calls inside a worker. The first is `build`, with "module:Class" and its arguments."""

    def call(self, method: str, arguments: tuple[Any, ...]) -> Answer:
        try:
            return None, getattr(self if method == "build" else self._held, method)(*arguments)
        except MoonyardError as error:
            return error, None
        except Exception as error:
            return full_disk(error) or EngineError(
                f"a worker failed:\n{traceback.format_exc()}"
            ), None

    def build(self, target: str, *arguments: Any) -> None:
        module, _, name = target.partition(":")
        self._held: Any = getattr(import_module(module), name)(*arguments)
