"""The services of ROS's `simulation_interfaces`, as a thin layer over the simulator's own."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from simulation_interfaces import srv
from simulation_interfaces.msg import EntityState, Result, SimulationState, SimulatorFeatures
from std_msgs.msg import Header

from moonyard.errors import MoonyardError
from moonyard_ros.messages import fill, fill_pose

if TYPE_CHECKING:
    from moonyard_ros.nodes.simulator import Simulator

FEATURES = (
    "ENTITY_STATE_GETTING SIMULATION_RESET SIMULATION_RESET_STATE SIMULATION_STATE_GETTING "
    "SIMULATION_STATE_SETTING SIMULATION_STATE_PAUSE STEP_SIMULATION_SINGLE STEP_SIMULATION_MULTIPLE"
)
MAX_STEPS = 100_000


class Refusal(MoonyardError):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class StandardServices:
    def __init__(self, simulator: "Simulator") -> None:
        self._simulator = simulator
        simulator.create_service(srv.GetSimulatorFeatures, "get_simulator_features", _features)
        self._serve(srv.ResetSimulation, "reset_simulation", self._reset)
        self._serve(srv.StepSimulation, "step_simulation", self._step)
        self._serve(srv.GetSimulationState, "get_simulation_state", self._get_state)
        self._serve(srv.SetSimulationState, "set_simulation_state", self._set_state)
        self._serve(srv.GetEntities, "get_entities", self._get_entities)
        self._serve(srv.GetEntitiesStates, "get_entities_states", self._get_entities_states)
        self._serve(srv.GetEntityState, "get_entity_state", self._get_entity_state)

    def _serve(self, kind: Any, name: str, handle: Callable[[Any, Any], None]) -> None:
        def answer(request: Any, response: Any) -> Any:
            try:
                handle(request, response)
                response.result.result = Result.RESULT_OK
            except Exception as error:  # No request may end the simulator.
                code = getattr(error, "code", Result.RESULT_OPERATION_FAILED)
                response.result = Result(result=code, error_message=str(error))
            return response

        self._simulator.create_service(kind, name, answer)

    def _reset(self, request: Any, _: Any) -> None:
        if request.scope not in (request.SCOPE_DEFAULT, request.SCOPE_STATE):
            reason = "the clock never goes back, and nothing is spawned. Use SCOPE_STATE."
            raise Refusal(Result.RESULT_FEATURE_UNSUPPORTED, reason)
        self._simulator.replay()

    def _step(self, request: Any, _: Any) -> None:
        if request.steps > MAX_STEPS:
            raise MoonyardError(f"steps: the limit is {MAX_STEPS:,}.")
        for _ in range(request.steps):
            self._simulator.step_once()

    def _get_state(self, _: Any, response: Any) -> None:
        is_paused = self._simulator.step_mode.lockstep
        response.state.state = (
            SimulationState.STATE_PAUSED if is_paused else SimulationState.STATE_PLAYING
        )

    def _set_state(self, request: Any, _: Any) -> None:
        state, mode = request.state.state, self._simulator.step_mode
        if state not in (
            SimulationState.STATE_PLAYING,
            SimulationState.STATE_PAUSED,
            SimulationState.STATE_STOPPED,
        ):
            raise Refusal(
                Result.RESULT_FEATURE_UNSUPPORTED, "the state can be playing, paused or stopped."
            )
        mode.pause(state != SimulationState.STATE_PLAYING)
        if state == SimulationState.STATE_STOPPED:
            self._simulator.replay()

    def _get_entities(self, request: Any, response: Any) -> None:
        response.entities = list(self._states(request.filters))

    def _get_entities_states(self, request: Any, response: Any) -> None:
        states = self._states(request.filters)
        response.entities, response.states = list(states), list(states.values())

    def _get_entity_state(self, request: Any, response: Any) -> None:
        if request.entity not in (states := self._states()):
            raise Refusal(Result.RESULT_NOT_FOUND, f"there is no robot or prop '{request.entity}'.")
        response.state = states[request.entity]

    def _states(self, filters: Any = None) -> dict[str, EntityState]:
        """Return the states of the robots and props whose names pass the filters."""
        if filters and (filters.categories or filters.tags.tags or filters.bounds.type):
            raise Refusal(
                Result.RESULT_FEATURE_UNSUPPORTED, "entities can be filtered only by name."
            )
        try:
            pattern = re.compile(filters.filter if filters else "")
        except re.error as error:
            raise MoonyardError(f"filter: {error}.") from None
        episode, states = self._simulator.running(), {}
        stamp, props = (
            self._simulator.topics.instance.stamp(episode.state.time),
            episode.state.props,
        )
        for name, body in {**episode.state.bodies, **{name: props[name] for name in props}}.items():
            if pattern.search(name):
                states[name] = state = EntityState(header=Header(stamp=stamp, frame_id="map"))
                fill_pose(state.pose, body.pose)
                fill(state.twist.linear, body.linear_velocity)
                fill(state.twist.angular, body.angular_velocity)
        return states


def _features(_: Any, response: Any) -> Any:
    response.features.features = [getattr(SimulatorFeatures, name) for name in FEATURES.split()]
    return response
