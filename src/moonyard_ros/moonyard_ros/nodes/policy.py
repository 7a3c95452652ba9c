"""The node that drives one robot with a trained policy, from topics alone."""

from moonyard.agents.learned import action_sizes
from moonyard.agents.shipped import policy_for
from moonyard.errors import MoonyardError
from moonyard.tasks.built_in.navigate.task import Navigate
from moonyard.tasks.registry import find_task, load_task
from moonyard_ros.nodes.base import InstanceNode, run
from moonyard_ros.policy.from_observation import ObservationDriver
from moonyard_ros.policy.from_scan import ScanDriver


class PolicyNode(InstanceNode):
    """It uses message stamps and no clock, so it also works in lockstep."""

    def __init__(self) -> None:
        super().__init__("policy")
        declare = self.declare
        source = declare("policy", "pretrained", "A policy's file or folder.")
        named = declare("task", "", "The task. Empty: the policy's own, or else navigate.")
        policy = policy_for(source, load_task(named).task if named else None)
        spec = load_task(named) if named else find_task(policy.header.task or "navigate")
        robot = spec.load_robot(declare("robot", spec.robot, "A built-in robot or a YAML file."))
        tolerance = declare("goal_tolerance", 0.4, "Stop this many metres from the goal.")
        is_stamped = declare("enable_stamped_cmd_vel", False, "Use stamped twists and wrenches.")
        located = declare(
            "odometry_topic", "ground_truth", "The topic with the robot's pose in the goal's frame."
        )
        # The core's check_policy would be too strict. The node cannot see a scenario's task.type,
        # which may add readings, and for Navigate it builds the observation itself.
        trained = find_task(policy.header.task or spec).task
        if not issubclass(spec.task, trained):
            raise MoonyardError(f"policy: was trained for {trained.__name__}, not {spec.name}.")
        if policy.action_size not in action_sizes(robot):
            raise MoonyardError(
                f"policy: gives {policy.action_size} numbers, and {robot.source} has "
                f"{len(robot.controls)} controls."
            )
        if trained is Navigate and policy.shapes == {
            "state": Navigate.observation_space(robot).shape
        }:
            if not robot.is_driven:
                raise MoonyardError(
                    f"robot: this needs wheels or a walking policy, and {robot.summary}."
                )
            if "height_scan" not in spec.task.column(robot, "name"):
                raise MoonyardError(
                    f"policy: was trained for Navigate, and {spec.name} has no height scan."
                )
            self._driver: object = ScanDriver(self, policy, robot, is_stamped, located, tolerance)
        else:
            self._driver = ObservationDriver(self, policy, robot, is_stamped)


def main() -> None:
    run(PolicyNode)


if __name__ == "__main__":
    main()
