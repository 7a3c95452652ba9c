"""The choices about topics that the simulator's parameters and a stack file have in common."""

from typing import Annotated

from pydantic import Field

from moonyard.config import Config
from moonyard.errors import MoonyardError


class TopicSettings(Config):
    cmd_vel_timeout: Annotated[float, Field(gt=0, le=1e6)] = 0.5
    """The simulated seconds after which a robot with no new command stops."""
    enable_stamped_cmd_vel: bool = False
    """Whether twists and wrenches come stamped."""
    publish_map_frame: bool = True
    """Whether tf has the true map → odom. It is privileged."""
    planar_map_frame: bool = False
    """Whether map → odom has only x, y and yaw, as that of a 2D localizer does."""
    publish_odom_frame: bool = True
    """Whether tf has the wheels' odom → base_link."""

    def check(self, period: float) -> None:
        if self.cmd_vel_timeout < period:
            raise MoonyardError(
                f"cmd_vel_timeout: should be from {period:g} to 1e6 s, not {self.cmd_vel_timeout!r}."
            )


def robot_prefix(name: str, plain_names: bool) -> str:
    """Return what the names of a robot's topics start with."""
    return "" if plain_names else f"{name}/"
