"""Training checkpoints that, unlike those of torch and Stable-Baselines3, use no pickle."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch

from moonyard.agents.archive import Archive, Arrays
from moonyard.storage.folders import replace_file

ARCHIVE = Archive("checkpoint", 1, "Remove it to start afresh.")
FILE_NAME = ARCHIVE.file_name


def write_checkpoint(path: Path, state: Mapping[str, Any]) -> None:
    """Write `state`, a tree of plain values and float32 tensors, to a checkpoint file."""
    arrays: Arrays = {}

    def plain(node: Any) -> Any:
        if isinstance(node, torch.Tensor):
            arrays[name := str(len(arrays))] = node.numpy(force=True)
            return {"$array": name}
        if isinstance(node, Mapping):
            items = {key: plain(value) for key, value in node.items()}
            return {"$numbered": items} if any(isinstance(key, int) for key in node) else items
        return list(map(plain, node)) if isinstance(node, list | tuple) else node

    replace_file(path, ARCHIVE.pack({"state": plain(state)}, arrays))


def read_checkpoint(path: Path, restore: Callable[[Any], Any] = dict) -> Any:
    """Read a checkpoint and return `restore(state)`. If that fails, the file counts as damaged."""
    return ARCHIVE.load(path, lambda fields, arrays: restore(_revived(fields["state"], arrays)))


def check_optimizer(optimizer: torch.optim.Optimizer) -> None:
    """Validate an optimizer's moment shapes, since torch's loader and fused kernels do not."""
    for parameter, moments in optimizer.state.items():
        if any(one.shape != (() if k == "step" else parameter.shape) for k, one in moments.items()):
            raise ValueError("its optimizer does not fit its network")


def _revived(node: Any, arrays: Arrays) -> Any:
    """Return a stored tree with its tensors and integer keys restored."""
    match node:
        case {"$array": name}:
            return torch.from_numpy(arrays[name])
        case {"$numbered": items}:
            return {int(key): _revived(value, arrays) for key, value in items.items()}
        case dict():
            return {key: _revived(value, arrays) for key, value in node.items()}
        case list():
            return [_revived(value, arrays) for value in node]
    return node
