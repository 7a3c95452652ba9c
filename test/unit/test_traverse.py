"""Traverse's routes, its rules and its report."""

import base64
import io
import re
import warnings

import gymnasium
import numpy as np
import pytest
import yaml
from PIL import Image

import moonyard
from moonyard import DrawError, MoonyardError
from moonyard.agents.rollout import play
from moonyard.tasks import Traverse
from moonyard.tasks.built_in.traverse.expert import TraverseExpert
from moonyard.world.far_field import share_in_view
from support.recordings import run, sets
from support.tasks import brief

TRAVERSE = "moonyard/Traverse-v0"
RIDGE = {"type": "support.landforms:Ridge", "x": 1100, "height": 10, "half_width": 100}
PLAIN = {"terrain": {"size": 2000, "centre": [1000, 500], "layers": {"ridge": RIDGE}}}


def make(**arguments):
    return gymnasium.make(TRAVERSE, engine="mujoco", **arguments)


def own(waypoints, elevation=3, ridge=RIDGE, **arguments):
    keys = {"task.waypoints": waypoints, "sun": {"elevation": elevation, "azimuth": 0}}
    return make(
        scenario="flat", overrides=PLAIN | keys | {"terrain.layers.ridge": ridge}, **arguments
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_drawn_route_is_long_and_gentle_and_has_a_waypoint_in_shadow(seed):
    env = make()
    env.reset(seed=seed)
    task, world = env.unwrapped.robot_episode.task, env.unwrapped.world
    route = np.array(task.report_data()["route"])
    lengths = np.hypot(*np.diff(route, axis=0).T)
    assert 500 <= lengths.sum() <= 2000
    rises = np.diff(world.height_at(*route.T))[lengths > 0] / lengths[lengths > 0]
    assert np.degrees(np.arctan(np.quantile(abs(rises), 0.98))) < task.robot.drive.limits.slope
    sun, radius = world.sky.at(0).sun, world.sky.sun_radius
    assert (
        min(share_in_view(world, np.add(one, (0, 0, 0.6)), sun, radius) for one in task.waypoints)
        == 0
    )


def test_own_waypoints_are_in_the_sites_coordinates_and_are_visited_in_order():
    env = own([[850, 500], [860, 500], [860, 490]])
    goals = []
    agent = moonyard.make_agent("expert", env)
    rollout = play(
        env, agent, 0, lambda: goals.append(tuple(env.unwrapped.robot_episode.task.goal))
    )
    assert rollout.outcome == "success" and rollout.metrics["waypoints"] == 2
    assert rollout.track[0, :2] == pytest.approx([-150, 0])
    assert list(dict.fromkeys(goals)) == [(-140, 0, 0), (-140, -10, 0)]


def test_a_route_that_cannot_be_driven_is_refused_with_the_reason():
    wall = RIDGE | {"height": 50}
    with pytest.raises(DrawError, match=r"no way to waypoint 1 stays under 15\.0°"):
        own([[900, 500], [1300, 500]], 80, wall).reset(seed=0)
    with pytest.raises(DrawError, match="the battery would fall below 15%"):
        own([[700, 500], [980, 100], [980, 900]], -5).reset(seed=0)
    with pytest.raises(MoonyardError, match=r"\[-140.0, 0.0\] is 140 m outside the world"):
        own([[850, 500], [-140, 0]]).reset(seed=0)
    with pytest.raises(MoonyardError, match="needs a battery"):
        make(robot="rover")
    with pytest.raises(MoonyardError, match=r"terrain\.size of 167 m"):
        make(scenario="moon_south_pole")


def test_a_route_that_outlasts_the_time_limit_gives_a_warning(tmp_path):
    keys = {"extends": "polar_rover", "limits": {"speed": 0.01}, "power": {"capacity": 500}}
    (tmp_path / "slow.yaml").write_text(yaml.safe_dump(keys))
    with pytest.warns(UserWarning, match=r"task\.time_limit: .* Raise it to 60000 s"):
        own([[700, 500], [900, 500]], robot=tmp_path / "slow.yaml").reset(seed=0)  # 25,000 s
    with warnings.catch_warnings():
        warnings.filterwarnings("error", r"task\.time_limit")
        own([[700, 500], [850, 500]], robot=tmp_path / "slow.yaml").reset(seed=0)  # 18,750 s


class WithBonus(Traverse):
    class Settings(Traverse.Settings):
        bonus: float = 1.0


def test_a_subclass_can_have_settings_of_its_own():
    env = make(overrides={"task.type": f"{__name__}:WithBonus", "task.bonus": 2})
    assert env.unwrapped.observation_space.shape == (440,)


@pytest.mark.slow
def test_the_expert_charges_before_a_shadow_and_fails_there_if_it_ignores_the_battery(
    tmp_path, monkeypatch
):
    keys = {"extends": "polar_rover", "power": {"capacity": 2, "charge": 0.25}}
    (tmp_path / "robot.yaml").write_text(yaml.safe_dump(keys))
    env = own([[880, 500], [965, 500]], robot=tmp_path / "robot.yaml")  # The shadow starts at 915.
    careful = play(env, moonyard.make_agent("expert", env), 0)
    assert careful.outcome == "success" and 0.15 < careful.metrics["in_shadow"] < 0.5
    monkeypatch.setattr(TraverseExpert, "heeds_battery", False)
    careless = play(env, moonyard.make_agent("expert", env), 0)
    assert careless.outcome == "battery_empty" and careless.duration < careful.duration


@pytest.mark.slow
def test_the_report_maps_a_traverse(tmp_path):
    keys = "--engine", "mujoco", "--episodes", 1, "--workers", 1, *sets(brief(TRAVERSE))
    summary = run("evaluate", "Traverse-v0", "--agent", "expert", *keys, "--out", tmp_path / "out")
    assert summary["outcomes"] == {"success": 1}
    (page,) = (tmp_path / "out").glob("*.html")
    (picture,) = re.findall(r"data:image/jpeg;base64,([^\"]+)", page.read_text())
    red, green, blue = np.moveaxis(
        np.array(Image.open(io.BytesIO(base64.b64decode(picture))), int), 2, 0
    )
    assert (blue > red + 30).mean() > 0.01  # shadows
    assert (green > blue + 30).sum() > 200  # the track
