"""Loading pretrained models without running their code, from safetensors and stock classes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from moonyard.errors import MoonyardError
from moonyard.runtime.extras import require

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
"""Where a general student trains. One with a large image encoder also runs there."""


@contextmanager
def loading(option: str, name: str, kind: str) -> Iterator[Any]:
    """Give the transformers library, and turn any failure to load a model into a MoonyardError."""
    library = require("transformers", "language", "a student")
    library.utils.logging.disable_progress_bar()
    library.utils.logging.set_verbosity_error()  # It would list each weight of an unused head.
    try:
        yield library
    except Exception as error:  # the hub, the network and transformers raise different types
        reason = " ".join(str(error).split())[:200]
        raise MoonyardError(
            f"{option}: '{name}' cannot be loaded ({reason}). Name {kind} on the Hugging Face "
            "hub, or a folder that holds one."
        ) from None


def load_model(library: Any, name: str, tower: str) -> Any:
    """Return a model, or if it is a vision-language model, its part with the name `tower`."""
    model = library.AutoModel.from_pretrained(
        name, trust_remote_code=False, use_safetensors=True, dtype=torch.float32
    )
    return getattr(model, tower, model).eval()
