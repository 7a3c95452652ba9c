"""Prints the public surface as the code has it, one promise to a line. docs/api.md describes it.

After adding to it: ./run python test/surface.py > test/surface.txt
"""

import inspect
import json
import re
import threading
import typing
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import gymnasium
import rclpy
import typer
from pydantic import BaseModel
from rclpy.executors import SingleThreadedExecutor

from moonyard import cli
from moonyard.agents import AGENTS
from moonyard.assets import BASES, MATERIALS
from moonyard.assets.settings import Variation
from moonyard.datasets.formats import LIBRARIES, OWN
from moonyard.engines import ENGINES
from moonyard.envs.curricula import CURRICULA
from moonyard.learning.rl.hyperparameters import Hyperparameters, shipped_configs
from moonyard.robots import robots
from moonyard.robots.parts import PARTS
from moonyard.robots.settings import RobotSettings
from moonyard.tasks.suites import load_suite
from moonyard.world import presets
from moonyard.world.settings import Settings
from moonyard_ros.launch import plan
from moonyard_ros.nodes.obstacles import Obstacles
from moonyard_ros.nodes.policy import PolicyNode
from moonyard_ros.nodes.randomizer import Randomizer
from moonyard_ros.nodes.simulator import Simulator
from moonyard_ros.nodes.world_generator import WorldGenerator
from moonyard_ros.stack.settings import StackSettings
from support.tasks import ENV_IDS, TASKS

ROOT = Path(__file__).resolve().parent.parent

IMPORTABLE = {
    "moonyard": "generate load_world load_suite register_task "
    "make_agent load_policy make_sb3_env parallel_env World "
    "MoonyardError DrawError EngineError __version__",
    "moonyard.assets": "Variants Variant write_variants Cache",
    "moonyard.datasets": "open_dataset Dataset Episode",
    "moonyard.rendering": "render Frame",
    "moonyard.seed": "Seed",
    "moonyard.state": "Moment BodyState Contact Pose",
    "moonyard.tasks": "Navigate Fly SampleCollection PegInHole DebrisCapture Landing Rendezvous "
    "Push Excavate Traverse Walk NavigateV1 LandingV1 FlyV1 Task Reading HEIGHT_SCAN",
    "moonyard.tasks.needs": "drive wheels legs arm rotor thrusters bucket power ground soil free_fall "
    "range_sensor",
    "moonyard.terrain": "Layer Grid",
}
MEMBERS = {
    "world.World": "heights size height_at craters rocks props seed settings parameters site save "
    "rocks_near sky from_site",
    "world.sky.SkyTrack": "at",
    "world.sky.Directions": "sun earth",
    "world.props.Prop": "name group pose fixed solid record",
    "assets.geometry.solid.Solid": "mass centre inertia friction restitution",
    "terrain.dem.window.Site": "crs transform datum",
    "envs.MoonyardEnv": "world ground robot now get_state set_state",
    "envs.curricula.Curriculum": "state restore",
    "envs.curricula.plr.LevelReplay": "rate",
    "agents.Agent": "reset __call__",
    "agents.policy.Policy": "__call__ action_repeat reset",
    "assets.Variants": "__init__ __getitem__",
    "assets.Variant": "name solid record glb",
    "assets.Cache": "default",
    "datasets.Dataset": "path env_id arguments make_env split __len__ __getitem__",
    "datasets.Episode": "seed split outcome instruction parameters observations actions rewards "
    "terminations truncations truth times capture_times body cameras soil __len__",
    "rendering.Frame": "rgb depth reflectance",
    "seed.Seed": "child rng",
    "state.Moment": "time step period body others props contacts",
    "state.BodyState": "pose linear_velocity angular_velocity joint_positions joint_velocities "
    "joint_efforts contacts fuel collective holding lights wheels payload battery radio from_array",
    "state.Battery": "charge consumed generated sunlight used is_empty",
    "state.RadioLinks": "earth lander",
    "state.WheelStates": "names sinkage slip torque",
    "soil.ground.DeformableGround": "height_at volume",
    "state.Contact": "link other position force",
    "state.Pose": "position orientation rotation heading tilt transform inverse",
    "tasks.Task": "Settings world robot settings start goal set_up readings measure track judge shaping "
    "episode_ground marked_zones episode_metrics critic_readings measure_critic grids "
    "margins start_or goal_or may_touch goal_moves needs pose_on_ground safe_pose "
    "reachable_point height_scan add_props",
    "tasks.suites.Suite": "scenario seeds",
    "robots.Robot": "controls joint_names link_pose",
    "tasks.Reading": "__new__",
    "terrain.Layer": "apply at_difficulty but",
    "terrain.Grid": "size samples spacing axis site_axes",
}
UNLISTED = ("self", "_cls", "watch")
ARGUMENTS = {
    "make": "envs.core.EnvCore",
    "make_vec": "envs.pool.EnvPool envs.vector.MoonyardVectorEnv",
}


def find(name):
    module, _, attribute = name.rpartition(".")
    return getattr(import_module(module), attribute)


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    plain = (one.replace(annotation=one.empty) for one in parameters if one.name not in UNLISTED)
    return f"({', '.join(map(str, plain))})"


def python():
    for module, names in IMPORTABLE.items():
        for name in names.split():
            thing = find(f"{module}.{name}")
            is_called = inspect.isfunction(thing) and not module.endswith(".needs")
            yield f"python {module}.{name}{signature(thing) if is_called else ''}"
    for path, names in MEMBERS.items():
        kind = find(f"moonyard.{path}")
        for name in names.split():
            is_field = any(name in inspect.get_annotations(one) for one in kind.__mro__)
            member = None if is_field else getattr(kind, name)
            shape = signature(member) if inspect.isroutine(member) and callable(member) else ""
            yield f"python {kind.__name__}.{name}{shape}"
    takers = {
        call: [f"moonyard.{one}" for one in names.split()] for call, names in ARGUMENTS.items()
    }
    for call, names in {
        **takers,
        "make(engine=ros)": ["moonyard_ros.client.engine.RosEngine"],
    }.items():
        for name in names:
            for one in inspect.signature(find(name)).parameters.values():
                if one.default is not one.empty:
                    yield f"argument {call} {one.name} = {one.default!r}"


def names():
    kinds = {"scenario": presets(), "robot": robots(), "agent": AGENTS, "engine": ENGINES}
    kinds |= {
        "base": BASES,
        "material": MATERIALS,
        "format": [OWN, *LIBRARIES],
        "curriculum": CURRICULA,
        "config": shipped_configs(),
    }
    yield from (f"name {kind} {name}" for kind, known in kinds.items() for name in known)
    for task, spec in TASKS.items():
        yield from (f"suite {task} {s} = {load_suite(task, s).seeds[0]}" for s in spec.suites)
    sources = (
        path.read_text() for path in (*ROOT.glob("src/moonyard/**/*.py"), *ROOT.glob("tools/*.py"))
    )
    for name in sorted({*re.findall(r'"(MOONYARD_\w+)"', "".join(sources))}):
        yield f"variable {name}"


def environments():
    for name in ENV_IDS:
        env = gymnasium.make(name, engine="mujoco", observations="visual").unwrapped
        robot, usual = env.core.robot, TASKS[gymnasium.spec(name).kwargs["task"]]
        layout = " ".join(f"{one.name}:{one.size}" for one in env.core.task.readings(robot))
        yield f"env {name} = {usual.robot} in {usual.scenario}"
        yield f"env {name} = acts by {' '.join(robot.controls)}"
        yield f"env {name} = reads {layout}"
        yield f"env {name} = sees {' '.join(env.observation_space)}"


def keys(model, prefix="", given=None):
    """Every dotted key of a settings class, with its default and any words that it can be."""
    for name, field in model.model_fields.items():
        default = field.get_default(call_default_factory=True)
        default = getattr(given, name) if given else default
        parts = list(unwrapped(field.annotation))
        groups = [one for one in parts if inspect.isclass(one) and issubclass(one, BaseModel)]
        for group in groups:
            each = ".NAME" * (typing.get_origin(field.annotation) is dict)
            own = default if isinstance(default, group) else None
            yield from keys(group, f"{prefix}{name}{each}.", own)
        if not groups:
            required = field.is_required() and not given
            yield f"{prefix}{name}" + ("" if required else f" = {json.dumps(default)}")
            yield from (f"{prefix}{name} may be {one}" for one in parts if isinstance(one, str))


def unwrapped(annotation):
    yield annotation
    for part in typing.get_args(annotation):
        yield from unwrapped(part)


def files():
    yield from (f"scenario {key}" for key in keys(Settings))
    for name, entry in TASKS.items():
        yield from (f"scenario({name}) {key}" for key in keys(entry.task.Settings, "task."))
    yield from (f"robot {key}" for key in keys(RobotSettings))
    for part in PARTS:
        yield from (f"robot({part.section}) {key}" for key in keys(part.Settings))
    yield from (f"stack {key}" for key in keys(StackSettings))
    yield from (f"hyperparameters {key}" for key in keys(Hyperparameters))
    yield from (f"vary {key}" for key in keys(Variation))
    for name, kind in CURRICULA.items():
        yield from (f"curriculum({name}) {key}" for key in keys(kind.Settings))


def commands(command=None, words="moonyard"):
    command = command or typer.main.get_command(cli.app)
    yield f"command {words}"
    for one in command.params:
        default = "" if one.default is None else f" = {one.default!r}"
        yield from (f"command {words} {flag}{default}" for flag in (*one.opts, *one.secondary_opts))
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{words} {name}")


def interfaces():
    for path in sorted(ROOT.glob("src/moonyard_interfaces/*/*.[ms][sr][gv]")):
        lines = (" ".join(line.partition("#")[0].split()) for line in path.read_text().splitlines())
        # One line for each, since any change to a field gives a type that old programs cannot match.
        yield f"interface {path.stem} = {'; '.join(filter(None, lines))}"
    programs = re.search(
        r"PROGRAMS = \((.*?)\)", (ROOT / "src/moonyard_ros/setup.py").read_text(), re.S
    )
    yield from (f"executable {name}" for name in re.findall(r"\w+", programs[1]))
    shortcuts = re.findall(r"^  (\./run [a-z][\w-]*)", (ROOT / "run").read_text(), re.M)
    yield from (f"command {shortcut}" for shortcut in shortcuts)
    yield from (f"launch {path.name}" for path in sorted(ROOT.glob("launch/*.launch.py")))
    for name, argument in plan.arguments(Path("config")).items():
        yield f"launch-argument {name} = {argument.default!r}"


@contextmanager
def running(task):
    """Real nodes, with those that the simulator calls answering in a thread."""
    rclpy.init(args=f"--ros-args -r __ns:=/{task} -p task:={task} -p autostart:=false".split())
    executor, nodes = SingleThreadedExecutor(), [WorldGenerator(), Randomizer()]
    for node in nodes:
        executor.add_node(node)
    thread = threading.Thread(target=executor.spin)
    thread.start()
    try:
        yield nodes
    finally:
        executor.shutdown()
        thread.join()
        for node in nodes:
            node.destroy_node()
        rclpy.shutdown()


def graph(node):
    def kind(message):
        return f"{message.__module__.partition('.')[0]}/{message.__name__}"

    for verb, ends in {"publishes": node.publishers, "takes": node.subscriptions}.items():
        for end in ends:
            if end.topic_name != "/parameter_events":
                latched = " latched" * (end.qos_profile.durability.name == "TRANSIENT_LOCAL")
                yield f"{verb} {end.topic_name} = {kind(end.msg_type)}{latched}"
    for service in node.services:
        if kind(service.srv_type).startswith("moonyard"):
            yield f"serves {service.srv_name} = {kind(service.srv_type)}"
    for name in node.get_parameters_by_prefix(""):
        if name not in ("use_sim_time", "start_type_description_service"):
            yield f"parameter {name}"


def nodes():
    for task in ("navigate", "fly", "peg_in_hole", "landing"):
        with running(task) as started:
            started.append(simulator := Simulator())
            if task == "navigate":
                simulator.start()
                started += PolicyNode(), Obstacles()
            for node in started:
                for line in graph(node):
                    yield f"node {node.get_name()} {line.replace(f' /{task}/', ' ')}"


if __name__ == "__main__":
    parts = python(), names(), environments(), files(), commands(), interfaces(), nodes()
    print(*dict.fromkeys(line for part in parts for line in part), sep="\n")
