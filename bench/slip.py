"""Plot slip against slope: the soil model beside a rover's test, and what the engines do with it.

./run python bench/slip.py docs/images/slip.png
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import moonyard
from moonyard.engines import make_engine
from moonyard.envs import EpisodeLoop
from moonyard.robots import load_robot
from moonyard.soil.traction import Traction
from moonyard.tasks import Navigate
from moonyard.tasks.ground.surface import pose_on_ground
from moonyard.world import Scenario
from moonyard.world.conditions import Soil

MGRU3 = {0: 3, 5: 5, 10: 13, 15: 43, 20: 76, 25: 88}
"""Percent slip by degrees of slope. docs/reference/randomization.md gives the source."""
SPEED, ROVER = 0.4, load_robot(Path(__file__).with_name("any_slope.yaml"))
SOIL = {"cohesion": 250, "friction_angle": 37.5, "shear_modulus": 0.011}
ANGLES = np.linspace(0, 27, 109)


def curve(traction: Traction | None) -> np.ndarray:
    assert traction is not None
    return 100 * traction.slip(np.tan(np.radians(ANGLES)))


def driven(name: str, angles: range, soil: object) -> list[float]:
    slips = []
    with make_engine(name) as engine:
        for angle in angles:
            slope = {"terrain.slope": {"angle": angle, "azimuth": 0}, "soil": soil}
            world = moonyard.generate("flat", 0, slope)
            start = pose_on_ground(world, ROVER, 0, 0, 0)
            episode = EpisodeLoop(engine, world, ROVER, Navigate, ["robot"], [start])
            for _ in range(40):
                episode.advance({"robot": ROVER.command(SPEED, 0)})
            speed = np.linalg.norm(episode.robot_episodes["robot"].body.linear_velocity)
            slips.append(100 * (1 - speed / SPEED))
    return slips


def main(path: str) -> None:
    figure = Figure((10, 3.9), layout="constrained")
    viper, rover = figure.subplots(1, 2, sharey=True)
    wheel = Traction.of_wheel(Soil(cohesion=0, friction_angle=37.2), 0.25, 0.2, 88 * 9.81 / 4)
    viper.plot(ANGLES, curve(wheel), color="#444444", label="the model, not fitted")
    viper.plot(MGRU3.keys(), MGRU3.values(), "o--", color="#c0392b", label="NASA's test, 2021")
    viper.set(title="VIPER's test rover on lunar simulant, on Earth", ylabel="slip, %")

    mare = Scenario.load("moon_mare")
    drawn = [curve(Traction.of_robot(ROVER, mare.resolve(seed)[0])) for seed in range(200)]
    rover.fill_between(
        ANGLES,
        *np.percentile(drawn, (5, 95), axis=0),
        color="#dddddd",
        label="90% of moon_mare's soils",
    )
    middling = Scenario.load("flat", {"soil": SOIL}).resolve(0)[0]
    rover.plot(
        ANGLES,
        curve(Traction.of_robot(ROVER, middling)),
        color="#444444",
        label="the model, a middling soil",
    )
    angles = range(0, 26, 5)
    rover.plot(
        angles, driven("gazebo", angles, SOIL), "o", mfc="none", ms=10, label="driven in Gazebo"
    )
    rover.plot(angles, driven("mujoco", angles, SOIL), "x", label="driven in MuJoCo")
    rover.plot(
        angles, driven("gazebo", angles, None), "s", color="#888888", label="driven on rigid ground"
    )
    rover.set(title="moonyard's rover on the Moon")
    for axes in (viper, rover):
        axes.set(xlabel="slope, degrees", ylim=(-4, 102))
        axes.grid(alpha=0.25)
        axes.legend(loc="upper left")
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    main(sys.argv[1])
