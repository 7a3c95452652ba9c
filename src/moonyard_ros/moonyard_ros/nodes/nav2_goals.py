"""The node that gives each episode's goal to Nav2, and clears what it knows of the last world."""

import time
from typing import Any

from geometry_msgs.msg import Point, PoseStamped, PoseWithCovarianceStamped
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from nav2_msgs.action import NavigateToPose
from nav2_msgs.srv import ClearEntireCostmap
from rclpy.action import ActionClient
from std_srvs.srv import Empty

from moonyard_ros.nodes.base import InstanceNode, run
from moonyard_ros.standard_messages import LATCHED

COSTMAPS = ("global_costmap", "local_costmap")
POLL, PATIENCE = 0.2, 3.0
"""The seconds between two polls of Nav2, and the timeout of a request."""


class Nav2Goals(InstanceNode):
    def __init__(self) -> None:
        super().__init__("nav2_goals")
        self._navigator = ActionClient(self, NavigateToPose, "navigate_to_pose")
        self._state = self.create_client(GetState, "bt_navigator/get_state")
        self._maps: list[Any] = [
            self.create_client(Empty, "obstacles/clear"),
            *(
                self.create_client(ClearEntireCostmap, f"{one}/clear_entirely_{one}")
                for one in COSTMAPS
            ),
        ]
        self._goal: Point | None = None
        self._unsent: PoseStamped | None = None
        self._starts, self._asked = 0, -PATIENCE
        self.create_subscription(PoseWithCovarianceStamped, "initialpose", self._on_start, LATCHED)
        self.create_subscription(PoseStamped, "goal", self._on_goal, LATCHED)
        self.create_timer(POLL, self._poll)

    def _on_start(self, _: PoseWithCovarianceStamped) -> None:
        self._starts += 1
        if self._starts > 1:
            self._goal = None  # The same seed has the same goal again.
            for client in (client for client in self._maps if client.service_is_ready()):
                client.call_async(client.srv_type.Request())

    def _on_goal(self, goal: PoseStamped) -> None:
        if goal.pose.position != self._goal:  # The same goal is repeated with new stamps.
            self._goal, self._unsent = goal.pose.position, PoseStamped(pose=goal.pose)
            self._unsent.header.frame_id = goal.header.frame_id

    def _poll(self) -> None:
        """Send the goal once Nav2 is active. It takes the place of any earlier one."""
        is_ready = self._state.service_is_ready() and self._navigator.server_is_ready()
        if self._unsent and is_ready and time.monotonic() > self._asked + PATIENCE:
            self._asked = time.monotonic()
            self._state.call_async(GetState.Request()).add_done_callback(self._on_state)

    def _on_state(self, answer: Any) -> None:
        if (
            not (goal := self._unsent)
            or answer.result().current_state.id != State.PRIMARY_STATE_ACTIVE
        ):
            self._asked = -PATIENCE
            return

        def on_answer(handle: Any) -> None:
            self._asked = -PATIENCE
            if handle.result().accepted and self._unsent is goal:
                self._unsent = None

        self._navigator.send_goal_async(NavigateToPose.Goal(pose=goal)).add_done_callback(on_answer)


def main() -> None:
    run(Nav2Goals)


if __name__ == "__main__":
    main()
