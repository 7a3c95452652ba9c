"""The colcon workspace, kept apart from the folders that a plain `colcon build` makes."""

from __future__ import annotations

import hashlib
import shlex
from pathlib import Path

from tools import environment
from tools.steps import HOME, ROOT, call, ensure, say

WORKSPACE = HOME / "workspace"
SETUP = WORKSPACE / "setup.bash"
INSTALLED = ("src", "compat", "launch", "config", "worlds")
COMPILED = ("package.xml", "setup.py", "setup.cfg", "CMakeLists.txt", ".msg", ".srv")


def prepare() -> Path:
    """Install and build whatever is missing or outdated. Returns the script to source."""
    ensure(WORKSPACE, fingerprint(environment.prepare()), build)
    return SETUP


def inside(setup: Path, *command: str) -> list[str]:
    """Return the command line that runs `command` with `setup` sourced."""
    script = f'enter() {{ . {shlex.quote(str(setup))}; }}; enter >&2; exec "$@"'
    return ["bash", "-c", script, "run", *command]


def fingerprint(environment_inputs: str) -> str:
    """Return a digest that changes when a build is due. Files that are linked need no build."""
    digest = hashlib.sha256(f"{ROOT}{environment_inputs}{environment.activation()}".encode())
    for path in sorted(path for folder in INSTALLED for path in (ROOT / folder).rglob("*")):
        if path.name.endswith(COMPILED):
            digest.update(bytes(path) + path.read_bytes())
        elif path.suffix in (".py", ".yaml", ".rviz") and ROOT / "src" not in path.parents:
            digest.update(bytes(path))
    return digest.hexdigest()


def build() -> None:
    say("building the ROS 2 packages")
    WORKSPACE.mkdir()
    SETUP.write_text(environment.activation())
    install = WORKSPACE / "install"
    colcon = [
        *("colcon", "--log-base", str(WORKSPACE / "log"), "build", "--symlink-install"),
        *("--base-paths", str(ROOT / "src"), str(ROOT / "compat" / "tf2_msgs")),
        *("--build-base", str(WORKSPACE / "build")),
        *("--install-base", str(install)),
    ]
    call(*inside(SETUP, *colcon))
    with SETUP.open("a") as script:
        script.write(f". {shlex.quote(str(install / 'local_setup.bash'))}\n")
