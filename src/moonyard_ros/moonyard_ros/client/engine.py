"""The engine behind `engine="ros"`, which steps an instance in lockstep through its services."""

from collections.abc import Sequence
from typing import Any

from geometry_msgs.msg import Pose
from moonyard_interfaces.srv import Act, DrawPhysics, Reset

from moonyard.engines.engine import CheckedCommand
from moonyard.engines.gazebo import bindings
from moonyard.engines.motors import Drives
from moonyard.engines.remote import RemoteEngine
from moonyard.errors import EngineError, MoonyardError
from moonyard.robots import Body
from moonyard.state import BodyState, PropStates
from moonyard.world import Scenario, World
from moonyard_ros import messages
from moonyard_ros.client.connection import Connection
from moonyard_ros.launch.namespace_lock import is_running
from moonyard_ros.launch.processes import full_namespace

STEP_TIMEOUT = 60.0


class RosEngine(RemoteEngine):
    def __init__(self, namespace: str | None = None, join: bool | None = None) -> None:
        """Configure the engine. The instance is started or joined on first use.

        Args:
            namespace: The instance's namespace. By default, a new instance takes the first free
                /env{i}, and `join=True` joins /env0.
            join: True always joins, and also finds an instance on another machine or in another
                container. False always starts an instance. None joins if an instance is running at
                `namespace` on this machine, and starts one otherwise.

        Raises:
            MoonyardError: `namespace` is not a valid ROS namespace.
            EngineError: An instance must be started, but Gazebo is not installed.
        """
        super().__init__()
        self._namespace = (
            full_namespace(namespace or "/env0") if join or namespace is not None else None
        )
        self._join = bool(self._namespace and is_running(self._namespace)) if join is None else join
        if not self._join:
            bindings.release()
        self._simulator: dict[str, Any] = {}
        self._connection: Connection | None = None
        self._number = 0

    def start(self) -> Connection:
        """Start or join the instance now instead of on first use, and return the connection.

        This does not wait for a new instance to be ready.
        """
        if self._connection is None:
            self._connection = Connection(self._namespace, self._join, self._simulator)
        return self._connection

    @property
    def namespace(self) -> str:
        return self.start().namespace

    def configure_remote(self, **arguments: Any) -> None:
        if "robot" in arguments:
            arguments["robot"] = arguments["robot"].source
        self._simulator |= arguments

    def own_scenario(self) -> Scenario | None:
        if not self._join:
            return None
        text = self._call(DrawPhysics, "draw_physics", hold=True).scenario
        return Scenario.from_text(text, f"the scenario of {self._namespace}")

    def draw(self, scenario: Scenario, seed: int) -> World:
        drawn = self._call(
            DrawPhysics, "draw_physics", seed=seed, scenario=scenario.to_text(), hold=True
        )
        return World.draw(messages.pinned(scenario, drawn.physics), seed)

    def _reset(self, world: World, bodies: Sequence[Body]) -> None:
        scenario = Scenario.of(world.settings).to_text()
        starts = [messages.fill_pose(Pose(), body.pose) for body in bodies]
        response = self._call(Reset, "reset", seed=world.seed, scenario=scenario, starts=starts)
        if response.physics != messages.physics_message(world.seed, world.parameters):
            raise MoonyardError(
                "the randomizer's parameters overrule this world's physics. Reset again."
            )
        self._number, self._ground_clock = response.episode.number, 1

    def _apply(self, checked: Sequence[CheckedCommand], drives: Sequence[Drives]) -> None:
        pairs = zip(self._bodies, checked, strict=True)
        self._actions = [messages.action_message(name, one.command) for name, one in pairs]

    def _run(self, updates: int) -> tuple[list[BodyState], PropStates]:
        """Take a whole control step, which is all that the simulator node offers."""
        fields = {"episode": self._number, "ground_clock": self._ground_clock}
        response = self._call(Act, "act", STEP_TIMEOUT, actions=self._actions, **fields)
        self.ground.apply(bytes(response.ground_changes))
        self._ground_clock = response.ground_clock
        robots = list(map(messages.to_body_state, response.robots, response.loads))
        return robots, messages.to_prop_states(response.props)

    def _call(self, *arguments: Any, **fields: Any) -> Any:
        try:
            return self.start().call(*arguments, **fields)
        except EngineError:
            self.close()  # The next reset then starts or joins an instance again.
            raise

    def close(self) -> None:
        super().close()
        if self._connection:
            self._connection.close()
        self._connection = None
