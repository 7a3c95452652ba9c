"""A frozen, pretrained sentence encoder."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

from moonyard.errors import MoonyardError
from moonyard.runtime.extras import require

TOKENS = 40
"""The maximum number of tokens in a sentence. Further tokens are dropped."""
BATCH = 64


class Encoder:
    def __init__(self, name: str) -> None:
        """Load a model without running its code, using only safetensors and stock classes."""
        library = require("transformers", "language", "a student")
        library.utils.logging.disable_progress_bar()
        try:
            self._tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self._model = library.AutoModel.from_pretrained(
                name, trust_remote_code=False, use_safetensors=True, dtype=torch.float32
            ).eval()
            self.width: int = self(["crate"]).shape[-1]
        except Exception as error:  # the hub, the network and transformers raise different types
            reason = " ".join(str(error).split())[:200]
            raise MoonyardError(
                f"encoder: '{name}' cannot be loaded ({reason}). Name a text encoder on the Hugging "
                "Face hub, or a folder that holds one."
            ) from None

    def __call__(self, sentences: Sequence[str]) -> np.ndarray:
        """Return embeddings [sentence, token, feature], with zeros after each sentence's end."""
        parts = []
        for first in range(0, len(sentences), BATCH):
            batch = list(sentences[first : first + BATCH])
            given = self._tokenizer(
                batch, padding=True, truncation=True, max_length=TOKENS, return_tensors="pt"
            )
            with torch.no_grad():
                tokens = self._model(**given).last_hidden_state * given["attention_mask"][..., None]
            parts.append(np.pad(tokens.numpy(), ((0, 0), (0, TOKENS - tokens.shape[1]), (0, 0))))
        return np.concatenate(parts)


@lru_cache(1)
def load_encoder(name: str) -> Encoder:
    return Encoder(name)
