"""Scenarios that list and remove rocks and craters, and fix the start and the goal."""

import math

import gymnasium
import numpy as np
import pytest
from typer.testing import CliRunner

import moonyard
from moonyard import MoonyardError
from moonyard.agents.rollout import play
from moonyard.cli import app
from moonyard.envs.episode import first_task
from moonyard.evaluation.site import site_of
from moonyard.robots import load_robot
from moonyard.tasks import Landing, Navigate, Reading, Task
from moonyard.tasks.registry import load_task
from moonyard.terrain import Grid
from moonyard.terrain.catalogues.edits import Crater, Rock
from moonyard.world.far_field import landscape_of
from support.marks import without_warnings

PLACES = {"start": {"x": -4, "y": 1, "heading": 90}, "goal": {"x": 6, "y": 1}}
STREAMED = {"terrain.size": 200, "terrain.streamed": True}


def navigate(overrides, scenario="flat", seed=0, task=Navigate):
    return first_task(moonyard.generate(scenario, seed, overrides), load_robot("rover"), task)


@without_warnings
@pytest.mark.parametrize("more", [{}, {"terrain.centre": [100, -40]}, STREAMED])
def test_listed_things_have_their_sizes_at_their_places(more):
    rock = {"x": 15.9, "y": -2, "diameter": 0.5, "height": 0.09, "yaw": 90}
    crater = {"x": -3, "y": 15, "diameter": 4, "depth": 0.5}
    world = moonyard.generate(
        "flat", 0, {"terrain.add": {"rocks": [rock], "craters": [crater]}} | more
    )
    ((x, y, top, yaw),) = world.rocks_near(16, -2)[["x", "y", "top", "yaw"]].tolist()
    assert (x, y, top, yaw) == pytest.approx((15.9, -2, 0.09, math.pi / 2))
    section = world.height_at(np.linspace(-9, 3, 97), 15)
    assert np.ptp(section) == pytest.approx(0.5, abs=0.01)
    assert section.argmin() == 48
    if more is STREAMED:  # The crater lies across the edge between two tiles.
        assert world.height_at(-3, 16.5) == pytest.approx(world.height_at(-3, 13.5), abs=1e-3)


def test_listing_what_was_generated_gives_the_same_world():
    small = {"terrain.size": 16, "terrain.craters.max_diameter": 2}
    world = moonyard.generate("moon_crater_field", 3, small)
    add = {
        "rocks": list(map(Rock.keys_of, world.rocks)),
        "craters": list(map(Crater.keys_of, world.craters)),
    }
    own = {"terrain.add": add, "terrain.rocks": None, "terrain.craters": None}
    listed = moonyard.generate("moon_crater_field", 3, small | own)
    inner = (slice(24, -24),) * 2  # Craters reach in from outside the world.
    assert len(world.craters) > 50
    assert abs(listed.heights - world.heights)[inner].max() < 1e-3
    for name in "x", "y", "diameter", "width", "height", "exposed", "shape":
        assert listed.rocks[name] == pytest.approx(world.rocks[name], abs=1e-3)


@without_warnings
def test_removing_a_rock_and_a_crater_changes_nothing_else():
    world = moonyard.generate("moon_crater_field", 1)
    rock, crater = (rows[rows["diameter"].argmax()] for rows in (world.rocks, world.craters))
    circles = [[{"x": one["x"], "y": one["y"], "radius": 0.001}] for one in (rock, crater)]
    remove = dict(zip(("rocks", "craters"), circles, strict=True))
    edited = moonyard.generate("moon_crater_field", 1, {"terrain.remove": remove})
    assert set(world.rocks["x"]) - set(edited.rocks["x"]) == {rock["x"]}
    assert len(edited.rocks) == len(world.rocks) - 1
    assert set(world.craters["key"]) - set(edited.craters["key"]) == {crater["key"]}
    place = crater["x"], crater["y"]
    assert edited.height_at(*place) > world.height_at(*place) + 0.3 * crater["depth"]


@pytest.mark.parametrize(
    ("edit", "warning"),
    [
        ({"terrain.add.rocks": [{"x": 17, "y": 0, "diameter": 1}]}, "add.rocks.0: is outside"),
        ({"terrain.remove.craters": [{"x": 1, "y": 2}]}, "remove.craters.0: none has its centre"),
    ],
)
def test_an_edit_without_effect_gives_a_warning(edit, warning):
    with pytest.warns(UserWarning, match=warning):
        moonyard.generate("flat", 0, edit)


def test_omitting_a_prop_leaves_the_others_in_place():
    group = {"base": "sample_tube", "count": 3}
    every, some = (
        moonyard.generate("flat", 0, {"props.a": group | k}) for k in ({}, {"omit": [1]})
    )
    places = [[(one.name, one.pose.position) for one in k] for k in (every.props[::2], some.props)]
    assert places[0] == places[1]


def test_navigate_takes_a_start_and_a_goal_or_draws_the_other():
    task = navigate(PLACES)
    assert (*task.start.position[:2], task.start.heading) == pytest.approx((-4, 1, math.pi / 2))
    assert task.goal.tolist() == [6, 1, 0]
    assert task.shortest_path == pytest.approx(9.5, abs=0.25)
    for key in PLACES:
        task = navigate({key: PLACES[key]})
        assert task.start_and_goal[key] == PLACES[key]
        assert 10 <= math.dist(task.start.position[:2], task.goal[:2]) <= 20


def test_a_goal_that_cannot_be_reached_is_allowed_and_has_no_shortest_path():
    assert (
        navigate(PLACES | {"terrain.add.rocks": [{"x": 6, "y": 1, "diameter": 2}]}).shortest_path
        is None
    )


class Fixed(Task):
    def set_up(self, seed, others):
        self.start = self.pose_on_ground(x=0, y=0)
        self.lookout = self.safe_pose(seed)

    readings = classmethod(lambda cls, robot: (Reading("nothing", 1, 0),))
    measure = judge = shaping = lambda *_: None


class Sampled(Fixed):
    def set_up(self, seed, others):
        self.start = self.safe_pose(seed.child("start"))
        self.goal = self.reachable_point(seed.child("goal"), 2, 3)


def test_a_users_task_takes_them_through_the_helpers_and_otherwise_refuses_them():
    assert navigate(PLACES, task=Sampled).goal.tolist() == [6, 1, 0]
    assert navigate(PLACES, task=Sampled).start.position[:2] == (-4, 1)
    assert navigate({}, task=Fixed).start_and_goal == {}
    with pytest.raises(MoonyardError, match="start: Fixed chooses its own"):
        navigate({"start": PLACES["start"]}, task=Fixed)
    with pytest.raises(MoonyardError, match=r"goal: \(60, 0\) is outside the world"):
        navigate({"goal": {"x": 60, "y": 0}})


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Excavate-v0", "Traverse-v0"])
def test_a_pinned_layout_stays_in_place_when_the_soil_changes(name):
    spec = load_task(name)

    def task_of(keys):
        return first_task(
            moonyard.generate(spec.scenario, 1, keys), load_robot(spec.robot), spec.task
        )

    drawn = task_of({})
    x, y, _ = drawn.start.position
    pinned = task_of(drawn.drawn_layout | {"start": {"x": x + 0.5, "y": y}, "soil.cohesion": 900})
    assert pinned.start.position[:2] == pytest.approx((x + 0.5, y))
    assert np.array([*pinned.marked_zones.values()]) == pytest.approx(
        np.array([*drawn.marked_zones.values()])
    )


def test_a_lander_is_rewarded_for_nearing_a_fixed_goal_that_has_no_safe_ground_around_it():
    crater = {"terrain.add.craters": [{"x": 0, "y": 0, "diameter": 12}]}
    keys = crater | {"goal": {"x": 0, "y": 0}, "task.altitude": 5}
    env = gymnasium.make("moonyard/Landing-v0", engine="mujoco", scenario="flat", overrides=keys)
    env.reset(seed=0)
    assert env.step(np.zeros(env.action_space.shape))[-1]["reward_terms"]["progress"] > 0


@pytest.mark.parametrize("key", ["start", "goal"])
def test_a_lander_starts_near_its_goal_far_from_the_middle_of_a_streamed_world(key):
    world = moonyard.generate("flat", 0, STREAMED | {"terrain.size": 1000, key: {"x": 400, "y": 0}})
    task = first_task(world, load_robot("lander"), Landing)
    assert math.dist(task.start.position[:2], task.goal[:2]) <= 0.6 * task.settings.altitude


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "keys"),
    [
        *((name, "start goal") for name in ("Navigate-v1", "Landing-v0", "Landing-v1")),
        *((name, "start") for name in ("Walk-v0", "Fly-v0", "Push-v0", "Excavate-v0")),
        ("SampleCollection-v0", "start"),
        ("Rendezvous-v0", ""),
    ],
)
def test_a_tasks_own_start_and_goal_give_its_episode_again(name, keys):
    spec = load_task(name)
    robot, world = spec.load_robot(None), moonyard.generate(spec.scenario, 2)
    drawn = first_task(world, robot, spec.task)
    assert list(map(str, sorted(drawn.start_and_goal)[::-1])) == keys.split()
    again = first_task(moonyard.generate(spec.scenario, 2, drawn.start_and_goal), robot, spec.task)
    assert again.start.position == pytest.approx(drawn.start.position, abs=1e-5)
    assert again.start.rotation == pytest.approx(drawn.start.rotation, abs=1e-5)
    assert again.goal == pytest.approx(drawn.goal)
    if keys:
        start = drawn.start_and_goal["start"]
        moved = drawn.start_and_goal | {"start": start | {"x": start["x"] + 0.25}}
        other = first_task(moonyard.generate(spec.scenario, 2, moved), robot, spec.task)
        assert other.start.position[0] - drawn.start.position[0] == pytest.approx(0.25, abs=0.05)


@pytest.mark.slow
def test_a_saved_scenario_replays_its_episode(tmp_path):
    path = tmp_path / "episode.yaml"
    words = [
        "run",
        "Navigate-v0",
        "--engine",
        "mujoco",
        "--seed",
        "4",
        "--save-scenario",
        str(path),
    ]
    assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0
    assert "uniform" not in path.read_text()
    tracks = []
    for scenario in None, path:
        with gymnasium.make("moonyard/Navigate-v0", engine="mujoco", scenario=scenario) as env:
            tracks.append(play(env, moonyard.make_agent("expert", env), 4).track)
    assert tracks[1] == pytest.approx(tracks[0], abs=1e-3)
    with pytest.raises(MoonyardError, match="exists"):
        CliRunner().invoke(app, words, catch_exceptions=False)


def test_a_site_has_the_slope_and_the_rocks_between_the_start_and_the_goal():
    rocks = [{"x": 0, "y": y, "diameter": 1, "width": 1} for y in (1, 2.5, 8)]
    site = site_of(navigate(PLACES | {"terrain.slope.angle": 7, "terrain.add.rocks": rocks}))
    cover = 2 * (math.pi / 4) / (14 * 4)
    assert site == pytest.approx({"slope": 7, "rock_cover": cover, "obstacles": 1}, rel=0.01)


def test_the_margins_measure_the_gap_to_a_rock_the_tilt_and_the_time():
    rock = {"x": -4, "y": 2, "diameter": 0.6, "width": 0.6}
    overrides = PLACES | {"terrain.add.rocks": [rock], "terrain.slope.angle": 10}
    with gymnasium.make(
        "moonyard/Navigate-v0", engine="mujoco", scenario="flat", overrides=overrides
    ) as env:
        env.reset(seed=0)
        for _ in range(45):
            env.step([0, 0])
        episode, robot = env.unwrapped.robot_episode, env.unwrapped.robot
        margins = episode.task.margins(episode.history)
    gap = (0.7 - robot.footprint[:, 0].max()) / robot.radius
    assert margins == pytest.approx(
        {"time": 0.95, "clearance": gap, "tilt": 0.8, "slip": 1}, abs=0.03
    )


def test_a_listed_crater_is_on_the_coarse_map_of_a_streamed_world():
    crater = {"x": 600, "y": 0, "diameter": 300}
    world = moonyard.generate("flat", 0, {"terrain.size": 4000, "terrain.add.craters": [crater]})
    coarse = landscape_of(world).heights(Grid(4000, 201), np.zeros(2))
    assert coarse[100, 130] == pytest.approx(world.height_at(600, 0), rel=0.02)
    assert coarse[100, 130] < -30


def test_a_start_on_a_rock_gives_a_warning_with_its_place():
    rocks = [{"x": x, "y": 1.3, "diameter": 0.5} for x in (2, -4)]
    with pytest.warns(UserWarning, match=r"stands on a rock at \(-4.00, 1.30\)"):
        navigate(PLACES | {"terrain.add.rocks": rocks})
