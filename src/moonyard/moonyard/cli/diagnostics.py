"""The checks of `moonyard doctor`, which try each component on this machine."""

import importlib
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from moonyard.engines.gazebo import bindings
from moonyard.errors import EngineError, MoonyardError, describe
from moonyard.runtime.extras import EXTRAS, install_command, ros_advice
from moonyard.runtime.workers.executor import Executor

TIMEOUT = 120.0


def _run(*requirements: str) -> str:
    return f"Run: {install_command(*requirements)}"


class Check(NamedTuple):
    probe: str
    subject: str
    remedy: str
    needs: str = ""


CHECKS = {
    "mujoco": Check("drive", "mujoco", _run("--upgrade", "mujoco")),
    "mujoco rendering": Check("render", "moonyard", _run("--upgrade", "numba"), "mujoco"),
    "gazebo": Check("drive", "gazebo", bindings.advice()),
    "gazebo rendering": Check(
        "render",
        "gazebo",
        f"{bindings.INSTALL_MESA} Cameras also need gz-transport's Python bindings.",
        "gazebo",
    ),
    "ros": Check("drive", "ros", ros_advice(), "gazebo"),
    "ros2 launch": Check(
        "load", "launch_ros", "Use a stock ROS 2 Jazzy (docs/getting-started/install.md)."
    ),
    "ray": Check("load", "ray", _run(*EXTRAS["ray"])),
    "stable-baselines3": Check("load", "stable_baselines3", _run(*EXTRAS["learn"])),
}


class Probes:
    """The checks. Each runs in its own process, since a broken install can crash and not raise."""

    def drive(self, engine: str) -> str:
        with gymnasium.make("moonyard/Navigate-v0", engine=engine, scenario="flat") as env:
            start = env.reset(seed=0)[1]["position"]
            for _ in range(20):
                info = env.step(np.array([1, 0], np.float32))[4]
        distance = np.linalg.norm(info["position"] - start)
        if not 0.9 < distance < 1.3:
            raise EngineError(f"the rover moved {distance:.2f} m, where about 1.1 m is right")
        return f"the rover drove {distance:.2f} m"

    def render(self, renderer: str) -> str:
        with gymnasium.make(
            "moonyard/Navigate-v0", engine="mujoco", render_mode="rgb_array", renderer=renderer
        ) as env:
            env.reset(seed=0)
            picture: Any = env.render()
        if picture.std() < 5:
            raise EngineError("the picture is blank")
        return f"rendered {picture.shape[1]}×{picture.shape[0]}"

    def load(self, module: str) -> str:
        try:
            return f"imported {module} {getattr(importlib.import_module(module), '__version__', '')}".strip()
        except Exception as error:  # a library with an incompatible dependency can raise anything
            raise EngineError(f"{module} cannot be imported ({describe(error)})") from None


def run_checks() -> Iterator[dict[str, Any]]:
    passed, remedies = set(), dict[str, str]()
    for name, check in CHECKS.items():
        started = time.monotonic()
        if check.needs and check.needs not in passed:
            detail, remedy = f"needs {check.needs}", remedies[check.needs]
        else:
            supervised = Executor().spawn(f"{__name__}:Probes")
            try:
                supervised.submit(check.probe, check.subject)
                detail, remedy = supervised.result(TIMEOUT), ""
                passed.add(name)
            except MoonyardError as error:
                lines = str(error).strip().splitlines()
                # The last line of a traceback begins with the exception's class name.
                line = lines[-1].partition(": ")[2] if "Traceback" in str(error) else lines[0]
                # Prefer the error's own remedy, since it may concern a different component.
                command = line.partition(" Run: ")[2]
                detail = line.split(". ")[0]
                remedy = f"Run: {command}" if command else check.remedy
            finally:
                supervised.close()
        remedies[name] = remedy
        seconds = round(time.monotonic() - started, 1)
        yield {
            "check": name,
            "ok": name in passed,
            "detail": detail,
            "remedy": remedy,
            "seconds": seconds,
        }
