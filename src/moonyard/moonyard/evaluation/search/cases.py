"""A case: the folder of one shrunk failure. docs/guides/failures.md describes its files."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field

from moonyard import storage
from moonyard.errors import MoonyardError
from moonyard.seed import SEED_LIMIT

FORMAT, VERSION = "moonyard-case", 1
MANIFEST, SCENARIO, ORIGINAL = "case.json", "scenario.yaml", "original.yaml"
ORIGINAL_MAP = "original.jpg"
MAX_CASES = 10_000


class Parameter(BaseModel):
    value: Any
    usual: Any
    """The middle of its range, or the value that means no fault, noise or delay."""


class Case(BaseModel):
    """The content of `case.json`. Only `env` and `seed` are needed to run a case."""

    env: str
    seed: Annotated[int, Field(ge=0, lt=SEED_LIMIT, strict=True)]
    outcome: str = ""
    reason: str = ""
    """Why a stack failed, if the outcome is the stack's own."""
    seconds: float = 0.0
    agent: str = ""
    robot: str = ""
    engine: str = ""
    label: str = ""
    """`reproducible` if every rerun had the outcome, or else `flaky`."""
    reruns: list[str] = []
    """The outcome of each rerun."""
    other_engine: dict[str, str] = {}
    """The outcome on the other engine by its name, if that is installed."""
    solved_by: str | None = None
    objects: list[str] = []
    """A description of each rock, crater and prop that is left."""
    layers: list[str] = []
    """The keys of the terrain's layers and the soil that are left."""
    parameters: dict[str, Parameter] = {}
    episodes: int = 0
    """The number that shrinking took."""
    is_cut_short: bool = False

    @classmethod
    def load(cls, folder: Path) -> Self:
        fields = storage.read_manifest(folder, FORMAT, VERSION, MANIFEST)
        with storage.refusing(folder / MANIFEST, "Correct it, or remove its folder."):
            return cls.model_validate(fields)

    def to_bytes(self) -> bytes:
        return storage.to_json(storage.stamp(FORMAT, VERSION) | self.model_dump())


def case_name(outcome: str, seed: int) -> str:
    """Return the name of a case's folder. A task's own outcome may be any text."""
    return f"{re.sub('[^A-Za-z0-9_]', '_', outcome)[:40]}-{seed}"


def find_cases(folder: Path) -> dict[Path, Case]:
    """Return the cases in a folder and below it, by their folders."""
    paths = sorted(folder.rglob(MANIFEST))
    if len(paths) > MAX_CASES:
        raise MoonyardError(f"{folder}: holds {len(paths):,} cases; the limit is {MAX_CASES:,}.")
    # A hidden folder holds a case that is still being written.
    kept = (one for one in paths if not any(k[0] == "." for k in one.relative_to(folder).parts))
    return {path.parent: Case.load(path.parent) for path in kept}
