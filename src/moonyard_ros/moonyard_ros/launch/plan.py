"""Turns launch arguments into a list of nodes, without depending on `launch`."""

import difflib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from moonyard.config import yamltext
from moonyard.engines import LOCAL_ENGINES
from moonyard.envs.episode import MAX_ROBOTS, robot_names
from moonyard.errors import MoonyardError, suggest
from moonyard.seed import SEED_LIMIT
from moonyard.tasks.registry import load_task, tasks
from moonyard_ros.launch.processes import MAX_INSTANCES, NodeProcess, processes

DISCOVERY_RANGES = ("LOCALHOST", "SUBNET", "OFF", "SYSTEM_DEFAULT")


class Argument(NamedTuple):
    default: str
    description: str


def arguments(config: Path, **defaults: str) -> dict[str, Argument]:
    """Return the launch arguments by name. A launch file may override their `defaults`."""
    built_in = ", ".join(spec.name for spec in tasks() if spec.is_built_in)
    usual = {
        "scenario": Argument("", "A preset's name or a YAML file. Empty: the task's own."),
        "seed": Argument("0", "The first episode's seed in /env0. /env1 uses seed + 1, and so on."),
        "task": Argument("navigate", f"One of {built_in}, or your own as module:id."),
        "robot": Argument(
            "", "A built-in robot or the path of a robot.yaml. Empty: the task's own."
        ),
        "robots": Argument("1", "How many robots share each world."),
        "instances": Argument("1", "How many worlds run side by side, as /env0, /env1, ..."),
        "agent": Argument(
            "none", "An agent from `moonyard list`. With none, robots wait for commands."
        ),
        "policy": Argument(
            "none", "pretrained, or a policy's file: a node drives each robot with it."
        ),
        "gui": Argument("false", "Show /env0 in Gazebo's GUI."),
        "rviz": Argument("false", "Show the first robot of /env0 in RViz."),
        "realtime": Argument(
            "true", "If false, wait for the step service, or run an agent as fast as possible."
        ),
        "real_time_factor": Argument("1", "The simulated seconds in each second, with realtime."),
        "engine": Argument("gazebo", "gazebo or mujoco."),
        "plain_names": Argument("false", "Use names such as /cmd_vel, for one instance and robot."),
        "params_file": Argument(str(config / "nodes.yaml"), "Further parameters for the nodes."),
        "discovery": Argument("LOCALHOST", "ROS discovery range. SUBNET lets other machines in."),
    }
    return {
        name: one._replace(default=defaults.get(name, one.default)) for name, one in usual.items()
    }


def values_of(assignments: Iterable[str], config: Path) -> dict[str, str]:
    """Return every argument's value, given the `name:=value` assignments of a command line."""
    values = {name: one.default for name, one in arguments(config).items()}
    for assignment in assignments:
        name, sign, value = assignment.partition(":=")
        if not sign:
            raise MoonyardError(f"{assignment}: write name:=value, as in seed:=7.")
        if name not in values:
            raise MoonyardError(f"{name}: is not a launch argument. {suggest(name, values)}")
        values[name] = value
    return values


def misspellings(names: Iterable[str], config: Path) -> list[str]:
    """Return a warning for each name that looks like a misspelled launch argument.

    `launch` ignores unknown names. They are not errors here, because they may belong to a launch
    file that includes ours.
    """
    known = arguments(config)
    return [
        f"warning: moonyard ignores '{name}'. Did you mean '{meant}'?"
        for name in names
        if name not in known
        for meant in difflib.get_close_matches(name, known, n=1, cutoff=0.8)
    ]


def plan(values: Mapping[str, str], config: Path) -> list[NodeProcess]:
    """Validate the values of the launch arguments, and return the nodes to start."""
    seed, robots = (
        _number(values, "seed", 0, SEED_LIMIT - MAX_INSTANCES),
        _number(values, "robots", 1, MAX_ROBOTS),
    )
    _check_params_file(Path(values["params_file"]), arguments(config))
    if (discovery := values["discovery"]) not in DISCOVERY_RANGES:
        remedy = suggest(discovery.upper(), DISCOVERY_RANGES)
        raise MoonyardError(f"discovery: '{discovery}' is not a range. {remedy}")
    spec = load_task(values["task"])
    source = _absolute(values["robot"]) or spec.robot
    robot: dict[str, Any] = {"robot": source, "robots": robots}
    count, is_plain = _number(values, "instances", 1, MAX_INSTANCES), _flag(values, "plain_names")
    if is_plain and count * robots > 1:
        raise MoonyardError("plain_names: needs one instance with one robot.")
    if (engine := values["engine"]) not in LOCAL_ENGINES:
        raise MoonyardError(f"engine: there is no '{engine}'. {suggest(engine, LOCAL_ENGINES)}")
    instances = ["/"] if is_plain else [f"/env{index}" for index in range(count)]
    names = (
        ["/"]
        if is_plain
        else [f"{one}/{name}" for one in instances for name in robot_names(robots)]
    )
    nodes = [
        node
        for index, instance in enumerate(instances)
        for node in processes(
            instance,
            scenario=_absolute(values["scenario"]),
            task=spec.launch_argument(),
            seed=seed + index,
            agent=values["agent"],
            realtime=_flag(values, "realtime"),
            real_time_factor=_factor(values["real_time_factor"]),
            engine=engine,
            plain_names=is_plain,
            **robot,
        )
    ]
    if values["policy"] != "none":
        if values["agent"] != "none":
            raise MoonyardError("policy: an agent would overrule it. Give one of the two.")
        driver = {"policy": _absolute(values["policy"]), "robot": robot["robot"]}
        driver["task"] = values["task"]
        nodes += [NodeProcess("policy", name, driver) for name in names]
    if _flag(values, "gui"):
        nodes.append(
            NodeProcess("viewer", instances[0], robot | {"plain_names": is_plain}, essential=False)
        )
    if _flag(values, "rviz"):
        nodes.append(_rviz(instances[0].rstrip("/"), names[0], config))
    return nodes


def _check_params_file(path: Path, launch_arguments: Mapping[str, Argument]) -> None:
    if not path.is_file():
        raise MoonyardError(f"params_file: there is no file '{path}'.")
    _, places = yamltext.parse(yamltext.read(path), str(path))
    names = {key.partition("ros__parameters.")[2]: place for key, place in places.items()}
    if not any(names):
        raise MoonyardError(
            f"params_file: {path} has no `ros__parameters`. Start from config/nodes.yaml."
        )
    for name in names.keys() & launch_arguments.keys():
        raise MoonyardError(
            f"params_file: {names[name]}: launch would overrule `{name}`. Give {name}:= instead."
        )


def _rviz(instance: str, robot: str, config: Path) -> NodeProcess:
    """Return an RViz node in the robot's namespace, so that its relative topics suit any robot."""
    remappings = {"/tf": "tf", "/tf_static": "tf_static", "/clock": f"{instance}/clock"}
    remappings |= {topic: f"{instance}/{topic}" for topic in ("terrain", "hazard_map")}
    return NodeProcess(
        "rviz2",
        robot,
        {"use_sim_time": True},
        package="rviz2",
        arguments=("-d", str(config / "moonyard.rviz")),
        remappings=tuple(remappings.items()),
        essential=False,
    )


def _absolute(name: str) -> str:
    """Return the absolute path of a file, or a built-in name unchanged."""
    path = Path(name).expanduser()
    return str(path.resolve()) if path.suffix or os.sep in name else name


def _number(values: Mapping[str, str], name: str, least: int, most: int) -> int:
    if not (values[name].isdecimal() and least <= int(values[name]) <= most):
        raise MoonyardError(
            f"{name}: should be a whole number from {least} to {most}, not '{values[name]}'."
        )
    return int(values[name])


def _factor(text: str) -> float:
    with suppress(ValueError):
        if 0.01 <= float(text) <= 1000:
            return float(text)
    raise MoonyardError(f"real_time_factor: should be from 0.01 to 1000, not '{text}'.")


def _flag(values: Mapping[str, str], name: str) -> bool:
    if values[name].lower() not in ("true", "false", "1", "0"):
        raise MoonyardError(f"{name}: should be true or false, not '{values[name]}'.")
    return values[name].lower() in ("true", "1")
