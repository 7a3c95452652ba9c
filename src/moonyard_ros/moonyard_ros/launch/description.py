"""Builds the launch description. This is the only module that needs `launch` and `launch_ros`."""

from pathlib import Path

from ament_index_python import PackageNotFoundError, get_package_share_directory
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription
from moonyard_ros.launch.plan import arguments, misspellings, plan
from moonyard_ros.launch.processes import PACKAGE, NodeProcess, node_environment

EXIT_TIMEOUT = "30"
"""Seconds for a node to exit after Ctrl-C. The default of 5 is too short on a very busy machine."""


def describe(**defaults: str) -> LaunchDescription:
    config = Path(get_package_share_directory("moonyard_bringup"), "config")
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments(config, **defaults).items()
    ]

    def nodes(context: LaunchContext) -> list[LogInfo | Node]:
        values = context.launch_configurations
        planned = plan(values, config)
        for process in planned:
            _require_package(process.package)  # Fail before any node has started.
        return [
            *(LogInfo(msg=warning) for warning in misspellings(values, config)),
            *(_node(process, values["params_file"], values["discovery"]) for process in planned),
        ]

    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])


def _require_package(name: str) -> None:
    try:
        get_package_share_directory(name)
    except PackageNotFoundError:
        raise RuntimeError(
            f"the ROS package {name} is not installed. In the workspace, run: "
            "rosdep install --from-paths src --ignore-src"
        ) from None


def _node(process: NodeProcess, params_file: str, discovery: str) -> Node:
    # Without explicit types, launch would read a scenario called "1e3" as a number.
    typed = {
        name: ParameterValue(value, value_type=type(value))
        for name, value in process.parameters.items()
        if name != "allowed"
    }

    def on_exit(event: ProcessExited, context: LaunchContext) -> list[Shutdown]:
        if event.returncode and not context.is_shutdown:
            # Only an exception makes `ros2 launch` itself fail.
            raise RuntimeError(f"{process.namespace}/{process.name} failed; see its message above.")
        return [Shutdown()]

    return Node(
        package=process.package,
        executable=process.name,
        namespace=process.namespace,
        parameters=[params_file, typed] if process.package == PACKAGE else [typed],
        arguments=list(process.arguments),
        remappings=list(process.remappings),
        additional_env=node_environment(discovery),
        output="screen",
        sigterm_timeout=LaunchConfiguration("sigterm_timeout", default=EXIT_TIMEOUT),
        on_exit=on_exit if process.essential else None,
    )
