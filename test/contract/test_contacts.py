"""Contacts and joint efforts, against statics, and the shapes that make the contacts."""

import math
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import trimesh

import moonyard
from moonyard.agents.rollout import play
from moonyard.control.randomized_body import build_body
from moonyard.envs import EpisodeLoop
from moonyard.robots import load_robot
from moonyard.robots.robot_file import BUILT_IN
from moonyard.seed import Seed
from moonyard.state import Command, Pose
from moonyard.tasks import Fly
from moonyard.tasks.ground.surface import clearance
from moonyard.tasks.props import fixtures
from moonyard.world.props import Prop
from support import rigs
from support.scenes import ROVER_MASS, ball, flat, hold, rover

pytestmark = pytest.mark.filterwarnings("ignore:.*(hulls|cylinder)")
HELICOPTER = load_robot("helicopter")
MARS = {"physics.gravity": 3.71, "air.density": 0.017}


def block(x, y, sides, height):
    """A world's fixed prop: a box that stands on flat ground."""
    shape = fixtures.extruded([(0, 0, 0, *sides)], 0, height, "plastic")
    draft = fixtures.build_asset("block", shape, Seed(0), 1000)
    return Prop.of(draft, "block_0", Pose((x, y, 0)), fixed=True, machined=True)


def test_the_ground_carries_the_weight_at_the_wheels(engine):
    world = flat(physics__gravity=3.71)
    engine.reset(world, [rover(world, 2, 1, 0.7)])
    body = hold(engine, 2)
    assert len({contact.link for contact in body.contacts}) == 4
    assert {contact.other for contact in body.contacts} == {"ground"}
    assert all("wheel" in contact.link for contact in body.contacts)
    assert [contact.position[2] for contact in body.contacts] == pytest.approx(
        [0] * len(body.contacts), abs=0.003
    )
    total = sum(contact.force for contact in body.contacts)
    assert total == pytest.approx([0, 0, ROVER_MASS * 3.71], abs=0.01 * ROVER_MASS * 3.71)
    centre = body.pose.transform(load_robot("rover").inertial.centre)
    torque = sum(np.cross(one.position - centre, one.force) for one in body.contacts)
    assert torque == pytest.approx([0, 0, 0], abs=0.3)


def test_braked_wheels_exert_the_torque_that_balances_a_push(engine):
    world, robot = flat(physics__gravity=9.81), load_robot("rover")
    engine.reset(world, [rover(world)])
    body = hold(engine, 2, Command(wrench=(30, 0, 0, 0, 0, 0)))
    assert sum(contact.force[0] for contact in body.contacts) == pytest.approx(-30, rel=0.02)
    torque = body.joint_efforts[robot.model.rows(robot.drive.wheels)].sum()
    assert torque == pytest.approx(-30 * robot.drive.wheel_radius, rel=0.03)


def test_a_contact_names_the_prop_the_rock_or_the_robot(engine):
    world = replace(flat(), props=(block(0, 0, (1, 1), 0.3),))
    engine.reset(world, [ball("robot", (0, 0, 0.36)), ball("upper", (0, 0, 0.47))])
    for _ in range(6):
        bodies = engine.step({}).bodies
    (upper,) = bodies["upper"].contacts
    assert (upper.other, upper.force[2]) == ("robot", pytest.approx(1.62, rel=0.05))
    forces = {contact.other: contact.force[2] for contact in bodies["robot"].contacts}
    assert forces == pytest.approx({"upper": -1.62, "block_0": 3.24}, rel=0.05)

    world = moonyard.generate("mars_plains", 0)
    rock = world.rocks[world.rocks["exposed"].argmax()]
    engine.reset(world, [ball("robot", (rock["x"], rock["y"], rock["top"] + 0.06))])
    touched = (engine.step({}).bodies["robot"].contacts for _ in range(10))
    assert next(filter(None, touched))[0].other == "rock"


@pytest.mark.parametrize(("gap", "touches"), [(0.02, False), (-0.02, True)])
def test_a_wheel_meets_an_obstacle_at_its_true_width(engine, tmp_path, gap, touches):
    """As a sphere, the 6 cm wheel would reach 12 cm further out."""
    robot = load_robot(rigs.write(tmp_path, rigs.cart_parts(), rigs.SKID))
    world = replace(flat(), props=(block(1, 0.33 + gap + 0.1, (0.2, 0.2), 0.3),))
    engine.reset(world, [rover(world, robot=robot)])
    steps = (hold(engine, 0.1, Command([3] * 4)) for _ in range(40))
    assert any(one.other == "block_0" for body in steps for one in body.contacts) == touches


def mesh_robot(folder, mesh, settings=""):
    mesh.export(folder / "body.stl")
    parts = [
        rigs.link("base_link", 5, 'mesh filename="body.stl"', inertia=0.5),
        rigs.link("spare", 0.1, None),
    ]
    parts.append(rigs.joint("spare", "continuous", "base_link", "spare"))
    return load_robot(
        rigs.write(folder, parts, "joints: {spare: {control: velocity}}\n" + settings)
    )


def test_a_mesh_collides_as_its_hull_and_rests_on_the_ground(engine, tmp_path):
    """A ball falls past the slope of a cone, where its bounding box would be."""
    robot = mesh_robot(tmp_path, trimesh.creation.cone(0.5, 1.0, sections=16))
    cone = build_body(robot, "robot", Pose((0, 0, 0.002)), flat().settings)
    engine.reset(flat(), [cone, ball("ball", (0.45, 0.45, 1.2))])
    for _ in range(30):
        bodies = engine.step({}).bodies
    assert bodies["ball"].pose.position == pytest.approx((0.45, 0.45, 0.05), abs=0.005)
    assert bodies["robot"].pose.position[2] == pytest.approx(0, abs=0.005)
    assert math.hypot(*bodies["robot"].angular_velocity) < 0.01


def test_hinged_fingers_that_one_motor_drives_pick_up_samples(engine_name, tmp_path):
    (tmp_path / "hand.urdf").write_text(rigs.hinged_hand((BUILT_IN / "arm/arm.urdf").read_text()))
    text = "extends: arm\nmodel: hand.urdf\narm: {fingers: [left_knuckle, right_knuckle]}"
    (tmp_path / "robot.yaml").write_text(text)
    arguments = {"engine": engine_name, "robot": tmp_path / "robot.yaml"}
    with gymnasium.make("moonyard/SampleCollection-v0", **arguments) as env:
        expert = moonyard.make_agent("expert", env)
        assert [play(env, expert, seed).outcome for seed in range(3)].count("success") >= 2


def fly_past(engine, world, position, velocity):
    """Returns the outcome and the contacts of a helicopter that coasts for 0.3 s."""

    class Coast(Fly):
        def set_up(self, seed, others):
            super().set_up(seed, others)
            self.start, self.velocity = Pose(position), (*velocity, 0, 0, 0)

    episode = EpisodeLoop(engine, world, HELICOPTER, Coast, ["robot"])
    episode.advance({"robot": HELICOPTER.command(*velocity, 0)}, 3)
    flight = episode.robot_episodes["robot"]
    return flight.outcome, [contact for moment in flight.history for contact in moment.contacts]


def test_a_crash_needs_a_contact(engine):
    """A leg passes through the circle around a long, narrow obstacle, and then into the obstacle."""
    world = replace(moonyard.generate("flat", 0, MARS), props=(block(0, 0, (3, 0.1), 1),))
    reach = HELICOPTER.hull[:, 1].max()
    assert fly_past(engine, world, (-0.5, -0.05 - reach - 0.086, 0.9), (2, 0, 0)) == (None, [])
    outcome, contacts = fly_past(engine, world, (0, -0.05 - reach - 0.3, 0.9), (0, 2, 0))
    assert (outcome, contacts[0].other) == ("crash", "block_0")


def test_a_crash_beside_a_rock_needs_a_contact_too(engine):
    world = moonyard.generate("flat", 0, MARS | {"terrain.rocks": {"abundance": 0.15}})
    rock = world.rocks[world.rocks["exposed"].argmax()]
    # A rock is rounded, so just inside its outline and just under its top there is only air.
    foot = HELICOPTER.hull[HELICOPTER.hull[:, 2].argmin()]
    place = np.array([rock["x"] + 0.49 * rock["diameter"], rock["y"], rock["top"] - 0.01])
    foot = max(HELICOPTER.hull[HELICOPTER.hull[:, 2] < foot[2] + 0.01], key=lambda at: -at[0])
    start = place - foot - (0, 0.3, 0)
    assert clearance(world, HELICOPTER, Pose(place - foot)) < 0
    assert fly_past(engine, world, start, (0, 1.5, 0)) == (None, [])
