"""Low-level controllers, which convert a robot's controls to engine commands.

They also apply the episode's randomized conditions, such as delays and faults, which are not in the
robot's description. Engines know nothing about controllers.
"""

from moonyard.control.robot import RobotController

__all__ = ["RobotController"]
