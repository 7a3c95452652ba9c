"""The maps of the -v1 tasks hold what the robot's sensors could have seen, and nothing else."""

import math
from dataclasses import replace

import gymnasium
import numpy as np
import pytest

import moonyard
from moonyard.rendering.raycast import trace
from moonyard.robots import load_robot
from moonyard.robots.sensors import frame
from moonyard.state import BodyState, Moment
from moonyard.tasks import Navigate, NavigateV1
from moonyard.tasks.built_in.navigate_v1.task import GRIDS
from moonyard.tasks.ground.cost_to_go import cost_to_go
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.tasks.ground.surface import around, pose_on_ground, surface_heights
from moonyard.tasks.ground.visibility import CELL, Visibility
from moonyard.tasks.site_finding import PROBES
from moonyard.terrain.catalogues.rocks import ROCK

ROVER = load_robot("rover")
IDEAL = {"sensing": {"noise": 0, "bias": 0, "dropout": 0}, "delay": {"action": 0, "observation": 0}}


def moment(world, x, y, heading=0.0, time=0.0, robot=ROVER):
    pose = pose_on_ground(world, robot, x, y, heading)
    still = np.zeros(6 + 2 * len(robot.joint_names))
    return Moment(time, BodyState.from_array(np.r_[pose.position, pose.orientation, still]))


def with_rock(world, x, y, diameter, height):
    rock = np.array([(x, y, diameter, diameter, height, height, height, 0, 0)], ROCK)
    return replace(world, ground=replace(world.ground, rocks=rock))


def seen(visibility, now, *points):
    x, y = np.transpose(points).astype(float).copy()
    return visibility.seen(x, y, now).tolist()


def test_on_level_ground_the_blind_zone_is_that_of_the_lidar_and_the_camera():
    world = moonyard.generate("flat")
    visibility, now = Visibility(world, ROVER, 12.0), moment(world, 0, 0)
    visibility.look(now)
    # The lidar's lowest ring is 25° down, and the camera's lowest row 15° + atan(0.75 tan 40°).
    behind = 0.25 - (0.62 + ROVER.drive.ride_height) / math.tan(math.radians(25))
    lowest = math.radians(15) + math.atan(0.75 * math.tan(math.radians(40)))
    ahead = 0.32 + (0.55 + ROVER.drive.ride_height) / math.tan(lowest)
    along = behind - CELL, behind + CELL, ahead - CELL, ahead + CELL, 12.0, 12.6
    assert seen(visibility, now, *((x, 0) for x in along)) == [1, 0, 0, 1, 1, 0]


def test_a_boulder_hides_the_ground_until_the_robot_has_looked_behind_it():
    world = with_rock(moonyard.generate("flat"), 3, 0, 1.0, 1.0)
    visibility = Visibility(world, ROVER, 12.0)
    moments = [moment(world, 0, y, time=time) for time, y in enumerate((0, 4, 0))]
    for now in moments:
        visibility.look(now)
    points = (5, 0), (5, 2), (2, 0)
    assert seen(visibility, moments[2], *points) == [1, 1, 1]
    # A delayed observation must not show what was seen only later.
    assert seen(visibility, moments[0], *points) == [0, 1, 1]


@pytest.mark.parametrize("seed", range(5, 9))
def test_hardly_any_place_counts_as_seen_that_the_lidars_own_rays_miss_by_3_cm(seed):
    world = moonyard.generate("moon_crater_field", seed)
    visibility, now = Visibility(world, ROVER, 12.0), moment(world, -7, -6)
    visibility.look(now)
    x, y = CELL * np.random.default_rng(0).integers(-75, 20, (2, 4000))
    eye = ROVER.link_pose(frame("points"), now.body)
    ways = np.column_stack([x, y, surface_heights(world, x, y, 0.0) + 0.03]) - eye.position
    is_clear = np.isinf(trace(world, np.array([eye.position]), ways, 1.0)[0])
    ahead, left, up = (ways @ eye.rotation).T
    elevations = np.degrees(np.arctan2(up, np.hypot(ahead, left)))
    is_in_view = (np.hypot(ahead, left) < 11.5) & (elevations > -24) & (elevations < 4)
    is_seen, is_clear = visibility.seen(x, y, now)[is_in_view] > 0, is_clear[is_in_view]
    assert (~is_clear).mean() > 0.05
    assert (is_seen & ~is_clear).mean() < 0.02
    assert (is_clear & ~is_seen).mean() < 0.06


def test_in_a_wide_world_the_map_follows_the_robot_and_forgets_nothing():
    world = moonyard.generate("flat", overrides={"terrain.size": 200, "terrain.resolution": 1})
    visibility = Visibility(world, ROVER, 12.0)
    there, back = moment(world, 80, 0, time=1), moment(world, 0, 0, math.pi, time=2)
    for now in moment(world, 0, 0), there:
        visibility.look(now)
    assert seen(visibility, there, (85, 0), (80, 0)) == [1, 0]
    visibility.look(back)
    assert seen(visibility, back, (1.2, 0), (0, 0)) == [1, 0]


def test_a_rock_in_the_blind_zone_leaves_no_trace_in_the_observation():
    class Placed(moonyard.tasks.NavigateV1):
        place = 0.0, 0.0

        def set_up(self, seed, others):
            self.world = self.world_with_props = with_rock(self.world, *self.place, 0.3, 0.15)
            super().set_up(seed, others)
            self.start = self.pose_on_ground(0, 0)

    def near_heights(place):
        Placed.place = place
        task = Placed(moonyard.generate("flat"), ROVER, moonyard.seed.Seed(0))
        task.latest = now = moment(task.world, 0, 0)
        heights = task.observe(now)[task.column(ROVER, "name") == "near_heights"]
        return heights[np.hypot(*(GRIDS[0].points - place).T).argmin()], abs(heights).max()

    assert near_heights((1.6, 0.1))[0] == pytest.approx(0.15, abs=0.01)
    assert near_heights((-0.6, 0.7))[1] < 0.01


@pytest.mark.parametrize("name", ["Navigate-v1", "Landing-v1", "Fly-v1"])
def test_the_last_action_and_the_time_left_are_exact_whatever_the_delay(name):
    overrides = {"delay": {"action": 2, "observation": 3}, "sensing.noise": 2}
    env = gymnasium.make(f"moonyard/{name}", engine="mujoco", overrides=overrides).unwrapped
    env.reset(seed=1)
    task, action = env.robot_episode.task, np.linspace(0.1, 0.3, len(env.robot.controls))
    observation = [env.step(share * action)[0] for share in (0, 0.5, 1)][-1]
    names = task.column(env.robot, "name")
    assert observation[names == "last_action"] == pytest.approx(action, abs=1e-6)
    assert observation[names == "time_left"] == pytest.approx(1 - 0.3 / task.time_limit)


@pytest.mark.parametrize("name", ["Landing-v1", "Fly-v1"])
def test_the_goal_that_users_are_told_is_not_the_safe_site(name):
    env = gymnasium.make(f"moonyard/{name}", engine="mujoco")
    expert, unsafe = moonyard.make_agent("expert", env), 0
    for seed in range(8):
        observation, info = env.reset(seed=seed)
        task = env.unwrapped.robot_episode.task
        while name == "Fly-v1" and len(task.ahead(env.unwrapped.now)) and "outcome" not in info:
            observation, *_, info = env.step(expert(observation))
        unsafe += bool(task.site_criteria.hazards(task.world, task.goal[None, :2])[0])
    assert unsafe >= 4


@pytest.mark.parametrize("name", ["Landing-v1", "Fly-v1"])
def test_a_critics_gaps_are_negative_where_a_rock_or_a_crater_would_fail_the_landing(name):
    env = gymnasium.make(f"moonyard/{name}", engine="mujoco", critic=True)
    observation, _ = env.reset(seed=3)
    task, pose = env.unwrapped.robot_episode.task, env.unwrapped.now.body.pose
    places = np.column_stack(around(pose, task.grid.spacing * PROBES))
    hazards = task.site_criteria.hazards(task.world, places)
    gaps = task.measure_critic(env.unwrapped.now)[-1]
    is_blocked, is_inside = np.isin(hazards, ["rock", "crater"]), hazards != "edge"
    assert 0 < is_blocked.sum() < is_inside.sum()
    assert ((gaps < 0) == is_blocked)[is_inside].all()
    assert np.isin(gaps.astype(np.float32), observation["critic"]).all()


def test_a_critic_gets_the_true_state_and_the_conditions():
    overrides = {"delay.observation": 3, "sensing.noise": 2, "physics.gravity": 1.5}
    noisy, ideal = (
        gymnasium.make("moonyard/Landing-v0", engine="mujoco", overrides=own, critic=critic)
        for own, critic in (
            ({**IDEAL, **overrides}, True),
            ({**IDEAL, "physics.gravity": 1.5}, False),
        )
    )
    for env in noisy, ideal:
        env.reset(seed=2)
    given, true = ([env.step(np.zeros(6))[0] for _ in range(5)][-1] for env in (noisy, ideal))
    assert given in noisy.observation_space
    assert given["critic"][:15] == pytest.approx([*true, 1.5])
    assert given["state"] != pytest.approx(true, abs=0.01)


def test_a_robot_that_cannot_see_the_ground_is_refused(tmp_path):
    (tmp_path / "blind.yaml").write_text("extends: rover\nsensors: {points: null, camera: null}")
    with pytest.raises(moonyard.MoonyardError, match="needs a lidar with rings"):
        gymnasium.make("moonyard/Navigate-v1", engine="mujoco", robot=tmp_path / "blind.yaml")


def test_a_depth_image_alone_equals_that_of_a_whole_frame():
    def first(camera):
        options = {"engine": "mujoco", "observations": "visual", "cameras": [camera]}
        return gymnasium.make("moonyard/Navigate-v1", **options).reset(seed=1)[0]

    alone, whole = first("body_depth"), first("body")
    assert set(whole) - set(alone) == {"body_rgb"}
    assert alone["body_depth"] == pytest.approx(whole["body_depth"], rel=1e-4)


def test_costs_to_go_are_distances_in_every_direction_and_lead_around_a_wall():
    costs = np.ones((81, 81))
    rows, columns = np.indices(costs.shape) - 40
    lines, is_far = np.hypot(rows, columns), np.hypot(rows, columns) > 20
    assert cost_to_go(costs, 40, 40)[is_far] == pytest.approx(lines[is_far], rel=0.035)
    costs[20:61, 50] = 1e6
    assert cost_to_go(costs, 40, 40)[40, 60] == pytest.approx(2 * math.hypot(21, 10), rel=0.06)


@pytest.mark.parametrize("seed", range(3))
def test_the_quick_searches_of_a_hazard_map_equal_scipys(seed):
    from scipy import ndimage

    world = moonyard.generate("moon_crater_field", seed)
    hazards = HazardMap.survey(world, ROVER)
    source = tuple(np.argwhere(hazards.free)[1000])
    expected, _ = hazards.search(source, np.where(hazards.free, 1.0, np.inf))
    assert hazards.distances(source) == pytest.approx(expected)

    bare = HazardMap.survey(
        replace(world, ground=replace(world.ground, rocks=world.rocks[:0])), ROVER
    )
    to_steep = ndimage.distance_transform_edt(~bare.occupied, sampling=bare.cell)
    expected = np.minimum(to_steep - abs(ROVER.drive.centres[:, 1]).max(), 1.5)
    assert bare.clearance[10:-10, 10:-10] == pytest.approx(expected[10:-10, 10:-10])


class Boulder:
    def set_up(self, seed, others):
        super().set_up(seed, others)
        keys = {"centre": [2, 0], "radius": 0.01, "vary": {"geometry": {"size": 0.9}}}
        self.add_props("boulder", seed, base="lunar_rock", count=1, fixed=True, **keys)


class WithBoulder0(Boulder, Navigate):
    pass


class WithBoulder1(Boulder, NavigateV1):
    pass


@pytest.mark.parametrize("version", [0, 1])
def test_a_prop_that_a_subclass_adds_is_on_the_map_and_is_an_obstacle(version):
    places = {"start": {"x": 0, "y": 0, "heading": 0}, "goal": {"x": 8, "y": 0}}
    keys = IDEAL | places | {"task.type": f"{__name__}:WithBoulder{version}"}
    env = gymnasium.make(
        f"moonyard/Navigate-v{version}", engine="mujoco", scenario="flat", overrides=keys
    )
    assert env.reset(seed=0)[0][14 : 14 + GRIDS[0].side ** 2].max() > 0.2
    while not (info := env.step([1, 0])[-1]).get("outcome"):
        pass
    assert info["outcome"] == "collision"
