"""A trained network, stored and run with NumPy alone. docs/guides/learning.md gives the format."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from moonyard.agents.archive import Archive, Arrays
from moonyard.agents.lane_features import ACTIONS, lanes
from moonyard.control.policy_header import HeldActions
from moonyard.errors import MoonyardError
from moonyard.state import DEFAULT_RATE
from moonyard.tasks.built_in.navigate.task import READINGS

ARCHIVE = Archive("policy", 1, "Name the policy.npz or policy.onnx that `moonyard train` wrote.")
FILE_NAME = ARCHIVE.file_name


def plain(observations: np.ndarray) -> np.ndarray:
    """Compress observations with arcsinh, which is linear near 0 and logarithmic beyond 1."""
    return np.arcsinh(observations)


ENCODERS = {"lanes": lanes, "plain": plain}


class PolicyHeader(HeldActions):
    task: Annotated[str, Field(max_length=100)] = "navigate"
    encoder: Literal["lanes", "plain"] = "lanes"
    head: Literal["choice", "tanh", "clip"]
    """The output type. "choice" scores each row of features and steers by the best. "tanh" and
    "clip" read all features and bound the output in that way."""
    origin: dict[str, Any] = Field(default_factory=dict)
    """A record of how the policy was trained. It is for information only."""

    @property
    def senses(self) -> dict[str, Any]:
        return {}


@dataclass(frozen=True, eq=False)
class Policy:
    """A trained multilayer perceptron that maps an observation to an action."""

    header: PolicyHeader
    layers: tuple[tuple[np.ndarray, np.ndarray], ...]
    """Weights [out, in] and biases, with a ReLU between one layer and the next."""

    @property
    def action_repeat(self) -> int:
        """The number of control steps for which to hold each action, at the rate of its training."""
        return self.header.action_repeat

    @property
    def hold(self) -> float:
        """The seconds for which to hold each action."""
        return self.header.hold

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of each observation that it takes, by key."""
        if self.header.encoder == "lanes":
            return {"state": (sum(reading.size for reading in READINGS),)}
        return {"state": self.layers[0][0].shape[-1:]}

    @property
    def action_size(self) -> int:
        return ACTIONS.shape[1] if self.header.encoder == "lanes" else len(self.layers[-1][0])

    def reset(self) -> None:
        """Do nothing, since it has no memory."""

    def __call__(self, observation: Any) -> np.ndarray:
        """Return the deterministic action for one observation.

        Args:
            observation: The state vector, or a dictionary that holds it under "state".

        Returns:
            A float32 array with one number from -1 to 1 for each of the robot's controls.

        Raises:
            MoonyardError: If the state vector has the wrong shape.
        """
        state = np.asarray(
            observation["state"] if isinstance(observation, Mapping) else observation
        )
        if state.shape != (shape := self.shapes["state"]):
            raise MoonyardError(f"observation: should have the shape {shape}, not {state.shape}.")
        (values,), head = ENCODERS[self.header.encoder](state[None]), self.header.head
        values = values if head == "choice" else values.ravel()
        for index, (weights, biases) in enumerate(self.layers):
            values = (np.maximum(values, 0) if index else values) @ weights.T + biases
        if head == "choice":
            return ACTIONS[values.argmax()].astype(np.float32)
        return (np.tanh(values) if head == "tanh" else values.clip(-1, 1)).astype(np.float32)

    def digest(self) -> str:
        numbers = b"".join(array.tobytes() for layer in self.layers for array in layer)
        rate = self.header.control_rate
        timing = bytes([self.action_repeat]) + repr(rate).encode() * (rate != DEFAULT_RATE)
        return hashlib.sha256(numbers + timing).hexdigest()

    def to_bytes(self) -> bytes:
        arrays = {}
        for index, layer in enumerate(self.layers):
            arrays[f"weights{index}"], arrays[f"biases{index}"] = layer
        return ARCHIVE.pack(self.header.model_dump(), arrays)


def load_archive(source: str | os.PathLike[str]) -> Policy:
    """Load a policy.npz, or the folder that holds one."""
    return ARCHIVE.load(source, _build)


def _build(fields: dict[str, Any], arrays: Arrays) -> Policy:
    count = sum(name.startswith("weights") for name in arrays)
    layers = tuple((arrays[f"weights{k}"], arrays[f"biases{k}"]) for k in range(count))
    policy = Policy(PolicyHeader.model_validate(fields), layers)
    if not layers or any(w.ndim != 2 or biases.shape != w.shape[:1] for w, biases in layers):
        raise ValueError("it has no layers of weights and biases")
    choosing = policy.header.head == "choice"
    if choosing and policy.header.encoder != "lanes":
        raise ValueError("it has no lanes to choose among")
    if len(layers[-1][0]) != (1 if choosing else policy.action_size):
        raise ValueError("its last layer has the wrong size")
    # This raises if the layers' shapes do not match.
    policy(np.zeros(policy.shapes["state"], np.float32))
    return policy
