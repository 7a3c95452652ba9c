"""Nav2 for the built-in rover, on plain names. It starts no simulator, and needs the true pose."""

import atexit
import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path

from ament_index_python import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription

SERVERS = {
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
}
RATES = {"controller_frequency": 20.0, "expected_planner_frequency": 1.0, "cycle_frequency": 10.0}
"""Nav2's rates in simulated time. Its loops run on the wall clock, so they are multiplied."""
TREE = "behavior_trees/navigate_to_pose_w_replanning_and_recovery.xml"
REPLANNING_RATE = 2.0


def behaviour_tree(factor: float) -> str:
    """Write Nav2's own tree with a replanning rate that suits the pace, and return its path."""
    tree = ET.parse(Path(get_package_share_directory("nav2_bt_navigator"), TREE))
    for controller in tree.iter("RateController"):
        controller.set("hz", str(REPLANNING_RATE * factor))
    with tempfile.NamedTemporaryFile(suffix=".xml", delete=False) as file:
        tree.write(file)
    atexit.register(Path(file.name).unlink)
    return file.name


def nodes(context: LaunchContext) -> list[Node]:
    values = context.launch_configurations
    is_sensed, factor = values["obstacles"] == "points", float(values["real_time_factor"])
    rates = {name: rate * factor for name, rate in RATES.items()}
    rates |= {"update_frequency": 2.5 * factor, "bt_loop_duration": max(round(20 / factor), 1)}
    tree = {"default_nav_to_pose_bt_xml": behaviour_tree(factor)}
    shared = {"output": "screen", "on_exit": Shutdown()}
    source = "/obstacle_map" if is_sensed else "/hazard_costs"
    return [
        *(
            Node(
                package=package,
                executable=name,
                parameters=[values["params_file"], {"use_sim_time": True, **rates, **tree}],
                remappings=[("/map", source)],
                **shared,
            )
            for name, package in SERVERS.items()
        ),
        Node(
            package="nav2_lifecycle_manager",
            executable="lifecycle_manager",
            parameters=[{"autostart": True, "node_names": list(SERVERS), "bond_timeout": 0.0}],
            **shared,
        ),
        *(
            Node(package="moonyard_ros", executable=name, **shared)
            for name in ["nav2_goals"] + ["obstacles"] * is_sensed
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    config = Path(get_package_share_directory("moonyard_bringup"), "config")
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "obstacles",
                default_value="hazard_map",
                choices=["hazard_map", "points"],
                description="The true hazards, or those that the lidar has seen.",
            ),
            DeclareLaunchArgument(
                "real_time_factor", default_value="1", description="The simulator's."
            ),
            DeclareLaunchArgument(
                "params_file",
                default_value=str(config / "nav2.yaml"),
                description="Nav2's parameters.",
            ),
            OpaqueFunction(function=nodes),
        ]
    )
