"""The problems and the changes that are found while a robot is loaded."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from moonyard.config import Config, Document
from moonyard.config.model import TRUSTED, explain
from moonyard.errors import MoonyardError, suggest

Settings = TypeVar("Settings", bound=Config)
MAX_SHOWN = 30


@dataclass
class Report:
    """Collects every problem of a robot file and its description, so that one run names them all."""

    document: Document
    """The robot file."""
    description: Path = Path()
    problems: list[str] = field(default_factory=list)
    """The reasons why the robot cannot be simulated."""
    changes: list[str] = field(default_factory=list)
    """What is simulated differently from the description, or is left out."""

    def fault(self, reason: str) -> None:
        """Record a problem of the description."""
        self.problems.append(f"{self.description}: {reason}")

    def refuse(self, key: str, reason: str) -> None:
        """Record a problem with a key of the robot file."""
        self.problems.append(str(self.document.error(key, reason)))

    def change(self, text: str, names: Iterable[str] | None = None) -> None:
        """Record a change. With `names`, list them after the text, unless there are none."""
        if names is None:
            self.changes.append(text)
        elif listed := list(dict.fromkeys(names)):
            self.changes.append(f"{text}: {', '.join(listed)}")

    def require(self, key: str, names: Iterable[str], known: Sequence[str]) -> None:
        """Record a problem, naming `key`, for each of `names` that is not in `known`."""
        for name in names:
            if name not in known:
                self.refuse(key, f"the model has no '{name}'. {suggest(name, known)}")

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Record a ValueError from the block as a problem of the description, and carry on."""
        try:
            yield
        except ValueError as error:
            self.fault(str(error))

    def raise_problems(self) -> None:
        """Raise MoonyardError with every problem so far, if there are any."""
        problems = list(dict.fromkeys(self.problems))
        if len(problems) == 1:
            raise MoonyardError(problems[0])
        if problems:
            more = [f"and {len(problems) - MAX_SHOWN} more"] * (len(problems) > MAX_SHOWN)
            lines = "".join(f"\n- {line}" for line in [*problems[:MAX_SHOWN], *more])
            raise MoonyardError(f"{self.document.source}: has {len(problems)} problems.{lines}")

    def validate(self, kind: type[Settings], tree: Mapping[str, Any]) -> Settings | None:
        """Validate some of the robot file's keys, and record a problem for each invalid one.

        Returns:
            The settings without the invalid keys, or None if those cannot be left out.
        """
        remaining = deepcopy(dict(tree))
        refused: set[str] = set()
        while len(refused) <= MAX_SHOWN:
            try:
                return kind.model_validate(remaining, context=TRUSTED)
            except ValidationError as error:
                found = dict(explain(error, index) for index in range(error.error_count()))
            for key in (key for key in found if key not in refused):
                self.refuse(key, found[key])
            if not all([_remove(remaining, key) for key in found]):  # noqa: C419
                break
            refused |= found.keys()
        return None


def _remove(tree: Any, key: str) -> bool:
    """Remove a dotted key from a tree, and return whether it was there."""
    if not isinstance(tree, dict):
        return False
    if key in tree:
        del tree[key]
        return True
    first, _, rest = key.partition(".")
    return _remove(tree.get(first), rest)
