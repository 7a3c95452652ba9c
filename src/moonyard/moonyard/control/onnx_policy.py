"""A policy in an ONNX file, from `moonyard train` or from any other trainer."""

import hashlib
import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field, field_validator

from moonyard import storage
from moonyard.control.policy_header import MAX_BYTES, HeldActions
from moonyard.errors import MoonyardError
from moonyard.runtime.extras import require

FORMAT, VERSION, FILE_NAME = "moonyard-onnx-policy", 1, "policy.onnx"
HEADER = "moonyard"
"""The key of the header in the model's metadata."""
ACTION, MEMORY, NEXT_MEMORY = "action", "memory", "next_memory"
SENSES = ("observations", "cameras", "image_size", "sensors", "action_repeat")
"""The arguments of an environment that an agent may ask for."""
TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(uint8)": np.uint8}
REMEDY = "Name the policy.onnx that `moonyard train` wrote, or see docs/guides/learning.md#onnx."


class OnnxHeader(HeldActions):
    """What a file says about its use. One without a header acts at every step of any task."""

    task: Annotated[str, Field(max_length=100)] = ""
    action_repeat: Annotated[int, Field(ge=1, le=50)] = 1
    senses: dict[str, Any] = Field(default_factory=dict)
    """The arguments of the environment that give the observations it was trained on."""
    legs: dict[str, Any] = Field(default_factory=dict)
    """The `policy_keys` of the legs that it was trained with, if any."""
    origin: dict[str, Any] = Field(default_factory=dict)
    """A record of how the policy was trained. It is for information only."""

    @field_validator("senses")
    @classmethod
    def _check_senses(cls, senses: dict[str, Any]) -> dict[str, Any]:
        """Other arguments could name files or classes, and a policy may come from anyone."""
        if senses.keys() - set(SENSES):
            raise ValueError(f"may set only {', '.join(sorted(SENSES))}")
        return senses

    def metadata(self) -> dict[str, str]:
        fields = {**storage.stamp(FORMAT, VERSION), **self.model_dump()}
        return {HEADER: storage.to_json(fields).decode()}


class OnnxPolicy:
    """A network that maps an observation to an action. It runs on one thread of the CPU.

    Attributes:
        header: What the file says about its use.
        shapes: The shape of each observation that it takes, by key.
    """

    def __init__(self, content: bytes, source: str) -> None:
        self._content, self._source, self._session = content, source, _session(content)
        text = self._session.get_modelmeta().custom_metadata_map.get(HEADER)
        fields = storage.parse_json(text) if text else {}
        if text:
            storage.check_version(fields, FORMAT, VERSION, source)
        self.header, self._has_header = OnnxHeader.model_validate(fields), bool(text)
        inputs = {one.name: one for one in self._session.get_inputs()}
        for name, one in inputs.items():
            is_batched = len(one.shape) > 1 and (type(one.shape[0]) is not int or one.shape[0] == 1)
            if not (
                is_batched and one.type in TYPES and all(type(k) is int for k in one.shape[1:])
            ):
                raise ValueError(f"its input '{name}' is not a batch of arrays of a fixed shape")
        memory = inputs.pop(MEMORY, None)
        self._blank = (
            {MEMORY: np.zeros((1, *memory.shape[1:]), TYPES[memory.type])} if memory else {}
        )
        # The only input of another trainer's network is the state vector, whatever it is called.
        self._names = {"state" if len(inputs) == 1 else name: name for name in inputs}
        self._types = {key: TYPES[inputs[name].type] for key, name in self._names.items()}
        self.shapes = {key: tuple(inputs[name].shape[1:]) for key, name in self._names.items()}
        outputs = [one.name for one in self._session.get_outputs()]
        self._outputs = [ACTION if ACTION in outputs else outputs[0], *[NEXT_MEMORY] * bool(memory)]
        self.reset()
        self.action_size = len(self({key: np.zeros(shape) for key, shape in self.shapes.items()}))
        self.reset()

    @property
    def action_repeat(self) -> int:
        """The number of control steps for which to hold each action, at the rate of its training."""
        return self.header.action_repeat

    @property
    def hold(self) -> float:
        """The seconds for which to hold each action, or 0 if it acts at every step."""
        return self.header.hold if self._has_header else 0.0

    def reset(self) -> None:
        """Clear the memory, if it has one. Call this at the start of each episode."""
        self._memory = self._blank

    def __call__(self, observation: Any) -> np.ndarray:
        """Return the action for one observation, which is the state vector or a dictionary.

        Raises:
            MoonyardError: If the observation lacks an input, or the network fails.
        """
        given = observation if isinstance(observation, Mapping) else {"state": observation}
        inputs = dict(self._memory)
        for key, shape in self.shapes.items():
            if key not in given or np.shape(given[key]) != shape:
                found = f"has the shape {np.shape(given[key])}" if key in given else "is missing"
                own = ", ".join(f"{name}={value!r}" for name, value in self.header.senses.items())
                remedy = f" Its environment had {own}." * bool(own)
                raise MoonyardError(
                    f"observation: '{key}' {found}, and the policy takes {shape}.{remedy}"
                )
            inputs[self._names[key]] = np.asarray(given[key], self._types[key])[None]
        try:
            action, *memory = self._session.run(self._outputs, inputs)
        except Exception as error:  # ONNX Runtime's errors have no base class of their own.
            raise MoonyardError(f"{self._source}: failed: {error!s:.300}") from None
        self._memory = dict(zip(self._blank, memory, strict=True))
        return np.ravel(action).clip(-1, 1).astype(np.float32)

    def digest(self) -> str:
        return hashlib.sha256(self._content).hexdigest()

    def __reduce__(self) -> tuple[Any, ...]:
        return OnnxPolicy, (self._content, self._source), {"_memory": self._memory}


@lru_cache(4)
def _session(content: bytes) -> Any:
    """Return ONNX Runtime's session for a file, which every copy of its policy shares."""
    # Its official builds would otherwise report to their makers over the network.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    runtime = require("onnxruntime", "onnx", "an ONNX policy")
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return runtime.InferenceSession(content, options, ["CPUExecutionProvider"])
    except Exception as error:
        raise ValueError(f"{error!s:.300}") from None


def claims(source: str | os.PathLike[str]) -> bool:
    """Return whether a file is named as an ONNX one is, or a folder holds such a policy."""
    path = Path(source).expanduser()
    return path.suffix.lower() == ".onnx" or os.path.lexists(path / FILE_NAME)


def load_onnx(source: str | os.PathLike[str]) -> OnnxPolicy:
    """Load a file or a run's folder. A symlink is followed only if the user named it."""
    path = Path(source).expanduser()
    place = path / FILE_NAME if os.path.isdir(path) else path
    with storage.refusing(place, REMEDY, "is not an ONNX policy"):
        found = path.resolve() / FILE_NAME if os.path.isdir(path) else path.resolve()
        return OnnxPolicy(storage.read_file(found.parent, found.name, MAX_BYTES), str(place))
