"""The errors that moonyard raises on purpose."""

import difflib
import re
from collections.abc import Iterable


class MoonyardError(Exception):
    """The base of every error that bad input causes. The message names the cause and a remedy."""


class EngineError(MoonyardError):
    """A simulator is missing, died or stopped answering."""


class DrawError(MoonyardError):
    """A seed's world has no room for a prop, a start or a goal. Another seed's may have."""


def suggest(word: object, known: Iterable[str]) -> str:
    """The remedy for a name that is not among the `known` ones."""
    names = list(known)
    close = difflib.get_close_matches(str(word), names, n=1)
    guess = f"Did you mean '{close[0]}'? " if close else ""
    return f"{guess}Choose from: {', '.join(names)}."


def describe(error: BaseException) -> str:
    """A library's error as words for a message, on one line and without the name of its class."""
    if isinstance(error, KeyError):  # whose text is only the key
        return f"{error} is missing"
    text = getattr(error, "strerror", None) or str(error)
    return " ".join(text.split()).rstrip(".") or "no reason was given"


def shown(value: object) -> str:
    """A value from a YAML or JSON file, for a message: shortened, and with null as it is written."""
    # Quoted text is matched first, so that a None within it is left alone.
    tokens = r"""('(?:\\.|[^'])*'|"(?:\\.|[^"])*")|\bNone\b"""
    return re.sub(tokens, lambda token: token[1] or "null", f"{value!r:.200}")[:60]
