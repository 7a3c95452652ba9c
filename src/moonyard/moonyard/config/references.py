"""Values that refer outside a scenario: a `path` names a file, and a `type` may name a class."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any


def map_paths(node: Any, change: Callable[[str], str]) -> Any:
    """Return a copy of a tree with `change` applied to each file path."""
    return _map(node, "", lambda at, text: change(text) if _name(at) == "path" else text)


def anchored(tree: Any, folder: Path) -> Any:
    """Return a copy of a tree with its relative paths resolved against `folder`."""

    def anchor(key: str, text: str) -> str:
        is_network = key.endswith("style.model")
        if not (is_network or _name(key) == "path"):
            return text
        path = (folder / os.path.expanduser(text)).absolute()
        return text if is_network and not os.path.isdir(path) else str(path)

    return _map(tree, "", anchor)


def references(tree: Any) -> dict[str, str]:
    """Map every file, class and network that a tree names, even in a distribution, to its key."""
    found: dict[str, str] = {}

    def note(key: str, text: str) -> str:
        is_class = _name(key) == "type" and ":" in text
        if _name(key) == "path" or is_class or key.endswith("style.model"):
            found[text] = key
        return text

    _map(tree, "", note)
    return found


def _name(key: str) -> str:
    return key.rpartition(".")[2]


def _map(node: Any, key: str, change: Callable[[str, str], str]) -> Any:
    """Apply `change` to each string. Items of a list or a choice get the key that holds them."""
    if isinstance(node, Mapping):
        return {
            name: _map(item, key if name == "choice" else f"{key}.{name}".lstrip("."), change)
            for name, item in node.items()
        }
    if isinstance(node, list | tuple):
        return [_map(item, key, change) for item in node]
    return change(key, node) if isinstance(node, str) else node
