"""The control rate, sensors at rates of their own, and saved states."""

import math
import pickle
from copy import deepcopy

import gymnasium
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import moonyard
from moonyard.agents.rollout import play
from support.scenes import make
from support.tasks import ENV_IDS, WITH_EXPERTS, brief

QUIET = {"sensing.noise": 0, "sensing.bias": 0, "delay.observation": 0, "sensing.dropout": 0}


def rover_with(folder, sensors):
    (folder / "robot.yaml").write_text(f"extends: rover\nsensors: {sensors}")
    return folder / "robot.yaml"


def test_the_same_seconds_give_the_same_drive_and_reward_at_any_rate(engine_name):
    ends = []
    for rate in 10, 50:
        overrides = {"control.rate": rate, "task.time_limit": 3}
        with make(engine=engine_name, scenario="flat", overrides=overrides) as env:
            _, info = env.reset(seed=0)
            steps = total = 0
            while "outcome" not in info:
                _, reward, _, _, info = env.step([0.8, 0.3])
                steps, total = steps + 1, total + reward
        assert (steps, info["outcome"]) == (3 * rate, "timeout")
        ends.append([*info["position"], total])
    assert ends[1] == pytest.approx(ends[0], abs=0.01)


@pytest.mark.parametrize("name", WITH_EXPERTS)
def test_each_expert_also_succeeds_at_25_hz(name):
    with gymnasium.make(
        name, engine="mujoco", overrides={"control.rate": 25, **brief(name)}
    ) as env:
        assert play(env, moonyard.make_agent("expert", env), 2).outcome == "success"


def test_a_rate_that_cannot_be_met_is_refused_with_a_step_that_works(tmp_path):
    fast = rover_with(tmp_path, "{imu: {rate: 400}}")
    for arguments in {"overrides": {"control.rate": 30}}, {"robot": fast, "overrides": {}}:
        with pytest.raises(moonyard.MoonyardError, match=r"physics\.step.* to 0\.\d+") as caught:
            make(engine="mujoco", **arguments)
        step = str(caught.value).rpartition(" to ")[2].split()[0].rstrip(".,")
        arguments["overrides"]["physics.step"] = float(step)
        with make(engine="mujoco", scenario="flat", **arguments) as env:
            env.reset(seed=0)
            env.step([1, 0])
            assert env.unwrapped.now.time == pytest.approx(
                1 / arguments["overrides"].get("control.rate", 10)
            )


def test_a_100_hz_imu_integrates_to_the_attitude_over_a_30_s_drive(engine_name, tmp_path):
    robot = rover_with(tmp_path, "{imu: {rate: 100, pitch: 20, gyroscope_noise: 0}}")
    with make(engine=engine_name, robot=robot, sensors=["imu"], overrides=QUIET) as env:
        observation, _ = env.reset(seed=3)
        expert, samples = moonyard.make_agent("expert", env), []
        first = Rotation.from_quat(env.unwrapped.now.body.pose.orientation)
        for _ in range(300):
            observation, *_ = env.step(expert(observation))
            samples += observation["imu"][:, :3].tolist()
        last = Rotation.from_quat(env.unwrapped.now.body.pose.orientation)
    mount = Rotation.from_euler("y", 20, degrees=True)
    attitude = first * mount
    for spin in samples:
        attitude *= Rotation.from_rotvec(np.divide(spin, 100))
    assert len(np.unique(samples, axis=0)) > 2990  # It does not turn until it has landed.
    assert (first.inv() * last).magnitude() > 0.3
    assert math.degrees((attitude.inv() * last * mount).magnitude()) < 0.01


def test_a_fast_sensor_does_not_change_the_trajectory(engine_name, tmp_path):
    ends = []
    for sensors in [], ["imu"]:
        robot = rover_with(tmp_path, "{imu: {rate: 30}}")
        with make(engine=engine_name, robot=robot, sensors=sensors) as env:
            env.reset(seed=1)
            ends.append([env.step([1, 0.3])[4]["position"].tolist() for _ in range(20)])
    assert ends[0] == ends[1]


def vector(observation):
    return observation["state"] if isinstance(observation, dict) else observation


def continuation(env, actions):
    results = (env.step(action) for action in actions)
    return np.array([[*vector(observation), reward] for observation, reward, *_ in results])


@pytest.mark.parametrize("name", ENV_IDS)
def test_a_saved_state_continues_exactly_on_mujoco(name):
    with gymnasium.make(name, engine="mujoco") as env:
        observation, _ = env.reset(seed=2)
        agent = moonyard.make_agent("expert" if name in WITH_EXPERTS else "random", env)
        for _ in range(40):
            observation, *_ = env.step(agent(observation))
        saved, actions, latest = env.unwrapped.get_state(), [], observation
        for _ in range(15):
            actions.append(agent(latest))
            latest, *_ = env.step(actions[-1])
        assert np.array_equal(vector(env.unwrapped.set_state(saved)), vector(observation))
        first = continuation(env, actions)
        env.reset(seed=3)
        env.unwrapped.set_state(deepcopy(saved))
        assert np.array_equal(continuation(env, actions), first)
    assert np.array_equal(first[-1, :-1], vector(latest))


def test_a_saved_state_continues_closely_on_gazebo():
    with make(engine="gazebo") as env:
        env.reset(seed=2)
        continuation(env, [[1, 0.2]] * 20)
        saved, ends = env.unwrapped.get_state(), []
        start = env.unwrapped.now
        for _ in range(2):
            continuation(env, [[1, -0.2]] * 20)
            ends.append(env.unwrapped.now)
            env.unwrapped.set_state(saved)
    assert ends[0].time == ends[1].time == pytest.approx(4)
    assert math.dist(start.body.pose.position, ends[0].body.pose.position) > 0.5
    assert math.dist(*(end.body.pose.position for end in ends)) < 0.01


def test_a_state_is_refused_by_an_environment_of_another_kind():
    with make(engine="mujoco") as env, make(engine="mujoco", robot="rocker_bogie") as other:
        with pytest.raises(moonyard.MoonyardError, match="reset"):
            env.unwrapped.get_state()
        env.reset(seed=0)
        with pytest.raises(moonyard.MoonyardError, match="another robot"):
            other.unwrapped.set_state(env.unwrapped.get_state())
        with pytest.raises(moonyard.MoonyardError, match="cannot leave its process"):
            pickle.dumps(env.unwrapped.get_state())


def test_imu_observations_hold_every_sample_of_a_repeated_action_or_are_refused(tmp_path):
    arguments = {"engine": "mujoco", "sensors": ["imu"], "action_repeat": 3}
    with make(robot=rover_with(tmp_path, "{imu: {rate: 100}}"), **arguments) as env:
        assert env.reset(seed=0)[0]["imu"].shape == (30, 10)
    with pytest.raises(moonyard.MoonyardError, match=r"22\.5 samples.*Set it to 73\.3"):
        make(robot=rover_with(tmp_path, "{imu: {rate: 75}}"), **arguments)
