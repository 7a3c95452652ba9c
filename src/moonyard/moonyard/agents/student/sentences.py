"""A frozen, pretrained sentence encoder."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

from moonyard.agents.student.pretrained import load_model, loading
from moonyard.agents.student.weights import Header
from moonyard.errors import MoonyardError

TOKENS = 40
"""The maximum number of tokens in a sentence. Further tokens are dropped."""
BATCH = 64


class Encoder:
    def __init__(self, name: str) -> None:
        with loading("encoder", name, "a text encoder") as library:
            self._tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self._model = load_model(library, name, "text_model")
            self.width: int = self(["crate"]).shape[-1]

    def __call__(self, sentences: Sequence[str]) -> np.ndarray:
        """Return embeddings [sentence, token, feature], with zeros after each sentence's end."""
        parts = []
        for first in range(0, len(sentences), BATCH):
            given = self._tokenizer(
                list(sentences[first : first + BATCH]),
                padding=True,
                padding_side="right",
                truncation=True,
                max_length=TOKENS,
                return_attention_mask=True,
                return_tensors="pt",
            )
            with torch.no_grad():
                tokens = self._model(**given).last_hidden_state * given["attention_mask"][..., None]
            spare = (0, 0), (0, TOKENS - tokens.shape[1]), (0, 0)
            parts.append(np.pad(tokens.numpy(), spare))
        return np.concatenate(parts)


@lru_cache(1)
def load_encoder(name: str) -> Encoder:
    return Encoder(name)


def encoder_for(header: Header) -> Encoder:
    """Return the encoder that a student was trained with."""
    if (encoder := load_encoder(header.encoder)).width != header.width:
        raise MoonyardError(f"encoder: '{header.encoder}' does not match the student.")
    return encoder
