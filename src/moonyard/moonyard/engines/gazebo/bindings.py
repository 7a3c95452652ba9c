"""Imports Gazebo's Python modules, whose names have a version suffix in releases before Jetty."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from moonyard.errors import EngineError
from moonyard.runtime.extras import simulator_advice

PARTS = ("sim", "math", "common", "transport", "msgs")
RELEASES = {
    "Jetty": dict.fromkeys(PARTS, ""),
    "Harmonic": dict(zip(PARTS, ("8", "7", "5", "13", "10"), strict=True)),
}
SIM_VERSIONS = {"Jetty": 10, "Harmonic": 8}
"""The major version of gz-sim in each release."""
INSTALL_MESA = "Install Mesa's EGL (apt: libegl-mesa0 and libgl1-mesa-dri; conda: mesalib)."


def release() -> str:
    """Return the name of the installed Gazebo release, without loading Gazebo."""
    for name, numbers in RELEASES.items():
        try:
            if find_spec(f"gz.sim{numbers['sim']}"):
                return name
        except ImportError:
            continue
    raise EngineError(
        f"Gazebo's Python bindings (gz.sim) are not installed. {advice()} "
        "Engine 'mujoco' needs no Gazebo."
    )


def advice() -> str:
    """Return installation advice for an error message."""
    return simulator_advice("Install Gazebo Jetty or Harmonic with all its Python bindings")


def load(part: str, submodule: str = "") -> ModuleType:
    """Import `gz.<part><submodule>` with the installed release's version suffix."""
    name = f"gz.{part}{RELEASES[release()][part]}{submodule}"
    try:
        return import_module(name)
    except ImportError as error:
        raise EngineError(f"{name} cannot be imported ({error}). {advice()}") from None
