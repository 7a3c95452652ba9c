"""The conda environment: Gazebo, ROS 2 and the Python libraries."""

from __future__ import annotations

import platform
import shlex
from pathlib import Path

from tools import conda
from tools.steps import HOME, ROOT, SetupError, ensure, say

PREFIX = HOME / "env"
SPECIFICATION = ROOT / "environment.yml"


def prepare() -> str:
    """Install the environment if need be. Returns what it was made from."""
    inputs = f"{PREFIX}\n{SPECIFICATION.read_text()}"
    ensure(PREFIX, inputs, install)
    return inputs


def install() -> None:
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise SetupError(
            "the ROS 2 wheels exist for x86-64 Linux only; see docs/getting-started/install.md."
        )
    say(f"installing Gazebo, ROS 2 and the libraries into {PREFIX} (about 7 GB, once)")
    conda.create(PREFIX, SPECIFICATION)
    repair_ros_wheels()


def repair_ros_wheels() -> None:
    packages = next(PREFIX.glob("lib/python3.[0-9][0-9]/site-packages"))
    # This hook restarts every Python with a new library path, which crashes `gz sim`.
    (packages / "ros_wheels_bootstrapper.pth").unlink()
    for library in packages.glob("ros_*.libs/*"):
        link = PREFIX / "lib" / library.name
        if not link.exists():
            link.symlink_to(library)
    (PREFIX / "local_setup.sh").touch()  # colcon warns of a prefix that has none
    # These name the prefix of the machine that built the wheels.
    for export in PREFIX.glob("share/*/cmake/*Export.cmake"):
        text = export.read_text()
        if "/opt/python/cp311-cp311" in text:
            export.write_text(text.replace("/opt/python/cp311-cp311", str(PREFIX)))


def activation(prefix: Path = PREFIX) -> str:
    """Return shell lines that enter the environment, and exclude any other ROS or Python."""
    return f"""\
unset PYTHONPATH PYTHONHOME COLCON_PREFIX_PATH LD_LIBRARY_PATH RMW_IMPLEMENTATION GZ_CONFIG_PATH
export CONDA_PREFIX={shlex.quote(str(prefix))}
export PATH="$CONDA_PREFIX/bin:$PATH" PYTHONNOUSERSITE=1
export AMENT_PREFIX_PATH="$CONDA_PREFIX" CMAKE_PREFIX_PATH="$CONDA_PREFIX"
export ROS_AUTOMATIC_DISCOVERY_RANGE="${{ROS_AUTOMATIC_DISCOVERY_RANGE:-LOCALHOST}}"
# Without these, `gz sim` looks for its GUI and its physics engine one folder too high.
for part in SIM PHYSICS GUI RENDERING; do export "GZ_${{part}}_INSTALL_PREFIX=$CONDA_PREFIX"; done
export GZ_IP="${{GZ_IP:-127.0.0.1}}"
for hook in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do [ ! -e "$hook" ] || . "$hook" >&2; done
"""
