"""Loading any trained policy, including those that moonyard ships."""

import os
from pathlib import Path

from moonyard.agents.policy import Policy, load_archive
from moonyard.control import onnx_policy
from moonyard.control.onnx_policy import OnnxPolicy, load_onnx
from moonyard.errors import MoonyardError
from moonyard.tasks.base import Task
from moonyard.tasks.registry import find_task, tasks

FOLDER = Path(__file__).parent
SHIPPED = {
    "pretrained": {
        "navigate": "pretrained.npz",
        "navigate_v1": "navigate_v1.onnx",
        "walk": "../robots/built_in/quadruped/walk.onnx",
    },
    "pretrained_camera": {"navigate_v1": "navigate_v1_camera.onnx"},
}
"""The file of each shipped policy for each task. A subclass's entry comes after its parent's."""

AnyPolicy = Policy | OnnxPolicy


def load_policy(source: str | os.PathLike[str] = "pretrained") -> AnyPolicy:
    """Load a policy that `moonyard train` wrote, or any ONNX file.

    Args:
        source: A policy file, a training run's folder, or a policy that moonyard ships: "pretrained"
            for Navigate-v0, "Navigate-v1" or "Walk-v0" for that task's, or "pretrained_camera".

    Returns:
        The policy. Call its `reset()` at the start of an episode. Then call it with an observation,
        and hold the action for its `action_repeat` steps.

    Raises:
        MoonyardError: If the file is missing, damaged or not a policy.
    """
    ids = [spec.env_id.removeprefix("moonyard/") for spec in tasks()]
    is_id = isinstance(source, str) and source.removeprefix("moonyard/") in ids
    if isinstance(source, str) and is_id and not os.path.lexists(source):
        return policy_for("pretrained", find_task(source).task)
    return policy_for(source, None)


def student_for(task: type[Task] | None) -> Path:
    """Return the file that the agent `student` stands for."""
    is_v1 = task and issubclass(task, find_task("push_v1").task)
    return FOLDER / ("push_v1_student.npz" if is_v1 else "student.npz")


def policy_for(source: str | os.PathLike[str], task: type[Task] | None) -> AnyPolicy:
    """Load a policy. A shipped one's name stands for its file for the task, or with None its first."""
    if isinstance(source, str) and source in SHIPPED:
        files = SHIPPED[source]
        own = [file for k, file in files.items() if task and issubclass(task, find_task(k).task)]
        if task and not own:
            ids = ", ".join(find_task(name).env_id for name in files)
            raise MoonyardError(f"agent: {source} was trained for {ids} only.")
        source = FOLDER / (own[-1] if own else next(iter(files.values())))
    return load_onnx(source) if onnx_policy.claims(source) else load_archive(source)
