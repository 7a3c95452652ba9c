"""The YAML file of a run's network and hyperparameters. docs/guides/learning.md lists its keys."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from moonyard.config import Config, Document, Share, yamltext
from moonyard.config.model import refusal
from moonyard.control.onnx_policy import SENSES
from moonyard.envs.core import MAX_REPEAT
from moonyard.envs.pool import MAX_ENVS
from moonyard.errors import MoonyardError, suggest

SHIPPED = Path(__file__).parent / "configs"

Positive = Annotated[float, Field(gt=0)]
Rate = Annotated[float, Field(gt=0, le=1)]
Width = Annotated[int, Field(ge=1, le=4096)]
Layers = Annotated[tuple[Width, ...], Field(max_length=16)]


class Convolution(Config):
    channels: Annotated[int, Field(ge=1, le=512)]
    kernel: Annotated[int, Field(ge=1, le=15)] = 3
    stride: Annotated[int, Field(ge=1, le=8)] = 2


class Network(Config):
    convolutions: Annotated[tuple[Convolution, ...], Field(max_length=16)] = ()
    """The layers of the encoder of each grid or image. Without any, those are flattened."""
    features: Width = 128
    """The size to which the encoded observation is reduced."""
    memory: Annotated[int, Field(ge=0, le=2048)] = 0
    """The size of an LSTM after that, or 0 for none."""
    actor: Layers = (128,)
    critic: Layers = (128,)
    action_bins: Annotated[int, Field(ge=0, le=101)] = 0
    """The number of evenly spaced values among which each control is chosen. 0 is a Gaussian."""
    auxiliary: Annotated[float, Field(ge=0)] = 0.0
    """The weight of a loss under which the actor's encoder also estimates the privileged state."""
    symmetric: bool = False
    """Whether the networks answer a mirrored observation with the mirrored action and the same value."""

    @model_validator(mode="after")
    def _check_bins(self) -> Self:
        if self.action_bins == 1:
            raise refusal("action_bins", "should be 0, or at least 2.")
        if self.symmetric and (self.memory or self.action_bins or self.auxiliary):
            raise refusal("symmetric", "cannot be combined with memory, action_bins or auxiliary.")
        return self


class Imitation(Config):
    """A first phase, in which the expert labels the states that the policy visits (DAgger)."""

    steps: Annotated[int, Field(ge=1)]
    """The control steps that the phase lasts."""
    learning_rate: Rate = 1e-3
    batch_size: Annotated[int, Field(ge=1, le=65_536)] = 256
    reuse: Annotated[float, Field(gt=0, le=1000)] = 4.0
    """The number of times that each labelled state is learned from, on average."""
    buffer_size: Annotated[int, Field(ge=1, le=10_000_000)] = 200_000
    """The number of the latest labelled states that are kept."""
    guided: Share = 0.1
    """The share of the phase over which the expert hands the controls over to the policy."""


class Ppo(Config):
    """The arguments of Stable-Baselines3's PPO, under its names."""

    learning_rate: Rate = 5e-4
    """The rate at the start. It falls linearly over the run."""
    n_steps: Annotated[int, Field(ge=2, le=65_536)] = 64
    batch_size: Annotated[int, Field(ge=2, le=1_000_000)] = 512
    n_epochs: Annotated[int, Field(ge=1, le=100)] = 4
    gamma: Share = 0.99
    gae_lambda: Share = 0.92
    clip_range: Positive = 0.2
    ent_coef: Annotated[float, Field(ge=0)] = 0.0
    vf_coef: Annotated[float, Field(ge=0)] = 0.5
    max_grad_norm: Positive = 1.0
    target_kl: Positive | None = None
    log_std_init: Annotated[float, Field(ge=-10, le=3)] = -1.0


class Environment(Config):
    """Arguments of the environment. A policy is given the same observations wherever it runs."""

    observations: Literal["state", "visual"] = "state"
    cameras: list[str] | None = None
    image_size: int = 64
    sensors: list[str] | None = None
    action_repeat: Annotated[int, Field(ge=1, le=MAX_REPEAT)] = 1
    critic: bool = True
    """Whether the critic is given the privileged state, instead of grids and images."""
    overrides: dict[str, Any] = Field(default_factory=dict)
    """Scenario values for training alone, by dotted key."""

    @model_validator(mode="after")
    def _check_cameras(self) -> Self:
        for key in "cameras", "image_size":
            if key in self.senses and self.observations != "visual":
                raise refusal(key, "needs `observations: visual`.")
        return self

    @property
    def senses(self) -> dict[str, Any]:
        """The arguments that shape an observation. The repeat sets the number of an IMU's samples."""
        keys = set(SENSES) if self.sensors else set(SENSES) - {"action_repeat"}
        return self.model_dump(include=keys, exclude_defaults=True)


class Hyperparameters(Config):
    version: Literal[1] = 1
    description: str = ""
    envs: Annotated[int, Field(ge=1, le=MAX_ENVS)] = 64
    """The number of parallel environments on MuJoCo."""
    reward_scale: Positive = 0.1
    curriculum: str | dict[str, Any] = "none"
    """The curriculum of a run that is given no `--curriculum`."""
    environment: Environment = Environment()
    network: Network = Network()
    imitation: Imitation | None = None
    ppo: Ppo = Ppo()

    @model_validator(mode="after")
    def _check_auxiliary(self) -> Self:
        if self.network.auxiliary and not self.environment.critic:
            raise refusal(
                "network.auxiliary", "needs the privileged state. Set environment.critic."
            )
        return self


def shipped_configs() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


def load_hyperparameters(source: str) -> Hyperparameters:
    """Load a shipped file by its name, or any other by its path."""
    names = shipped_configs()
    path = SHIPPED / f"{source}.yaml" if source in names else Path(source).expanduser()
    if not os.path.exists(path):
        raise MoonyardError(
            f"--config: '{source}' is neither a shipped name nor a file. {suggest(source, names)}"
        )
    document = Document.parse(yamltext.read(path), str(path))
    return document.validate(Hyperparameters, document.tree)
