"""What every worker offers, and the part of it that runs at the far end."""

import traceback
from abc import ABC, abstractmethod
from importlib import import_module
from typing import Any, NamedTuple

from moonyard.errors import EngineError, MoonyardError
from moonyard.runtime.scratch import full_disk

Answer = tuple[MoonyardError | None, Any]


class LogMessage(NamedTuple):
    """What a worker has logged, for its parent to log in turn."""

    logger: str
    level: int
    text: str


class WorkerLost(EngineError):
    """A worker died, or gave no answer in time and was ended."""


class Worker(ABC):
    """Holds one object, made by `build`, and calls its methods one at a time."""

    @abstractmethod
    def submit(self, method: str, *arguments: Any) -> None:
        """Begin a call. Its failure, if any, is raised by `result`."""

    @abstractmethod
    def answered(self) -> bool:
        """Whether `result` would not wait."""

    @abstractmethod
    def _answer(self, timeout: float) -> Answer:
        """Raises WorkerLost."""

    @abstractmethod
    def close(self) -> None:
        """End it at once."""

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
    """The far end. Its first call is `build`, with "module:Class" and that class's arguments."""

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
