"""The node that shows an instance in Gazebo's GUI, and follows it to each new world."""

import math
from functools import partial

import numpy as np
from moonyard_interfaces.msg import Episode, Props
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState

from moonyard.engines.gazebo.gui import GazeboGui
from moonyard.envs.episode import robot_names
from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.robots import load_robot
from moonyard.state import NO_PROPS, BodyState, State
from moonyard.tasks.cameras import chase_camera, external_camera
from moonyard.world import load_world
from moonyard.world.camera import Camera
from moonyard_ros.messages import to_pose, to_prop_states, xyz
from moonyard_ros.nodes.base import InstanceNode, run
from moonyard_ros.standard_messages import LATCHED
from moonyard_ros.topics.settings import robot_prefix

REFRESH = 0.05
"""The seconds between two updates of the window."""


class Viewer(InstanceNode):
    """Mirrors an instance. It only subscribes, so it can start and stop while the instance runs."""

    def __init__(self) -> None:
        super().__init__("viewer")
        self._robot = load_robot(self.declare("robot", "rover", "The same as the simulator's."))
        self._names = robot_names(self.declare("robots", 1, "The same as the simulator's."))
        self._window = GazeboGui()
        self._poses: dict[str, Pose] = {}
        self._joints = dict.fromkeys(self._names, np.zeros(0))
        self._unseen: Episode | None = None
        self.create_subscription(Episode, "episode", self._on_episode, LATCHED)
        self._number, self._props = 0, NO_PROPS
        self.create_subscription(Props, "props", self._on_props, 1)
        plain_names = self.declare("plain_names", False, "The same as the simulator's.")
        for name in self._names:
            prefix = robot_prefix(name, plain_names)
            self.create_subscription(
                Odometry, f"{prefix}ground_truth", partial(self._on_pose, name), 1
            )
            self.create_subscription(
                JointState, f"{prefix}joint_states", partial(self._on_joints, name), 1
            )
        self.create_timer(REFRESH, self._refresh)

    def destroy_node(self) -> None:
        self._window.close()
        super().destroy_node()

    def _on_episode(self, episode: Episode) -> None:
        self._unseen = episode
        self._poses = dict(zip(episode.robots, map(to_pose, episode.starts), strict=True))

    def _on_pose(self, name: str, truth: Odometry) -> None:
        self._poses[name] = to_pose(truth.pose.pose)

    def _on_joints(self, name: str, joints: JointState) -> None:
        self._joints[name] = np.array(joints.position)

    def _on_props(self, message: Props) -> None:
        if message.episode == self._number:  # Ignore props of a world that is not displayed.
            self._props = to_prop_states(message.props)

    def _refresh(self) -> None:
        if self._unseen:
            episode, self._unseen = self._unseen, None
            self._show(episode)
        if self._window.opened and not self._window.update(self._state()):
            self.get_logger().info("the window was closed")
            raise KeyboardInterrupt

    def _show(self, episode: Episode) -> None:
        if list(episode.robots) != self._names:
            raise MoonyardError(
                f"robots: the instance has {len(episode.robots)}. Use the same number."
            )
        try:
            world = load_world(episode.bundle)
        except MoonyardError as error:  # The bundle is gone if episodes outpace the viewer.
            self.get_logger().warning(f"skipping episode {episode.number}: {error}")
            return
        bodies = [self._robot.body(name, self._poses[name]) for name in self._names]
        start, goals = bodies[0].pose.position, [xyz(goal) for goal in episode.goals]
        if self._robot.is_driven:
            camera = chase_camera(world, self._robot, Camera.looking(start, goals[0]).pose, 2.0)
        else:
            radius = max(0.6 * math.dist(start, goals[0]), 1.5 * self._robot.radius)
            camera = external_camera(Pose(), np.add(start, goals[0]) / 2, radius, (1, 1, 0.6))
            goals = []  # A goal flag would hide a peg or float in space.
        self._window.show(world, bodies, goals, camera.pose)
        self._number, self._props = episode.number, NO_PROPS

    def _state(self) -> State:
        still = np.zeros(3)
        return State(
            0.0,
            {
                name: BodyState(self._poses[name], still, still, joints, joints)
                for name, joints in self._joints.items()
            },
            self._props,
        )


def main() -> None:
    run(Viewer)


if __name__ == "__main__":
    main()
