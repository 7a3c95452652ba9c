"""The student's file format: a JSON header and numeric arrays. Reading it does not need torch."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from moonyard import storage
from moonyard.agents.archive import Archive
from moonyard.control.policy_header import HeldActions
from moonyard.errors import MoonyardError
from moonyard.robots.sensors import SurroundCamera
from moonyard.state import DEFAULT_RATE

ARCHIVE = Archive("student", 1, "Name the student.npz that `moonyard distill` wrote.")
FILE_NAME = ARCHIVE.file_name
SHIPPED = Path(__file__).parents[1] / FILE_NAME
CAMERA = "surround"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
"""The only encoder that a student file may name without the user setting MOONYARD_ENCODER."""


class StudentHeader(HeldActions):
    encoder: Annotated[str, Field(max_length=500)]
    """The sentence encoder: a name on the Hugging Face hub, or a folder."""
    width: Annotated[int, Field(ge=1, le=8192)]
    """The length of the encoder's embedding vectors."""
    camera: SurroundCamera
    image_size: Annotated[int, Field(ge=8, le=256, multiple_of=4)]
    origin: dict[str, Any] = Field(default_factory=dict)
    """A record of how the student was trained. It is for information only."""

    @property
    def senses(self) -> dict[str, Any]:
        """The environment arguments that the student needs."""
        # The scenario may have the default rate, at which a step must not outlast the hold.
        repeat = min(self.action_repeat, max(int(self.hold * DEFAULT_RATE + 1e-6), 1))
        sizes = {"image_size": self.image_size, "action_repeat": repeat}
        return {"observations": "visual", "cameras": [CAMERA], **sizes}


@dataclass(frozen=True, eq=False)
class Weights:
    header: StudentHeader
    arrays: dict[str, np.ndarray]
    """The network's parameters, by name."""

    def digest(self) -> str:
        numbers = b"".join(self.arrays[name].tobytes() for name in sorted(self.arrays))
        header = storage.digest(self.header.model_dump(exclude={"origin"}, exclude_defaults=True))
        return hashlib.sha256(header.encode() + numbers).hexdigest()

    def to_bytes(self) -> bytes:
        return ARCHIVE.pack(self.header.model_dump(), self.arrays)


def load_weights(source: str | os.PathLike[str] = SHIPPED) -> Weights:
    """Load a student's weights from a file or from a run's folder."""
    header, arrays = ARCHIVE.load(
        source, lambda f, arrays: (StudentHeader.model_validate(f), arrays)
    )
    if header.encoder != ENCODER:
        own = os.environ.get("MOONYARD_ENCODER")
        if not own or Path(own).name != Path(header.encoder).name:
            raise MoonyardError(
                f"{source}: needs the encoder {header.encoder!r}, which a file is not trusted to "
                "download or open. Set MOONYARD_ENCODER to that name, or to your copy's folder."
            )
        header = header.model_copy(update={"encoder": own})
    return Weights(header, arrays)
