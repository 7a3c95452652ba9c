"""The ROS names that a live instance and a recorded bag share, under a robot's namespace."""

from moonyard.robots import Arm, Robot, Spacecraft

GRIPPER = "gripper"


def command_topic(robot: Robot) -> str:
    if isinstance(robot, Spacecraft):
        return "cmd_wrench"
    return "ee_twist" if isinstance(robot, Arm) else "cmd_vel"


def image_topics(camera: str, depth: bool) -> tuple[str, str]:
    """Those of the pictures and of their calibration."""
    folder = f"{camera}/{'depth' if depth else 'color'}"
    return f"{folder}/image_raw", f"{folder}/camera_info"
