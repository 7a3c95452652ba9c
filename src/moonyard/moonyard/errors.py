"""moonyard's exceptions, and functions that build their messages."""

import difflib
import re
from collections.abc import Iterable


class MoonyardError(Exception):
    """The base of every error that bad input causes. The message names the cause and a remedy."""


class EngineError(MoonyardError):
    """A simulator is missing, died or stopped answering."""


class DrawError(MoonyardError):
    """The world generated from a seed has no room for a prop, a start or a goal.

    Another seed may succeed.
    """


def suggest(word: object, known: Iterable[str]) -> str:
    """Return a hint for an unknown name: the closest match, if any, and the `known` names."""
    names = list(known)
    close = difflib.get_close_matches(str(word), names, n=1)
    guess = f"Did you mean '{close[0]}'? " if close else ""
    return f"{guess}Choose from: {', '.join(names)}."


def describe(error: BaseException) -> str:
    """Return an exception's text on one line, without its class name, for use in a message."""
    if isinstance(error, KeyError):  # its text is only the key
        return f"{error} is missing"
    text = getattr(error, "strerror", None) or str(error)
    return " ".join(text.split()).rstrip(".") or "no reason was given"


def shown(value: object) -> str:
    """Format a YAML or JSON value for a message: truncate it, and write None as null."""
    # Quoted text is matched first, so that a None within it is left alone.
    tokens = r"""('(?:\\.|[^'])*'|"(?:\\.|[^"])*")|\bNone\b"""
    return re.sub(tokens, lambda token: token[1] or "null", f"{value!r:.200}")[:60]
