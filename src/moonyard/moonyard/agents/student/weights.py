"""A student's file format: a JSON header and numeric arrays. Reading it does not need torch."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from pydantic import Field

from moonyard import storage
from moonyard.agents.archive import Archive, Arrays
from moonyard.config import Config
from moonyard.control.policy_header import HeldActions
from moonyard.errors import MoonyardError
from moonyard.robots.sensors import SurroundCamera
from moonyard.state import DEFAULT_RATE

ARCHIVE = Archive("student", 2, "Name the student.npz that `moonyard distill` wrote.")
FILE_NAME = ARCHIVE.file_name
SURROUND = "surround"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
IMAGE_ENCODER = "timm/mobilenetv3_small_100.lamb_in1k"
TRUSTED = {
    "encoder": (ENCODER, "MOONYARD_ENCODER"),
    "image_encoder": (IMAGE_ENCODER, "MOONYARD_IMAGE_ENCODER"),
}
"""The only model that each key may name, and the variable in which a user can name another."""
CELL = 8
"""The side of the cells in which the general student looks for things, in pixels."""
MAX_CATEGORIES = 16

Name = Annotated[str, Field(max_length=500)]


class Header(HeldActions):
    """What both kinds of student record."""

    format_version: ClassVar[int]

    encoder: Name
    """The sentence encoder: a name on the Hugging Face hub, or a folder."""
    width: Annotated[int, Field(ge=1, le=8192)]
    """The length of the encoder's embedding vectors."""
    image_size: int
    origin: dict[str, Any] = Field(default_factory=dict)
    """A record of how the student was trained. It is for information only."""

    @property
    def cameras(self) -> list[str]:
        raise NotImplementedError

    @property
    def senses(self) -> dict[str, Any]:
        """The environment arguments that the student needs."""
        # The scenario may have the default rate, at which a step must not outlast the hold.
        repeat = min(self.action_repeat, max(int(self.hold * DEFAULT_RATE + 1e-6), 1))
        sizes = {"image_size": self.image_size, "action_repeat": repeat}
        return {"observations": "visual", "cameras": self.cameras, **sizes}


class DepthHeader(Header):
    format_version = 1

    camera: SurroundCamera
    image_size: Annotated[int, Field(ge=8, le=256, multiple_of=4)]

    @property
    def cameras(self) -> list[str]:
        return [SURROUND]


class Category(Config):
    name: Name
    is_single: bool
    """Whether every recorded episode had exactly one."""
    is_named: bool
    """Whether instructions refer to things of this category."""


class StudentHeader(Header):
    format_version = 2

    task: Name
    image_encoder: Name
    camera: Name
    """The camera's name in the environment's `cameras`."""
    optics: dict[str, Any]
    """The camera's settings that decide where each pixel looks."""
    image_size: Annotated[int, Field(ge=4 * CELL, le=512, multiple_of=CELL)]
    categories: Annotated[tuple[Category, ...], Field(min_length=1, max_length=MAX_CATEGORIES)]

    @property
    def cameras(self) -> list[str]:
        return [f"{self.camera}_rgb"]


AnyHeader = TypeVar("AnyHeader", bound=Header)


@dataclass(frozen=True, eq=False)
class Weights(Generic[AnyHeader]):
    header: AnyHeader
    arrays: Arrays
    """The network's parameters, by name."""

    def digest(self) -> str:
        numbers = b"".join(self.arrays[name].tobytes() for name in sorted(self.arrays))
        header = storage.digest(self.header.model_dump(exclude={"origin"}, exclude_defaults=True))
        return hashlib.sha256(header.encode() + numbers).hexdigest()

    def to_bytes(self) -> bytes:
        archive = ARCHIVE._replace(version=self.header.format_version)
        return archive.pack(self.header.model_dump(), self.arrays)


def load_weights(source: str | os.PathLike[str]) -> Weights[Any]:
    """Load a student's weights from a file or from a run's folder."""

    def build(fields: dict[str, Any], arrays: Arrays) -> Weights[Any]:
        kind = DepthHeader if fields["version"] == DepthHeader.format_version else StudentHeader
        return Weights(kind.model_validate(fields), arrays)

    weights = ARCHIVE.load(source, build)
    header = weights.header
    for key, (trusted, variable) in TRUSTED.items():
        if (name := getattr(header, key, trusted)) != trusted:
            own = os.environ.get(variable)
            if not own or Path(own).name != Path(name).name:
                raise MoonyardError(
                    f"{source}: needs the encoder {name!r}, which a file is not trusted to "
                    f"download or open. Set {variable} to that name, or to your copy's folder."
                )
            header = header.model_copy(update={key: own})
    return Weights(header, weights.arrays)
