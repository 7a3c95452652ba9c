"""Loading any trained policy, including those that moonyard ships."""

import os
from pathlib import Path

from moonyard.agents import onnx_policy
from moonyard.agents.onnx_policy import OnnxPolicy, load_onnx
from moonyard.agents.policy import Policy, load_archive
from moonyard.tasks.base import Task
from moonyard.tasks.registry import find_task

FOLDER = Path(__file__).parent
SHIPPED = {
    "pretrained": {"navigate": "pretrained.npz", "navigate_v1": "navigate_v1.onnx"},
    "pretrained_camera": {"navigate_v1": "navigate_v1_camera.onnx"},
}
"""The file of each shipped policy for each task. A subclass's entry comes after its parent's."""

AnyPolicy = Policy | OnnxPolicy


def shipped_file(name: str, task: type[Task] | None) -> Path:
    """Return a shipped policy's file for a task, or else its first."""
    files = SHIPPED[name]
    fitting = [file for k, file in files.items() if task and issubclass(task, find_task(k).task)]
    return FOLDER / (fitting[-1] if fitting else next(iter(files.values())))


def load_policy(
    source: str | os.PathLike[str] = "pretrained", env_id: str = "Navigate-v0"
) -> AnyPolicy:
    """Load a policy that `moonyard train` wrote, or any ONNX file.

    Args:
        source: A policy file, a training run's folder, or the name of a policy that moonyard ships:
            "pretrained" or "pretrained_camera".
        env_id: The environment whose shipped policy is meant.

    Returns:
        The policy. Call its `reset()` at the start of an episode. Then call it with an observation,
        and hold the action for its `action_repeat` steps.

    Raises:
        MoonyardError: If the file is missing, damaged or not a policy.
    """
    if isinstance(source, str) and source in SHIPPED:
        source = shipped_file(source, find_task(env_id).task)
    return load_onnx(source) if onnx_policy.claims(source) else load_archive(source)
