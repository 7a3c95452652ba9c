"""The randomizer and the world generator, each without a simulator."""

import subprocess
import sys

import pytest
from moonyard_interfaces.msg import PhysicsParameters
from moonyard_interfaces.srv import DrawPhysics, GenerateWorld

import moonyard

NODE = "/alone/randomizer"


def start(name, *parameters, **options):
    arguments = [
        "--ros-args",
        "-r",
        "__ns:=/alone",
        *(word for p in parameters for word in ("-p", p)),
    ]
    return subprocess.Popen(
        [sys.executable, "-m", f"moonyard_ros.nodes.{name}", *arguments], **options
    )


@pytest.fixture(scope="module")
def randomizer():
    with start("randomizer", "scenario:=moon_mare", "physics.mass_scale:=[2.0,3.0]") as process:
        yield
        process.terminate()


def draw(client, seed):
    return client.call(DrawPhysics, "/alone/draw_physics", seed=seed).physics


def test_a_late_subscriber_gets_the_current_draw(client, randomizer):
    drawn = draw(client, 4)
    assert drawn.gravity == moonyard.generate("moon_mare", 4).parameters["physics.gravity"]
    assert 2 < drawn.mass_scale < 3
    received = client.listen(PhysicsParameters, "/alone/physics_parameters", latched=True)
    client.until(lambda: received == [drawn])


@pytest.mark.parametrize(
    ("value", "low", "high"),
    [
        ([3.5, 3.9], 3.5, 3.9),
        ([8, 9], 8, 9),
        (5, 5, 5),
        ("normal: [6, 0.1]", 5.7, 6.3),
        ("", 1.5, 1.7),
    ],
)
def test_a_parameter_sets_the_range_from_the_next_episode(client, randomizer, value, low, high):
    friction = draw(client, 1).friction
    assert client.set(NODE, "physics.gravity", value).successful
    assert all(low <= draw(client, seed).gravity <= high for seed in range(5))
    assert draw(client, 1).friction == friction


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ([0.9, 0.5], "reversed"),
        ([0.5, 1.5], "less than or equal to 1"),
        ([0.5], "two finite"),
        ([0.5] * 201, "the limit is 200"),
        ("icy", "number"),
        (True, "cannot be true"),
    ],
)
def test_a_bad_range_is_refused_with_the_reason(client, randomizer, value, reason):
    before, result = draw(client, 1), client.set(NODE, "physics.friction", value)
    assert not result.successful
    assert "physics.friction" in result.reason
    assert reason in result.reason
    assert draw(client, 1) == before


def test_generate_world_needs_no_other_node(client, tmp_path):
    with start("world_generator", f"folder:={tmp_path}") as process:
        try:
            bundle = client.call(
                GenerateWorld, "/alone/generate_world", seed=9, scenario="moon_mare"
            ).bundle
        finally:
            process.terminate()
    assert process.returncode == 0
    assert bundle.startswith(str(tmp_path))
    assert (moonyard.load_world(bundle).heights == moonyard.generate("moon_mare", 9).heights).all()


@pytest.mark.parametrize(
    ("parameter", "meant"),
    [("scenario:=moon_mar", "moon_mare"), ("physics.fricton:=0.3", "physics.friction")],
)
def test_a_bad_start_up_parameter_ends_a_node_with_one_line(parameter, meant):
    process = start("randomizer", parameter, stderr=subprocess.PIPE, text=True)
    errors = process.communicate()[1]
    assert (process.returncode, errors.count("\n")) == (1, 1)
    assert f"Did you mean '{meant}'" in errors
