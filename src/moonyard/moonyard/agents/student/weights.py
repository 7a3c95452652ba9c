"""A student's file: a JSON header and arrays of numbers. Reading one needs no torch."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from moonyard import storage
from moonyard.agents.archive import Archive, OpenHeader
from moonyard.errors import MoonyardError
from moonyard.robots.sensors import SurroundCamera

ARCHIVE = Archive("student", 1, "Name the student.npz that `moonyard distill` wrote.")
FILE_NAME = ARCHIVE.file_name
SHIPPED = Path(__file__).parents[1] / FILE_NAME
CAMERA = "surround"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
"""The only one that a file is trusted to name."""


class StudentHeader(OpenHeader):
    encoder: Annotated[str, Field(max_length=500)]
    """The sentence encoder: a name on the Hugging Face hub, or a folder."""
    width: Annotated[int, Field(ge=1, le=8192)]
    """Of the encoder's vectors."""
    camera: SurroundCamera
    image_size: Annotated[int, Field(ge=8, le=256, multiple_of=4)]
    action_repeat: Annotated[int, Field(ge=1, le=50)]
    origin: dict[str, Any] = Field(default_factory=dict)
    """How it was made. For people; never acted on."""

    @property
    def senses(self) -> dict[str, Any]:
        """The arguments of the environment that it acts in."""
        sizes = {"image_size": self.image_size, "action_repeat": self.action_repeat}
        return {"observations": "visual", "cameras": [CAMERA], **sizes}


@dataclass(frozen=True, eq=False)
class Weights:
    header: StudentHeader
    arrays: dict[str, np.ndarray]
    """By the names of the network's parameters."""

    def digest(self) -> str:
        numbers = b"".join(self.arrays[name].tobytes() for name in sorted(self.arrays))
        header = storage.digest(self.header.model_dump(exclude={"origin"}, exclude_defaults=True))
        return hashlib.sha256(header.encode() + numbers).hexdigest()

    def to_bytes(self) -> bytes:
        return ARCHIVE.pack(self.header.model_dump(), self.arrays)


def load_weights(source: str | os.PathLike[str] = SHIPPED) -> Weights:
    """From a file, or from the folder of a run."""
    header, arrays = ARCHIVE.load(
        source, lambda f, arrays: (StudentHeader.model_validate(f), arrays)
    )
    if header.encoder != ENCODER:
        own = os.environ.get("MOONYARD_ENCODER")
        if not own or Path(own).name != Path(header.encoder).name:
            raise MoonyardError(
                f"{source}: needs the encoder {header.encoder!r}, and a file may not have one "
                "downloaded or opened. Set MOONYARD_ENCODER to that name, or to your copy's folder."
            )
        header = header.model_copy(update={"encoder": own})
    return Weights(header, arrays)
