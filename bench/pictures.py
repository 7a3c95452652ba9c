"""Renders the pictures of the tasks and cameras in the docs, and the README's animation.

./run python bench/pictures.py docs/images
"""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import typer
from PIL import Image

import moonyard
from moonyard.engines import make_engine
from moonyard.envs import EpisodeLoop
from moonyard.envs.camera_observer import CameraObserver
from moonyard.envs.robot_episode import RobotEpisode
from moonyard.evaluation.robot_check.rig import Standing
from moonyard.robots import load_robot
from moonyard.state import Pose
from moonyard.world.camera import Camera, Lens

TASKS: dict[str, tuple[str, int, float, dict[str, Any]]] = {
    "navigate": ("Navigate-v0", 3, 6, {"robot": "rocker_bogie", "scenario": "mars_plains"}),
    "fly": ("Fly-v0", 1, 6, {}),
    "landing": ("Landing-v0", 1, 16, {}),
    "sample_collection": ("SampleCollection-v0", 1, 2, {}),
    "debris_capture": ("DebrisCapture-v0", 1, 5, {}),
    "rendezvous": ("Rendezvous-v0", 1, 20, {}),
    "peg_in_hole": ("PegInHole-v0", 1, 5, {}),
    "push": ("Push-v0", 4, 8, {}),
    "excavate": ("Excavate-v0", 1, 60, {}),
}
"""Each picture's task, seed, time in seconds, and arguments."""
LIGHTS = """extends: rover
lights:
  left: {position: [0.36, 0.15, 0.25], pitch: 8}
  right: {position: [0.36, -0.15, 0.25], pitch: 8}
"""


def episode(task: str, seed: int, **arguments: Any) -> Iterator[RobotEpisode]:
    """Yield an episode after each of the expert's steps."""
    with gymnasium.make(f"moonyard/{task}", engine="mujoco", **arguments) as env:
        agent, (observation, info) = moonyard.make_agent("expert", env), env.reset(seed=seed)
        while "outcome" not in info:
            observation, *_, info = env.step(agent(observation))
            yield env.unwrapped.robot_episode  # type: ignore[attr-defined]


def picture(own: RobotEpisode, size: tuple[int, int], samples: int = 2) -> Image.Image:
    """Render the task's view as a video does, with `samples` squared samples for each pixel."""
    view = own.task.view(own.now)
    lens = replace(view.lens, width=samples * size[0], height=samples * size[1])
    frame = own.sensors.cameras.scene(own.now).render(Camera(view.pose, lens))
    return Image.fromarray(frame.rgb).reduce(samples)


def at(time: float, steps: Iterator[RobotEpisode], *options: Any) -> Image.Image:
    return picture(next(own for own in steps if own.now.time >= time), *options)


def sheet(pictures: list[Image.Image], columns: int) -> Image.Image:
    rows = [np.hstack(pictures[k : k + columns]) for k in range(0, len(pictures), columns)]
    return Image.fromarray(np.vstack(rows))


def cameras(size: tuple[int, int]) -> list[Image.Image]:
    with tempfile.TemporaryDirectory() as folder:
        (lit := Path(folder, "robot.yaml")).write_text(LIGHTS)
        night = {"sun.irradiance": 0.5, "camera.exposure": 100, "terrain.rocks.density": 6}
        views: list[tuple[int, dict[str, Any]]] = [
            (1, {"scenario": "moon_crater_field"}),
            (4, {"scenario": "moon_south_pole", "overrides": {"camera.exposure": 2}}),
            (3, {"scenario": "mars_plains"}),
            (4, {"scenario": "moon_south_pole", "robot": lit, "overrides": night}),
        ]
        return [at(5, episode("Navigate-v0", seed, **own), size, 1) for seed, own in views]


def push_v1(size: tuple[int, int]) -> Image.Image:
    """Return the quadruped behind its cart, beside what its camera gives the student."""
    own = next(one for one in episode("Push-v1", 4) if one.now.time >= 12)
    observer = CameraObserver.of(own.robot, "visual", ["body_rgb"], 128, False)
    assert observer
    seen = Image.fromarray(observer.render(own, own.now)["body_rgb"])
    outside = from_robot(own, (-1.3, 1.5, 0.8), (1.0, 0, -0.05), size)
    return sheet([outside, seen.resize((size[1],) * 2, Image.Resampling.NEAREST)], 2)


def from_robot(own: RobotEpisode, eye: Any, target: Any, size: tuple[int, int]) -> Image.Image:
    """Render between two points that are given relative to the robot's position and heading."""
    pose = own.body.pose
    level = Pose.from_angles(pose.position, yaw=pose.heading)
    lens = Lens(2 * size[0], 2 * size[1], 60)
    camera = Camera.looking(*level.transform(np.array([eye, target], float)), lens)
    return Image.fromarray(own.sensors.cameras.scene(own.now).render(camera).rgb).reduce(2)


def embedded() -> RobotEpisode:
    """Return a rover that has spun its wheels for a while on a slope that is too steep for it."""
    keys = {
        "soil": "lunar",
        "terrain.slope": {"angle": 20, "azimuth": 0},
        "sun.azimuth": 250,
        "appearance.ambient": 0.12,
    }
    world, robot = moonyard.generate("flat", 0, keys), load_robot("rover")
    with make_engine("mujoco") as engine:
        loop = EpisodeLoop(engine, world, robot, Standing, ["robot"])
        loop.advance({"robot": robot.command(0.6, 0)}, 300)
    return loop.robot_episodes["robot"]


def soil(size: tuple[int, int]) -> list[Image.Image]:
    def until(time: float, steps: Iterator[RobotEpisode]) -> RobotEpisode:
        return next(own for own in steps if own.now.time >= time)

    moon = until(16, episode("Navigate-v0", 1, scenario="moon_crater_field"))
    mars = until(20, episode("Navigate-v0", 3, **TASKS["navigate"][3]))
    works = until(236, episode("Excavate-v0", 3, overrides={"task.volume": 0.15}))
    berm = (
        Pose.from_angles(works.body.pose.position, yaw=works.body.pose.heading)
        .inverse()
        .transform(works.task.goal)
    )
    return [
        from_robot(moon, (1.6, 1.0, 1.3), (-1.0, 0, -0.1), size),
        from_robot(mars, (5.0, 3.5, 3.6), (-2.0, 0, 0), size),
        from_robot(embedded(), (-0.6, -1.3, 0.45), (-0.05, -0.2, -0.05), size),
        from_robot(works, berm + np.array([1.7, -1.9, 1.1]), berm * (0.6, 1, 1), size),
    ]


def animation(path: Path) -> None:
    scenes: list[tuple[str, int, int, dict[str, Any]]] = [
        ("Navigate-v0", 1, 30, {"scenario": "moon_crater_field"}),
        ("Navigate-v0", 3, 40, TASKS["navigate"][3]),
        ("Landing-v0", 1, 130, {}),
    ]
    frames = [
        picture(own, (720, 360), 1)
        for task, seed, start, arguments in scenes
        for own in islice(episode(task, seed, **arguments), start, start + 30)
    ]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=66, loop=0, quality=45)


def main(folder: Path) -> None:
    pictures = {
        name: at(time, episode(task, seed, **arguments), (800, 560))
        for name, (task, seed, time, arguments) in TASKS.items()
    }
    pictures["tasks"] = sheet([one.resize((500, 350)) for one in pictures.values()][:6], 3)
    pictures["cameras"] = sheet(cameras((720, 450)), 2)
    pictures["soil"] = sheet(soil((720, 450)), 2)
    pictures["push_v1"] = push_v1((800, 512))
    for name, one in pictures.items():
        one.save(folder / f"{name}.jpg", quality=85)
    animation(folder / "worlds.webp")


if __name__ == "__main__":
    typer.run(main)
