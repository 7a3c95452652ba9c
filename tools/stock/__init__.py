"""Test environments that are set up as docs/getting-started/install.md sets up a stock ROS 2 Jazzy.

A conda environment with Ubuntu 24.04's Python packages plays the part of the system. A virtual
environment on top of it sees those packages, and holds requirements-jazzy.txt.
"""

from __future__ import annotations

import shlex
from pathlib import Path

from tools import conda, environment
from tools.steps import HOME, ROOT, call, ensure, say

SYSTEM_PACKAGES = Path(__file__).with_name("ubuntu-24.04.txt")
REQUIREMENTS = ROOT / "requirements-jazzy.txt"
FOR_TESTS = ("hypothesis", "pytest-timeout", "pytest-xdist")


def prepare(name: str) -> Path:
    """Install the environment that `name`.yml describes, if needed. Returns the script to source."""
    prefix, specification = HOME / name, Path(__file__).with_name(f"{name}.yml")
    setup, venv = prefix / "moonyard-setup.bash", prefix / "venv"
    script = f"""\
{environment.activation(prefix)}. {shlex.quote(str(venv / "bin" / "activate"))}
export PYTHONPATH={shlex.quote(str(ROOT / "src" / "moonyard"))}
export NUMBA_CACHE_DIR="$CONDA_PREFIX/numba-cache"
"""

    def install() -> None:
        say(f"installing the {name} environment into {prefix} (once)")
        conda.create(prefix, specification)
        system, pip = prefix / "bin" / "python", ("-I", "-m", "pip", "install")
        call(system, *pip, "-r", SYSTEM_PACKAGES)
        call(system, "-I", "-m", "venv", "--system-site-packages", venv)
        call(venv / "bin" / "python", *pip, "-r", REQUIREMENTS, *FOR_TESTS)
        setup.write_text(script)

    inputs = (specification, SYSTEM_PACKAGES, REQUIREMENTS)
    ensure(prefix, script + "".join(path.read_text() for path in inputs), install)
    return setup
