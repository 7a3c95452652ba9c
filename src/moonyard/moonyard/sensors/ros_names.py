"""ROS names used by both live simulations and recorded bags, relative to a robot's namespace."""

from moonyard.robots import Robot
from moonyard.robots.parts import Part


def command_topics(robot: Robot) -> dict[Part, str]:
    """Return the topic of each part that has controls. A name that is taken gets a prefix.

    Parts that are commanded joint by joint share their topic, since each message names its joints.
    """
    topics: dict[Part, str] = {}
    for part in robot.spans:
        is_taken = part.topic in topics.values() and part.message != "JointState"
        topics[part] = f"{part.name}/{part.topic}" if is_taken else part.topic
    return topics


def image_topics(camera: str, stream: str) -> tuple[str, str]:
    """Return the image and camera_info topics of a stream: color, depth, left, right or none."""
    folder = f"{camera}/{stream}".rstrip("/")
    return f"{folder}/image_raw", f"{folder}/camera_info"
