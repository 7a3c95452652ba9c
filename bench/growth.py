"""Whether a job of ten times the usual size takes more than ten times the CPU and the memory."""

import math
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import psutil
import trimesh

import moonyard
from moonyard.assets import Variants
from moonyard.engines import make_engine
from moonyard.robots import load_robot
from moonyard.tasks.ground.surface import pose_on_ground
from moonyard.world import Scenario
from table import NAVIGATE, Row, at_most

TARGET = 12.5
"""Ten, and room for a sort's logarithm and the noise of a shared machine."""
REPEATS = 3
LEAST_BYTES = 4e6
"""Less than this comes out of what the allocator already holds."""

Job = Callable[[], object]


def scenario_text(groups: int, _: ExitStack) -> Job:
    group = "{base: debris, count: 1, radius: {uniform: [5, 9]}, spacing: {choice: [0.1, 0.2]}}"
    text = "props:\n" + "".join(f"  p{k}: {group}\n" for k in range(groups))
    return lambda: Scenario.from_text(text, "text")


def listed_rocks(count: int, _: ExitStack) -> Job:
    rock = {"x": {"uniform": [-9, 9]}, "y": {"uniform": [-9, 9]}, "diameter": 0.3}
    circles = [{"x": k % 20 - 10, "y": k // 20 - 10, "radius": 0.4} for k in range(count)]
    return lambda: world(terrain__add__rocks=[rock] * count, terrain__remove__rocks=circles)


def links(count: int, stack: ExitStack) -> Job:
    """A chain of links, each with a collider and a driven joint."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    link = """<link name="l{0}"><collision><geometry><box size=".1 .1 .1"/></geometry></collision>
        <inertial><mass value="1"/><inertia ixx=".01" iyy=".01" izz=".01"/></inertial></link>"""
    joint = """<joint name="j{0}" type="continuous"><origin xyz=".2 0 0"/><axis xyz="0 0 1"/>
        <parent link="l{1}"/><child link="l{0}"/></joint>"""
    count = max(count, 2)
    parts = [*map(link.format, range(count)), *(joint.format(k, k - 1) for k in range(1, count))]
    (folder / "chain.urdf").write_text(f'<robot name="chain">{"".join(parts)}</robot>')
    controls = ", ".join(f"j{k}: {{control: velocity}}" for k in range(1, count))
    (path := folder / "chain.yaml").write_text(f"model: chain.urdf\njoints: {{{controls}}}")
    return lambda: (path.touch(), load_robot(path))


def world(**overrides: Any) -> moonyard.world.World:
    keys = {key.replace("__", "."): value for key, value in overrides.items()}
    return moonyard.generate("moon_mare", 0, keys)


def samples(count: int, _: ExitStack) -> Job:
    return lambda: world(terrain__size=round(math.sqrt(count) - 1) / 8)


def craters(count: int, _: ExitStack) -> Job:
    return lambda: world(terrain__size=128, terrain__craters__density=count / 5205)


def rocky(count: int) -> moonyard.world.World:
    return world(terrain__size=64, terrain__rocks__density=count / 373)


def rocks(count: int, _: ExitStack) -> Job:
    return lambda: rocky(count)


def bundle(count: int, stack: ExitStack) -> Job:
    return partial(rocky(count).save, stack.enter_context(tempfile.TemporaryDirectory()))


def reset(name: str, make: Callable[[int], Any], count: int, stack: ExitStack) -> Job:
    """With the first step, in which Gazebo loads its physics."""
    engine, place, rover = stack.enter_context(make_engine(name)), make(count), load_robot("rover")
    bodies = [rover.body("robot", pose_on_ground(place, rover, 0, 0, 0))]
    engine.reset(moonyard.generate("flat"), bodies), engine.step({})
    return lambda: (engine.reset(place, bodies), engine.step({}))


def strewn(count: int, fixed: bool = False, **overrides: Any) -> moonyard.world.World:
    stones = {"base": "lunar_rock", "count": count, "fixed": fixed}
    return world(terrain__size=64, props__stones=stones, **overrides)


def props(count: int, _: ExitStack) -> Job:
    return lambda: strewn(count)


def faces(count: int, stack: ExitStack) -> Job:
    path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "ring.stl")
    side = round(math.sqrt(count / 2))
    trimesh.creation.torus(0.2, 0.08, side, side).export(path)
    return lambda: (path.touch(), Variants(path)[0].glb())  # touched, it is read again


def robots(name: str, count: int, stack: ExitStack) -> Job:
    options = {"engine": name, "scenario": "moon_mare", "overrides": {"terrain.size": 64}}
    env = stack.enter_context(closing(moonyard.parallel_env(NAVIGATE, robots=count, **options)))

    def job() -> None:
        env.reset(seed=0)
        for _ in range(20):
            env.step(dict.fromkeys(env.agents, np.array([0.5, 0], np.float32)))

    return job


def environments(count: int, _: ExitStack) -> Job:
    def job() -> None:
        with closing(gymnasium.make_vec(NAVIGATE, count, engine="mujoco", workers=1)) as envs:
            envs.reset(seed=0)
            for _ in range(10):
                envs.step(np.full((count, 2), 0.5, np.float32))
            peak_bytes()  # while the worker lives

    return job


CASES: dict[str, tuple[Callable[[int, ExitStack], Job], int]] = {
    "YAML groups with two distributions, loading": (scenario_text, 20),
    "links of a robot, loading": (links, 30),
    "listed rocks and removals, loading and generation": (listed_rocks, 50),
    "terrain samples, generation": (samples, 513**2),
    "craters, generation": (craters, 5000),
    "rocks, generation": (rocks, 2000),
    "rocks, bundle": (bundle, 2000),
    "rocks, MuJoCo reset": (partial(reset, "mujoco", rocky), 2000),
    "rocks, Gazebo reset": (partial(reset, "gazebo", rocky), 2000),
    "props, generation": (props, 20),
    "props, MuJoCo reset": (partial(reset, "mujoco", strewn), 20),
    "fixed props, Gazebo reset": (partial(reset, "gazebo", partial(strewn, fixed=True)), 20),
    "loose props on soil, Gazebo reset": (partial(reset, "gazebo", strewn), 20),
    "loose props on rigid ground, Gazebo reset": (
        partial(reset, "gazebo", partial(strewn, soil=None)),
        20,
    ),
    "mesh faces, a variant": (faces, 20_000),
    "robots, MuJoCo reset and 20 steps": (partial(robots, "mujoco"), 1),
    "robots, Gazebo reset and 20 steps": (partial(robots, "gazebo"), 1),
    "environments, start and 10 steps": (environments, 8),
}
_peaks: dict[int, int] = {}


def family() -> list[psutil.Process]:
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def cpu_seconds() -> float:
    """Of this process and its descendants, living or not."""
    this, *others = (process.cpu_times() for process in family())
    return time.process_time() + sum(this[2:4]) + sum(sum(times[:4]) for times in others)


def peak_bytes() -> int:
    """The sum of the peaks of the processes that have been seen."""
    for process in family():
        status = Path(f"/proc/{process.pid}/status").read_text()
        _peaks[process.pid] = 1024 * int(status.partition("VmHWM:")[2].split()[0])
    return sum(_peaks.values())


def cost(name: str, factor: int) -> tuple[float, float]:
    """The least CPU seconds of a few runs, and the bytes that the first adds at its peak."""
    prepare, usual = CASES[name]
    with ExitStack() as stack:
        prepare(max(usual // 20, 1), stack)()  # imports and compiles
    with ExitStack() as stack:
        job = prepare(factor * usual, stack)
        _peaks.clear()
        for process in family():
            Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # forgets the peak so far
        before, runs = peak_bytes(), []
        for _ in range(REPEATS):
            started = cpu_seconds()
            job()
            runs.append((cpu_seconds() - started, peak_bytes() - before))
    return min(seconds for seconds, _ in runs), max(runs[0][1], LEAST_BYTES)


def rows() -> Iterator[Row]:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name, (_, usual) in CASES.items():
            small, large = pool.map(cost, (name, name), (1, 10))
            label = f"{10 * usual:,} {name}"
            for k, (what, unit) in enumerate((("CPU s", 1), ("MB", 1e6))):
                yield Row(f"{label}: {what}", large[k] / unit)
                yield at_most(f"{label}: {what} over a tenth's", large[k] / small[k], TARGET)
