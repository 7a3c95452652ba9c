"""The equivalent of `ros2 launch moonyard_bringup demo.launch.py`, for a ROS 2 without `launch`."""

import dataclasses
import subprocess
import time
from pathlib import Path
from typing import Annotated

import typer
from ament_index_python import get_package_share_directory

from moonyard.errors import MoonyardError
from moonyard.runtime.signals import command
from moonyard_ros.launch.plan import arguments, plan, values_of
from moonyard_ros.launch.processes import PACKAGE, start_node, stop_nodes

CONFIG = Path(get_package_share_directory("moonyard_bringup"), "config")


def launch(
    assignments: Annotated[list[str] | None, typer.Argument(metavar="NAME:=VALUE")] = None,
) -> None:
    values = values_of(assignments or (), CONFIG)
    planned = plan(values, CONFIG)
    if any(node.package != PACKAGE for node in planned):
        raise MoonyardError(
            "rviz: needs `ros2 launch` from a stock ROS 2 (docs/getting-started/install.md)."
        )
    params_file = ("--ros-args", "--params-file", values["params_file"], "--")
    nodes = {
        f"{node.namespace}/{node.name}": dataclasses.replace(node, arguments=params_file)
        for node in planned
    }
    running: dict[str, subprocess.Popen[bytes]] = {}
    try:
        for name, node in nodes.items():
            running[name] = start_node(node, discovery=values["discovery"])
        while True:
            for name, process in running.items():
                if nodes[name].essential and process.poll() is not None:
                    if process.returncode:
                        raise MoonyardError(f"{name} failed; see its message above.")
                    return
            time.sleep(0.1)
    finally:
        stop_nodes(running)


def main() -> None:
    lines = (
        f"{name}:={one.default}\n    {one.description}" for name, one in arguments(CONFIG).items()
    )
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    summary = "Start instances, and keep them running until Ctrl-C."
    app.command(help=summary, epilog="\n".join(["\b", *lines]))(launch)
    with command():
        app(prog_name="./run launch")


if __name__ == "__main__":
    main()
