"""A live instance with plain names, on MuJoCo, and the node that finds obstacles in its clouds."""

import subprocess
import sys
import time

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import OccupancyGrid, Odometry
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage

import moonyard
from moonyard.state import Pose
from moonyard_ros.messages import to_pose, xyz
from support.client import seconds
from support.processes import ROOT


@pytest.fixture(scope="module", autouse=True)
def instance(tmp_path_factory):
    parameters = tmp_path_factory.mktemp("plain") / "nodes.yaml"
    text = (ROOT / "config/nodes.yaml").read_text()
    parameters.write_text(text.replace("planar_map_frame: false", "planar_map_frame: true"))
    words = "plain_names:=true engine:=mujoco realtime:=false real_time_factor:=0.5"
    words += f" params_file:={parameters}"
    with subprocess.Popen(
        [sys.executable, "-m", "moonyard_ros.launch.standalone", *words.split()]
    ) as launch:
        yield
        launch.terminate()


def transforms(message):
    return {
        one.child_frame_id: Pose(
            xyz(one.transform.translation), (*xyz(one.transform.rotation), one.transform.rotation.w)
        )
        for one in message.transforms
    }


def cells(grid):
    """The x, y and value of each cell but those at the edge."""
    rows, columns = np.indices((grid.info.height, grid.info.width)) + 0.5
    corner, cell = grid.info.origin.position, grid.info.resolution
    every = corner.x + cell * columns, corner.y + cell * rows, np.reshape(grid.data, rows.shape)
    return [one[1:-1, 1:-1] for one in every]


def test_the_frames_suit_a_planar_navigator_and_the_goal_stays_recent(client):
    client.reset("", seed=3)
    tf, truths = client.listen(TFMessage, "/tf"), client.listen(Odometry, "/ground_truth")
    client.publisher(Twist, "/cmd_vel").publish(Twist())
    client.step("", 120)
    client.until(lambda: len(tf) == len(truths) == 120)
    frames, true = transforms(tf[-1]), to_pose(truths[-1].pose.pose)
    base = frames["odom"] @ frames["base_link"]
    assert [*base.position, base.heading, base.tilt] == pytest.approx(
        [*true.position[:2], 0, true.heading, 0], abs=1e-6
    )
    assert true.tilt > 0.01
    static, goals = (
        client.listen(TFMessage, "/tf_static", True),
        client.listen(PoseStamped, "/goal", True),
    )
    client.until(lambda: static and goals)
    assert transforms(static[0])["base_footprint"].position == pytest.approx((0, 0, -0.15))
    assert seconds(truths[-1].header.stamp) - seconds(goals[-1].header.stamp) <= 5


def test_the_hazard_costs_tell_slopes_from_rocks(client):
    client.reset("", seed=3)
    maps = [client.listen(OccupancyGrid, f"/hazard_{name}", True) for name in ("map", "costs")]
    client.until(lambda: all(maps))
    (_, _, occupied), (x, y, costs) = (cells(one[-1]) for one in maps)
    assert np.array_equal(costs >= 90, occupied == 100) and (costs == 90).any()
    rocks = moonyard.generate("moon_crater_field", 3).rocks
    tall, is_rock = rocks[rocks["exposed"] > 0.08], costs == 100
    gaps = (
        np.hypot(x[is_rock, None] - tall["x"], y[is_rock, None] - tall["y"]) - tall["diameter"] / 2
    )
    assert gaps.min(axis=1).max() < 0.2 and gaps.min(axis=0).max() < 0.35
    assert set(maps[1][-1].data[:128]) == {100}


def test_real_time_is_no_faster_than_its_factor(client):
    client.reset("", seed=3)
    ticks = client.listen(Clock, "/clock")
    started = time.monotonic()
    client.set("/simulator", "realtime", True)
    client.until(lambda: len(ticks) >= 10)
    elapsed = time.monotonic() - started
    client.set("/simulator", "realtime", False)
    assert elapsed > 1.9


def test_the_obstacle_node_finds_the_tall_rocks_along_a_drive(client):
    scenario = "extends: moon_mare\nterrain: {rocks: {law: surveyor_1, density: 4}}"
    client.reset("", seed=5, scenario=scenario)
    with subprocess.Popen([sys.executable, "-m", "moonyard_ros.nodes.obstacles"]) as node:
        try:
            maps, commands = (
                client.listen(OccupancyGrid, "/obstacle_map"),
                client.publisher(Twist, "/cmd_vel"),
            )
            client.until(lambda: client.step("") and maps)
            command, track = Twist(), []
            command.linear.x, command.angular.z = 0.5, 0.3
            for _ in range(24):
                commands.publish(command)
                count = len(maps)
                track.append(xyz(client.step("", 5).robots[0].pose.position)[:2])
                client.until(lambda count=count: len(maps) > count)
        finally:
            node.terminate()
    overrides = {"terrain.rocks.law": "surveyor_1", "terrain.rocks.density": 4}
    rocks, (x, y, costs) = moonyard.generate("moon_mare", 5, overrides).rocks, cells(maps[-1])
    gaps = (
        np.hypot(x[costs == 100, None] - rocks["x"], y[costs == 100, None] - rocks["y"])
        - rocks["diameter"] / 2
    )
    ranges = np.hypot(*(np.array(track).T[..., None] - np.array([rocks["x"], rocks["y"]])[:, None]))
    wanted = (rocks["exposed"] > 0.08) & (((ranges > 1.9) & (ranges < 3.5)).sum(axis=0) >= 4)
    assert wanted.sum() >= 8 and (gaps[:, wanted].min(axis=0) < 0.1).mean() > 0.85
    assert (gaps[:, rocks["exposed"] > 0.04].min(axis=1) < 0.3).mean() > 0.9


def test_the_standard_simulation_interfaces_drive_the_instance(client):
    srv = pytest.importorskip("simulation_interfaces.srv")
    from simulation_interfaces.msg import EntityFilters, Result, SimulationState

    def call(name, code=Result.RESULT_OK, **fields):
        response = client.call(getattr(srv, name.title().replace("_", "")), f"/{name}", **fields)
        assert response.result.result == code, response.result.error_message
        return response

    start = client.reset("", seed=3).robots[0].pose
    assert client.call(srv.GetSimulatorFeatures, "/get_simulator_features").features.features
    first = call("get_entity_state", entity="robot").state
    call("step_simulation", steps=7)
    (later,) = call("get_entities_states").states
    assert seconds(later.header.stamp) - seconds(first.header.stamp) == pytest.approx(0.7)
    assert first.pose == start != later.pose
    call("reset_simulation")
    assert call("get_entity_state", entity="robot").state.pose == start
    call(
        "reset_simulation",
        Result.RESULT_FEATURE_UNSUPPORTED,
        scope=srv.ResetSimulation.Request.SCOPE_TIME,
    )
    call("get_entity_state", Result.RESULT_NOT_FOUND, entity="nobody")
    assert call("get_entities", filters=EntityFilters(filter="^x")).entities == []
    for state in SimulationState.STATE_PLAYING, SimulationState.STATE_PAUSED:
        call("set_simulation_state", state=SimulationState(state=state))
        assert call("get_simulation_state").state.state == state
