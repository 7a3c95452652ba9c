"""Optional libraries, and advice on how to get what is missing from this installation."""

import os
import shlex
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

import numpy as np

from moonyard.errors import EngineError, MoonyardError, describe

EXTRAS = {
    "datasets": [
        "h5py>=3.8",
        "minari>=0.5.2,!=0.5.3",
        "pyarrow>=15",
        "pycocotools>=2.0.8",
        "rosbags>=0.11",
    ],
    "dem": ["rasterio>=1.4", "affine>=3"],
    "language": ["sentencepiece", "timm>=1.0.16", "torch>=2.6", "transformers"],
    "learn": [
        "onnx>=1.16",
        "onnxruntime>=1.18",
        "sb3-contrib>=2.6",
        "stable-baselines3>=2.6",
        "tensorboard",
        "torch>=2.6",
    ],
    "meshes": ["coacd>=1.0", "fast-simplification>=0.1.7", "pycollada"],
    "multi": ["pettingzoo>=1.24"],
    "onnx": ["onnxruntime>=1.18"],
    "plots": ["matplotlib>=3.6"],
    "ray": ["ray>=2.40"],
    "robots": ["pycollada", "xacro"],
    "search": ["optuna>=4.0"],
    "style": ["timm>=1.0.16", "torch>=2.1"],
    "video": ["imageio>=2.31", "imageio-ffmpeg"],
    "view": ["viser>=1.0"],
}
"""The extras of pyproject.toml. A colcon build does not record them, so they are repeated here."""
NUMPY_1_LIMITS = {"pyarrow>=15": "pyarrow>=15,<26"}
"""Libraries whose later versions need NumPy 2, but do not tell pip so."""
CHECKOUT = Path(__file__).resolve().parents[4]


def install_command(*requirements: str) -> str:
    """Return the shell command that installs libraries for the running Python.

    It never names moonyard itself, which is not on PyPI. Under NumPy 1 it keeps pip from upgrading
    NumPy, since ROS 2 Jazzy's packages are built for that version.
    """
    if np.__version__.startswith("1."):
        requirements = (*(NUMPY_1_LIMITS.get(one, one) for one in requirements), "numpy<2")
    if find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", *requirements])
    # uv makes its virtual environments without pip.
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, *requirements])


def simulator_advice(install: str) -> str:
    """Return a sentence of advice on how to get Gazebo or ROS 2, which pip cannot install.

    `install` says what to install. The `run` script is offered too if moonyard runs from a
    checkout.
    """
    script = CHECKOUT / "run"
    if os.access(script, os.X_OK) and (CHECKOUT / "environment.yml").is_file():
        command = "./run" if Path.cwd() == CHECKOUT else shlex.quote(str(script))
        return f"{install}, or put {command} before the command."
    return f"{install}, as moonyard's docs/getting-started/install.md describes."


def ros_advice() -> str:
    return simulator_advice("Build moonyard in a ROS 2 Jazzy workspace and source it")


def require(module: str, extra: str, feature: str) -> ModuleType:
    """Import a module of an optional extra, or raise MoonyardError with the install command."""
    try:
        return import_module(module)
    except Exception as error:  # a library that was built for another NumPy can raise anything
        command = install_command(*EXTRAS[extra])
        raise MoonyardError(
            f"{feature} needs {module} ({describe(error)}). Run: {command}"
        ) from None


def require_ros(module: str, feature: str) -> ModuleType:
    """Import a module of moonyard_ros, or raise EngineError with advice on how to get ROS 2."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise EngineError(
            f"{feature} needs ROS 2 and the built workspace, and {error.name} is missing. "
            f"{ros_advice()}"
        ) from None
