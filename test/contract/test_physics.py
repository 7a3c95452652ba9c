"""Each drawn parameter changes what happens, by as much as theory says."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import moonyard
from moonyard import EngineError, MoonyardError
from moonyard.engines import make_engine
from moonyard.robots import Body, Model
from moonyard.state import Command, Pose
from support.scenes import ROVER, ROVER_MASS, ball, driving, flat, hold, rover


@pytest.mark.parametrize("gravity", [0.3, 1.62, 3.72, 9.81])
def test_fall_time_follows_gravity(engine, gravity):
    state = engine.reset(flat(physics__gravity=gravity), [ball("ball", (0, 0, 20))])
    times, drops = [0.0], [0.0]
    while drops[-1] < 10:
        state = engine.step({})
        times.append(state.time)
        drops.append(20 - state.bodies["ball"].pose.position[2])
    assert np.interp(10, drops, times) == pytest.approx(math.sqrt(2 * 10 / gravity), abs=0.01)


@pytest.mark.parametrize("friction", [0.25, 0.55])
@pytest.mark.parametrize(("uphill", "heading"), [(0, 0), (0, 90), (45, 45), (45, 135)])
def test_a_braked_rover_slides_beyond_the_friction_angle(engine, friction, uphill, heading):
    def speed_on(angle):
        slope = {"angle": angle, "azimuth": uphill}
        world = flat(physics__friction=friction, terrain__slope=slope)
        engine.reset(world, [rover(world, heading=math.radians(heading))])
        return np.linalg.norm(hold(engine, 4).linear_velocity)

    limit = math.degrees(math.atan(friction))
    assert speed_on(limit - 1.5) < 0.002
    assert speed_on(limit + 1.5) > 0.05


@pytest.mark.parametrize("scale", [0.5, 1.0, 2.0])
def test_acceleration_under_a_known_force_follows_mass(engine, scale):
    world = flat(physics__gravity=0, physics__mass_scale=scale)
    engine.reset(world, [rover(world, lift=2)])
    body = hold(engine, 1, Command(wrench=(0, 0, 12, 0, 0, 0)))
    assert body.linear_velocity[2] == pytest.approx(12 / (ROVER_MASS * scale), rel=0.01)


@pytest.mark.parametrize("strength", [0.05, 0.15])
def test_acceleration_from_rest_follows_motor_strength(engine, strength):
    world = flat(physics__motor_strength=strength)
    engine.reset(world, [rover(world)])
    hold(engine, 0.5)
    body = hold(engine, 1, driving(ROVER, 0.6, 0))
    push, rolling_mass = 4 * 3.0 * strength / 0.15, ROVER_MASS + 4 * 0.02 / 0.15**2
    assert body.linear_velocity[0] == pytest.approx(push / rolling_mass, abs=0.01)


def test_the_rover_drives_and_turns_as_commanded(engine):
    world = flat()
    engine.reset(world, [rover(world, heading=math.pi / 2)])
    assert hold(engine, 2, driving(ROVER, 0.5, 0)).linear_velocity == pytest.approx(
        (0, 0.5, 0), abs=0.005
    )
    assert hold(engine, 2, driving(ROVER, 0, 0.8)).angular_velocity[2] == pytest.approx(
        0.8, rel=0.1
    )


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        ({"robot": Command([0, 0, math.nan, 0])}, "finite"),
        ({"robot": Command(wrench=(1e30, 0, 0, 0, 0, 0))}, "finite"),
        ({"robot": Command([1, 1])}, "4 motors"),
        ({"robbot": Command()}, "Did you mean 'robot'"),
    ],
)
def test_a_bad_command_is_refused_and_the_episode_goes_on(engine, commands, message):
    world = flat()
    engine.reset(world, [rover(world)])
    with pytest.raises(MoonyardError, match=message):
        engine.step(commands)
    assert engine.step({}).time == pytest.approx(0.1)


@pytest.mark.parametrize("calm_steps", [0, 2])
def test_a_divergence_that_mujoco_hides_by_starting_over_is_raised(
    calm_steps, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)  # where MuJoCo logs its warning
    body = ball("robot", (0, 0, 5))
    speck = replace(body, model=Model((replace(body.model.links[0], mass=1e-6),)))
    with make_engine("mujoco") as engine:
        engine.reset(flat(), [speck])
        for _ in range(calm_steps):
            engine.step({})
        with pytest.raises(EngineError, match="diverged"):
            engine.step({"robot": Command(wrench=(9e5, 0, 0, 0, 0, 0))})


def test_a_wrench_at_the_origin_of_a_lopsided_body_follows_newton_and_euler(engine):
    """Its inertia has products, in a frame that is turned and shifted, as URDF allows."""
    attitude, principal = Rotation.random(2, random_state=1)
    centre, mass = np.array([0.3, -0.2, 0.1]), 5.0
    tensor = np.array([[2.0, 0.3, -0.2], [0.3, 3.0, 0.4], [-0.2, 0.4, 4.0]])
    link = replace(
        ball("robot", (0, 0, 0)).model.links[0],
        mass=mass,
        centre=Pose(centre, principal.as_quat()),
        inertia=tuple(tensor[np.triu_indices(3)]),
    )
    body = Body("robot", Model((link,)), Pose((1, 2, 3), attitude.as_quat()))
    force, torque = np.array([1.0, -2.0, 0.5]), np.array([0.2, 0.4, -0.3])
    engine.reset(moonyard.generate("orbit", 0, {"physics.mass_scale": 1}), [body])
    after = hold(engine, 0.1, Command(wrench=(*force, *torque)))

    arm, axes = attitude.apply(centre), (attitude * principal).as_matrix()
    spin = 0.1 * np.linalg.solve(axes @ tensor @ axes.T, torque - np.cross(arm, force))
    assert after.angular_velocity == pytest.approx(spin, abs=2e-4)
    assert after.linear_velocity == pytest.approx(
        0.1 * force / mass - np.cross(spin, arm), abs=3e-4
    )
