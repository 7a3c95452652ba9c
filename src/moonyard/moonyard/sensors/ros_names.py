"""ROS names used by both live simulations and recorded bags, relative to a robot's namespace."""

from moonyard.robots import Arm, Robot, Spacecraft

GRIPPER = "gripper"


def command_topic(robot: Robot) -> str:
    if isinstance(robot, Spacecraft):
        return "cmd_wrench"
    return "ee_twist" if isinstance(robot, Arm) else "cmd_vel"


def image_topics(camera: str, depth: bool) -> tuple[str, str]:
    """Return a camera's image topic and its camera_info topic."""
    folder = f"{camera}/{'depth' if depth else 'color'}"
    return f"{folder}/image_raw", f"{folder}/camera_info"
