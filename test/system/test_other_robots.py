"""Robots other than plain rovers under ROS 2: their own topics, and the same episodes as without it."""

from contextlib import closing

import gymnasium
import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Twist, Vector3, Vector3Stamped, Wrench
from moonyard_interfaces.msg import Metrics, RadioLinks, Wheels, Zones
from moonyard_interfaces.srv import Step
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import BatteryState, Image, JointState
from std_msgs.msg import Bool, Float64

import moonyard
from moonyard.agents.rollout import play
from moonyard_ros.launch.processes import Instance
from support.processes import ROOT


def drive(name, steps, **arguments):
    with gymnasium.make(f"moonyard/{name}-v0", **arguments) as env:
        observations = [env.reset(seed=2)[0]]
        expert = moonyard.make_agent("expert", env)
        for _ in range(steps):
            observations.append(env.step(expert(observations[-1]))[0])
        return np.array(observations).tolist(), env.unwrapped.robot_episode.body


def command(client, namespace, kind, topic, message):
    client.publisher(kind, f"{namespace}/robot/{topic}").publish(message)
    client.idle(0.2)


def test_a_helicopter_climbs_by_cmd_vel(client):
    with closing(Instance("/sky", task="fly", cmd_vel_timeout=10)):
        client.reset("/sky", seed=2)
        collective = client.listen(Float64, "/sky/robot/collective")
        command(client, "/sky", Twist, "cmd_vel", Twist(linear=Vector3(z=1.0)))
        (state,) = client.step("/sky", 40).robots
        assert state.twist.linear.z == pytest.approx(1, abs=0.05)
        client.until(lambda: len(collective) == 40)
        assert 0.3 < collective[-1].data == state.collective < 1


def test_an_excavator_digs_by_topics_and_its_ruts_reach_gymnasium(client):
    with closing(Instance("/pit", task="excavate", cmd_vel_timeout=20)):
        client.reset("/pit", seed=2)
        zones = client.listen(Zones, "/pit/robot/zones", latched=True)
        kinds = {"payload": Float64, "wheels": Wheels, "metrics": Metrics}
        payload, wheels, metrics = (client.listen(k, f"/pit/robot/{n}") for n, k in kinds.items())
        lowered = JointState(name=["lift", "tilt"], position=[0.46, -0.11])
        command(client, "/pit", JointState, "joint_commands", lowered)
        client.step("/pit", 25)
        command(client, "/pit", Twist, "cmd_vel", Twist(linear=Vector3(x=0.2)))
        client.step("/pit", 20)
        client.until(lambda: zones and len(payload) == len(wheels) == len(metrics) == 45)
        assert [(one.name, one.radius) for one in zones[-1].zones] == [("dig", 1.3), ("berm", 0.7)]
        assert payload[0].data == 0 < 3 < payload[-1].data
        assert wheels[-1].names[0] == "front_left_axle"
        assert max(wheels[-1].sinkage) > 0.003 and max(wheels[-1].slip) > 0.02
        assert dict(zip(metrics[-1].names, metrics[-1].values, strict=True))["energy"] > 1

        remote, body = drive("Excavate", 40, engine="ros", namespace="/pit")
    direct, same = drive("Excavate", 40, engine="gazebo")
    assert remote == direct  # The height scans include the ruts.
    assert body.wheels.torque.tolist() == same.wheels.torque.tolist() != [0] * 4


def test_a_spacecraft_burns_by_cmd_wrench_and_by_gymnasium(client):
    with closing(Instance("/space", task="rendezvous")):
        (before,) = client.reset(
            "/space", scenario="extends: orbit\nphysics: {mass_scale: 1}"
        ).robots
        fuel = client.listen(Float64, "/space/robot/fuel")
        command(client, "/space", Wrench, "cmd_wrench", Wrench(force=Vector3(x=6.0)))
        (after,) = client.step("/space", 8).robots  # the command is stale after five
        gained = [getattr(after.twist.linear, k) - getattr(before.twist.linear, k) for k in "xyz"]
        assert np.linalg.norm(gained) == pytest.approx(6 / 60 * 0.5, rel=0.01)
        client.until(lambda: len(fuel) == 8)
        assert 2 - fuel[-1].data == pytest.approx(6 * 0.5 / (70 * 9.80665), rel=0.01)

        remote, body = drive("Rendezvous", 10, engine="ros", namespace="/space")
    assert body.fuel < 2
    assert remote == drive("Rendezvous", 10, engine="gazebo")[0]


def test_an_arm_follows_ee_twist_and_gripper_and_grasps_for_gymnasium(client):
    with closing(Instance("/bench", task="peg_in_hole", cmd_vel_timeout=10)):
        episode = client.reset("/bench", seed=2).episode
        assert "peg_0" in [prop.name for prop in moonyard.load_world(episode.bundle).props]
        poses = client.listen(PoseStamped, "/bench/robot/ee_pose")
        joints = client.listen(JointState, "/bench/robot/joint_states")
        depths = client.listen(Image, "/bench/robot/wrist_camera/depth/image_raw")
        command(client, "/bench", Twist, "ee_twist", Twist(linear=Vector3(z=0.05)))
        command(client, "/bench", Bool, "gripper", Bool(data=True))
        client.step("/bench", 15)
        client.until(lambda: len(poses) == len(joints) == 15 and depths)
        assert poses[14].pose.position.z - poses[4].pose.position.z == pytest.approx(
            0.05, abs=0.002
        )
        assert joints[-1].position[-2:].tolist() == pytest.approx([0, 0], abs=0.002)
        assert depths[-1].header.frame_id == "sensor_wrist_camera_optical"

        _, body = drive("PegInHole", 40, engine="ros", namespace="/bench")
    assert body.holding == "peg_0"


def test_a_task_of_ones_own_runs_in_the_simulator_too(monkeypatch):
    monkeypatch.chdir(ROOT)
    options = {"scenario": "examples/battery.yaml", "overrides": {"task.capacity": 10}}
    with gymnasium.make("moonyard/Navigate-v0", engine="ros", **options) as env:
        outcome = play(env, moonyard.make_agent("expert", env), 2).outcome
        (there,) = env.unwrapped.core.engine.start().call(Step, "step").robots
    assert outcome == there.outcome == "flat"
    assert len(there.observation) == env.observation_space.shape[0]


def test_a_polar_rover_publishes_its_battery_links_sky_and_moving_maps(client):
    with closing(Instance("/pole", task="traverse", engine="mujoco", cmd_vel_timeout=100)):
        reset = client.reset("/pole", seed=2)
        world, start = moonyard.generate("moon_polar_traverse", 2), reset.episode.starts[0].position
        assert reset.physics.sun_elevation == world.settings.sun.elevation > 1
        maps = ("hazard_map", "coarse_costs", "coarse_sunlight")
        fine, coarse, light = (
            client.listen(OccupancyGrid, f"/pole/{k}", latched=True) for k in maps
        )
        kinds = {
            "battery_state": BatteryState,
            "radio": RadioLinks,
            "sun_direction": Vector3Stamped,
        }
        battery, radio, sun = (client.listen(k, f"/pole/robot/{n}") for n, k in kinds.items())
        command(client, "/pole", Twist, "cmd_vel", Twist(linear=Vector3(x=0.6)))
        client.step("/pole", 200)
        client.until(lambda: len(battery) == len(radio) == len(sun) == 200 and len(fine) == 2)
        assert battery[-1].capacity == pytest.approx(5 / 24) and battery[-1].present
        drained = (battery[-1].charge - battery[0].charge) * 3600
        assert drained == pytest.approx(0.1 * sum(one.current for one in battery[1:]), abs=0.05)
        assert radio[0].lander
        assert sun[0].vector.z == pytest.approx(
            world.sky.at(0.1, start.x, start.y).sun[2], abs=1e-6
        )
        corners = np.array(
            [[one.info.origin.position.x, one.info.origin.position.y] for one in fine]
        )
        assert corners[0] + 32 == pytest.approx([start.x, start.y], abs=0.3)
        assert np.linalg.norm(corners[1] - corners[0]) == pytest.approx(8, abs=0.4)
        assert coarse[0].info.resolution == 5 and {0, 100} <= set(light[0].data)

        remote, body = drive("Traverse", 10, engine="ros", namespace="/pole")
    assert body.battery.used > 0
    assert remote == drive("Traverse", 10, engine="mujoco")[0]
