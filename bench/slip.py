"""Plots the soil model against NASA's tests, and prints the same figures as Markdown.

./run python bench/slip.py docs/images/slip.png
"""

import math
import sys
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from moonyard.engines import make_engine
from moonyard.robots.model import SoilWheel
from moonyard.soil.building import wheel_record
from moonyard.soil.ground import DeformableGround
from moonyard.soil.properties import Properties
from moonyard.soil.wheels import wheel_force

sys.path.append(str(Path(__file__).parent.parent / "test"))
from support.scenes import flat
from support.soil_rigs import MGRU3_2021, MGRU3_2022, RIM_SPEED, climbing_slip, write_mgru3

SINGLE_WHEEL = {
    0: (-1.7, -1.7),
    5: (8.1, 8.1),
    10: (13.8, 16.9),
    20: (20.1, 20.1),
    30: (19.9, 22.3),
    40: (21.5, 24.9),
    50: (24.4, 24.4),
    60: (21.8, 25.7),
    70: (25.0, 29.7),
    80: (31.3, 33.6),
}
"""The range of NASA's atan(pull / load) on GRC-3, in degrees, by percent slip."""
ANGLES = list(MGRU3_2022)
MODEL, FITTED, HELD_OUT = "#1f5fa8", "#c0392b", "#e08a1e"


def single_wheel_pull(friction_angle: float) -> list[float]:
    """Return atan(pull / load), in degrees, of NASA's test wheel when it is driven at each slip.

    The wheel carries 17.5 kg. It is free to sink, and is moved along as a test rig would move it.
    """
    world = flat(soil="grc3", soil__friction_angle=friction_angle, physics__gravity=9.81)
    mass, step, angles = 17.5, 0.01, []
    usual = Properties.of(world.settings.soil, 9.81)
    for slip in np.divide(list(SINGLE_WHEEL), 100):
        wheels = wheel_record(SoilWheel("", np.zeros(3), 0.25, 0.2, 0.025, 24), mass, 9.81)
        wheels["axis"], wheels["least_mass"], wheels["rim_mass"] = (0, 1, 0), mass, mass
        surface, motion, pulls = (
            DeformableGround(world, True).surface,
            np.zeros(13),
            [],
        )
        motion[[2, 6, 7, 11]] = 0.25, 1, RIM_SPEED * (1 - slip), RIM_SPEED / 0.25
        for _ in range(1500):
            wheel_force(surface, usual, wheels[0], motion, wrench := np.zeros(6), step)
            motion[9] += step * (wrench[2] / mass - 9.81)
            motion[:3] += step * motion[7:10]
            pulls.append(wrench[0])
        angles.append(math.degrees(math.atan(np.mean(pulls[750:]) / (mass * 9.81))))
    return angles


def print_table(heading: str, columns: list[int], rows: dict[str, list[float]]) -> None:
    print(f"\n| {heading} |", *(f"{column} |" for column in columns))
    print("|---" + "|---:" * len(columns) + "|")
    for name, values in rows.items():
        print(f"| {name} |", *(f"{value:.1f} |" for value in values))


def main(path: str) -> None:
    slips = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        make_engine("mujoco") as mujoco,
        make_engine("gazebo") as gazebo,
    ):
        rover, smooth = write_mgru3(Path(folder)), write_mgru3(Path(folder), grousers=False)
        cases = {
            "Gazebo": (gazebo, rover, {}),
            "MuJoCo": (mujoco, rover, {}),
            "33.4°": (mujoco, rover, {"soil__friction_angle": 33.4}),
            "38.4°": (mujoco, rover, {"soil__friction_angle": 38.4}),
            "5 ms": (mujoco, rover, {"physics__step": 0.005}),
            "60 s": (mujoco, rover, {"seconds": 60}),
            "smooth": (mujoco, smooth, {}),
        }
        for name, (engine, robot, keys) in cases.items():
            slips[name] = [climbing_slip(engine, robot, angle, **keys) for angle in ANGLES]
    pulls = {f"{angle}°": single_wheel_pull(angle) for angle in (37.8, 42, 47.8)}
    print_table("Slope, °", ANGLES, slips)
    print_table("Slip, %", list(SINGLE_WHEEL), pulls)

    figure = Figure((10, 4), layout="constrained")
    climb, wheel = figure.subplots(1, 2)
    band = {"color": MODEL, "alpha": 0.15, "lw": 0}
    climb.fill_between(
        ANGLES, slips["33.4°"], slips["38.4°"], label="friction angle 33.4° to 38.4°", **band
    )
    climb.plot(ANGLES, slips["MuJoCo"], color=MODEL, label="driven in MuJoCo, 37.2°")
    climb.plot(ANGLES, slips["Gazebo"], "o", color=MODEL, mfc="none", label="driven in Gazebo")
    climb.plot(
        MGRU3_2021.keys(), MGRU3_2021.values(), "s", color=FITTED, label="NASA 2021 (fitted)"
    )
    climb.plot(
        MGRU3_2022.keys(), MGRU3_2022.values(), "^", color=HELD_OUT, label="NASA 2022 (held out)"
    )
    climb.set(title="MGRU3 on GRC-1", xlabel="slope, degrees", ylabel="slip, %", ylim=(0, 110))
    wheel.fill_between(
        SINGLE_WHEEL.keys(),
        pulls["37.8°"],
        pulls["47.8°"],
        label="friction angle 37.8° to 47.8°",
        **band,
    )
    wheel.plot(SINGLE_WHEEL.keys(), pulls["42°"], color=MODEL, label="the model, 42°")
    measured = np.repeat(list(SINGLE_WHEEL), 2), np.ravel(list(SINGLE_WHEEL.values()))
    wheel.plot(*measured, "^", color=HELD_OUT, label="NASA (held out)")
    wheel.set(title="One wheel on GRC-3", xlabel="slip, %", ylabel="atan(pull / load), degrees")
    for axes, corner in (climb, "upper left"), (wheel, "lower right"):
        axes.grid(alpha=0.25)
        axes.legend(loc=corner)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    main(sys.argv[1])
