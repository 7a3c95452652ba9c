"""The engines against each other."""

import numpy as np
import pytest

import moonyard
from moonyard.engines import make_engine
from moonyard.state import Pose
from moonyard.world.camera import Camera, Lens
from support.scenes import ROVER, driving, flat, hold, picture, rover


@pytest.fixture(scope="module")
def engines():
    with make_engine("gazebo") as gazebo, make_engine("mujoco") as mujoco:
        yield gazebo, mujoco


@pytest.mark.parametrize("friction", [0.5, 0.9])
@pytest.mark.parametrize(("speed", "turn_rate"), [(0.6, 0), (0, 1), (0.4, -0.4)])
def test_speed_and_turn_rate_on_flat_ground_agree_within_ten_percent(
    engines, friction, speed, turn_rate
):
    def motion(engine):
        world, command = flat(physics__friction=friction), driving(ROVER, speed, turn_rate)
        engine.reset(world, [rover(world, heading=0.5)])
        hold(engine, 2, command)
        bodies = [hold(engine, 0.1, command) for _ in range(20)]
        return np.mean(
            [((b.linear_velocity @ b.pose.rotation)[0], b.angular_velocity[2]) for b in bodies],
            axis=0,
        )

    gazebo, mujoco = map(motion, engines)
    assert mujoco == pytest.approx(gazebo, rel=0.1, abs=0.01)


def test_a_body_rests_on_the_same_rocks(engines):
    world = flat(terrain__rocks={"min_diameter": 0.15, "max_diameter": 0.2, "density": 300})

    def rest(engine):
        heights = []
        for x in range(-6, 7, 2):
            engine.reset(world, [rover(world, x)])
            heights.append(hold(engine, 2).pose.position[2] - 0.15)
        return np.array(heights)

    gazebo, mujoco = map(rest, engines)
    assert gazebo.mean() > 0.01
    assert np.median(np.abs(gazebo - mujoco)) < 0.005


@pytest.mark.rendering
def test_pictures_show_the_same_scene(engines):
    world = moonyard.generate("moon_crater_field", 1, {"sun.elevation": 15})
    camera = Camera(Pose.from_angles((-2, 0, world.height_at(0, 0) + 2), pitch=0.5), Lens(160, 120))
    pictures = []
    for engine in engines:
        engine.reset(world, [rover(world)])
        pictures.append(picture(engine, camera).reshape(30, 4, 40, 4, 3).mean(axis=(1, 3)).ravel())
    assert np.corrcoef(pictures)[0, 1] > 0.7  # Gazebo's ground follows Lambert's law.
