"""Unfit pairings, and ways to cheat. States are written by hand, so no engine has a say."""

import math
from dataclasses import replace

import gymnasium
import numpy as np
import pytest

import moonyard
from moonyard.robots import load_robot
from moonyard.seed import Seed
from moonyard.state import BodyState, Contact, Moment, Pose, PropStates
from moonyard.tasks.built_in.peg_in_hole.task import HOLE_DEPTH
from moonyard.tasks.ground.surface import clearance
from moonyard.tasks.props import fixtures
from moonyard.world import presets
from support.marks import without_warnings
from support.tasks import TASKS


@pytest.mark.parametrize(
    ("name", "arguments", "reason"),
    [
        ("Fly", {"scenario": "moon_mare"}, "lifts 0 N at air.density 0"),
        ("Fly", {"robot": "lander"}, "needs a rotor, and lander has thrusters"),
        ("Navigate", {"robot": "arm"}, "needs wheels"),
        ("Navigate", {"scenario": "orbit"}, "needs ground"),
        ("Landing", {"robot": "free_flyer"}, "lifts 16 N"),
        ("Landing", {"scenario": "earth_yard"}, "needs lift"),
        ("Rendezvous", {"scenario": "moon_mare"}, "needs free fall"),
        ("PegInHole", {"robot": "station_arm"}, "station_arm has a latch"),
        ("SampleCollection", {"scenario": "orbit"}, "needs ground"),
        ("PegInHole", {"overrides": {"task.clearance": 0.003}}, "task.clearance"),
        ("Fly", {"overrides": {"fault.kind": "stuck"}}, "applies to a wheel"),
        ("Fly", {"observations": "pixels"}, "should be 'state' or 'visual'"),
        ("Fly", {"observations": "visual", "cameras": ["wrist"]}, "has no 'wrist'"),
    ],
)
def test_an_unfit_pairing_is_refused_with_the_reason(name, arguments, reason):
    with pytest.raises(moonyard.MoonyardError, match=reason):
        gymnasium.make(f"moonyard/{name}-v0", engine="mujoco", **arguments)


@pytest.mark.parametrize("agent", ["straight", "pretrained"])
@pytest.mark.slow
def test_a_rovers_agent_is_refused_for_a_lander(agent):
    with pytest.raises(moonyard.MoonyardError, match="agent: "):
        moonyard.make_agent(agent, gymnasium.make("moonyard/Landing-v0", engine="mujoco"))


@pytest.mark.parametrize(
    ("name", "overrides", "reason"),
    [
        ("Fly", {"air.density": {"uniform": [0.011, 0.02]}}, "needs lift.*air.density 0.011"),
        ("Fly", {"air": {"choice": [{"density": 0.02}, {}, *[{"density": 1}] * 3]}}, "lifts 0 N"),
        ("Fly", {"fault.kind": {"choice": ["none", "weak", *["none"] * 3]}}, "applies to a wheel"),
        ("Landing", {"physics.gravity": {"log_uniform": [0.5, 9]}}, "needs lift"),
        (
            "Navigate",
            {"task.min_distance": {"uniform": [2, 14]}, "task.max_distance": {"uniform": [12, 24]}},
            "task.min_distance: should lie between",
        ),
    ],
)
def test_a_scenario_is_refused_at_once_if_only_some_of_its_draws_are_unfit(name, overrides, reason):
    with pytest.raises(moonyard.MoonyardError, match=f"{reason}.*only part of the scenario"):
        gymnasium.make(f"moonyard/{name}-v0", engine="mujoco", overrides=overrides)


@pytest.mark.slow
def test_ranges_that_only_touch_are_not_refused():
    ranges = {"task.min_distance": {"uniform": [5, 10]}, "task.max_distance": {"uniform": [10, 20]}}
    env = gymnasium.make("moonyard/Navigate-v0", engine="mujoco", overrides=ranges)
    assert env.reset(seed=0)[1]["parameters"]["task.min_distance"] < 10


@without_warnings
@pytest.mark.parametrize("robot", ["rover", "rocker_bogie"])
def test_the_built_in_rovers_suit_every_preset_without_a_warning(robot):
    for preset in set(presets()) - {"orbit"}:
        gymnasium.make("moonyard/Navigate-v0", engine="mujoco", robot=robot, scenario=preset)


class Story:
    """A task that is told what happened."""

    def __init__(self, name):
        kind, robot, scenario = TASKS[name].task, TASKS[name].robot, TASKS[name].scenario
        self.task = task = kind(moonyard.generate(scenario, 1), load_robot(robot), Seed(1))
        joints = np.array(task.robot.body("", task.start).positions or [0.0, 0.0])
        self.body = BodyState(task.start, np.zeros(3), np.zeros(3), joints, 0 * joints, fuel=1)
        self.props = replace(task.world, props=task.props).prop_starts
        self.history = [Moment(0.0, self.body, props=self.props)]

    def then(self, prop=None, steps=1, **body):
        """`prop` is the first prop's new pose."""
        self.body = replace(self.body, **body)
        if prop:
            self.props = PropStates(self.props.names, self.props.array.copy())
            self.props.array[0] = *prop.position, *prop.orientation, *np.zeros(6)
        for _ in range(steps):
            self.history.append(Moment(len(self.history) / 10, self.body, props=self.props))
            self.task.track(self.history)
            if outcome := self.task.outcome(self.history):
                return outcome
        return None


@pytest.mark.parametrize("name", ["peg_in_hole", "debris_capture"])
def test_a_tasks_props_come_back_whole_from_a_bundle(name, tmp_path):
    task = Story(name).task
    world = replace(task.world, props=task.props)
    loaded = moonyard.load_world(world.save(tmp_path / "world"))
    assert np.array_equal(loaded.prop_starts.array, world.prop_starts.array)
    assert [prop.machined for prop in loaded.props] == [prop.machined for prop in world.props]


STOWINGS = {
    "placed": ([(0, 0.15, True), (0, 0.08, True), (0, 0.02, False)], "success"),
    "thrown": (
        [(0.3, 0.15, True), (0.1, 0.2, False), (0, 0.08, False), (0, 0.02, False)],
        "dropped",
    ),
    "dropped from high": ([(0, 0.3, True), (0, 0.08, False), (0, 0.02, False)], "dropped"),
    "through the wall": ([(0.2, 0.02, True), (0.09, 0.02, True), (0, 0.02, False)], "dropped"),
    "through the floor": ([(0, 0.08, True), (0, -0.06, False)], None),
    "never let go": ([(0, 0.08, True), (0, 0.02, True)], None),
}


@pytest.mark.parametrize(("way", "outcome"), STOWINGS.values(), ids=STOWINGS)
def test_a_sample_counts_only_if_the_hand_brings_it_in_through_the_opening(way, outcome):
    story = Story("sample_collection")
    (sample,) = story.task.samples
    for x, z, held in way:
        pose = story.task.bin @ Pose(np.subtract((x, 0, z), sample.solid.centre))
        assert story.then(pose, holding=sample.name * held) is None
    assert story.then(steps=15) == outcome


def test_taking_a_sample_again_and_again_earns_nothing():
    story = Story("sample_collection")
    (sample,) = story.task.samples
    earned = []
    for x, z, held in 3 * [(0, 0.08, True), (0, 0.02, False), (0, 0.02, True), (0.3, 0.1, False)]:
        story.then(story.task.bin @ Pose((x, 0, z)), holding=sample.name * held)
        earned.append(sum(story.task.shaping(*story.history[-2:]).values()))
    assert max(earned[4:]) > 0.9
    assert sum(earned[4:]) == pytest.approx(0)


INSERTIONS = {
    "inserted": ([(0, 0.045, True), (0, 0.02, True), (0, 0.001, True)], "success"),
    "let go in the hole": ([(0, 0.045, True), (0, 0.02, False), (0, 0.001, False)], "success"),
    "thrown": ([(0, 0.1, True), (0, 0.045, False), (0, 0.001, False)], None),
    "through the wall": ([(0.05, 0.001, True), (0, 0.001, True)], None),
    "through the floor": ([(0, 0.045, True), (0, -0.02, True)], None),
    "beside the hole": ([(0.006, 0.045, True), (0.006, 0.001, True)], None),
    "half way": ([(0, 0.045, True), (0, HOLE_DEPTH / 2, True)], None),
}


@pytest.mark.parametrize(("way", "outcome"), INSERTIONS.values(), ids=INSERTIONS)
def test_a_peg_counts_only_if_the_hand_leads_it_in_at_the_mouth(way, outcome):
    story = Story("peg_in_hole")
    for x, z, held in way:
        assert story.then(story.task.hole @ Pose((x, 0, z)), holding="peg_0" * held) is None
    assert story.then(steps=5) == outcome


@pytest.mark.parametrize("profile", fixtures.PROFILES)
def test_a_hole_stands_off_its_peg_by_just_the_gap(profile):
    peg, walls = [
        [points[:, :2] for *_, points in fixtures.extruded(slabs, 0, 1, "steel")]
        for slabs in fixtures.section(profile, 0.03, 0.001)
    ]
    axes = np.array([(math.cos(a), math.sin(a)) for a in np.radians(np.arange(0, 360, 15))]).T
    for wall in walls:  # by separating axes, which are all among these
        gaps = [((wall @ axes).min(axis=0) - (part @ axes).max(axis=0)).max() for part in peg]
        assert min(gaps) == pytest.approx(0.001, abs=1e-6)


@pytest.mark.parametrize(("holding", "outcome"), [("debris_0", "success"), ("", None)])
def test_debris_that_is_at_rest_counts_only_in_the_hand(holding, outcome):
    story = Story("debris_capture")
    assert story.then(story.task.props[0].pose, steps=15, holding=holding) == outcome


def test_passing_through_the_berth_is_no_rendezvous_and_nor_is_passing_through_the_target():
    story = Story("rendezvous")
    story.then(story.task.props[0].pose)
    berth = story.task.berth(story.history[-1]).pose
    assert story.then(steps=30, pose=berth, linear_velocity=np.array([0.1, 0, 0])) is None
    assert story.then(steps=30, linear_velocity=np.zeros(3)) == "success"
    assert story.then(pose=Pose(np.zeros(3))) == "collision"


def land(story, place, speed, roll=0.0, depth=0.0):
    pose = Pose.from_angles(np.array(place, float), roll)
    z = place[2] - clearance(story.task.world, story.task.robot, pose) - depth
    for height in (2, 1):
        above = Pose((*place[:2], z + depth + height * 0.1 * max(speed, 0.5)), pose.orientation)
        assert story.then(pose=above, linear_velocity=np.array([0, 0, -speed])) is None
    down, foot = Pose((*place[:2], z), pose.orientation), Contact("leg", "ground", place, (0, 0, 1))
    return story.then(steps=15, pose=down, linear_velocity=np.zeros(3), contacts=[foot])


@pytest.mark.parametrize(
    ("way", "outcome"),
    [
        ((1.9,), "success"),
        ((2.1,), "crash"),
        ((9, 0, 3), "crash"),
        ((1, math.radians(11)), "tipped"),
    ],
)
def test_a_landing_must_be_slow_and_upright(way, outcome):
    story = Story("landing")
    assert land(story, story.task.goal, *way) == outcome


@pytest.mark.parametrize(("things", "size"), [("craters", "depth"), ("rocks", "exposed")])
def test_a_landing_on_a_hazard_fails(things, size):
    story = Story("landing")
    rows = getattr(story.task.world, things)
    rows = rows[np.maximum(abs(rows["x"]), abs(rows["y"])) < 13]
    worst = rows[rows[size].argmax()]
    assert land(story, (worst["x"], worst["y"], 0), 0.5) == "unsafe_ground"


@pytest.mark.parametrize(
    ("order", "outcome"), [((0, 1, 2), "success"), ((1, 0, 2), None), ((), None)]
)
def test_a_flight_counts_only_after_every_waypoint_in_turn(order, outcome):
    story = Story("fly")
    for index in order:
        story.then(pose=Pose(story.task.waypoints[index]))
    assert land(story, story.task.site, 0.5) == outcome
