"""The real commands, each with a few seconds' work."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import outputs

MOONYARD = [sys.executable, "-P", "-c", "from moonyard.cli import main; main()"]
BRIEF = Path(__file__).with_name("brief.yaml")
DEMO = [sys.executable, "-P", "-m", "moonyard_ros.demo", "--scenario", str(BRIEF)]
EXAMPLES = Path(__file__).parents[1] / "examples"
STACK = shlex.quote(str(EXAMPLES / "reference_stack" / "stack.yaml"))
BUGGY = shlex.quote(str(EXAMPLES / "buggy" / "buggy.urdf.xacro"))
SHORT = "--set task.time_limit=3"


class Command(NamedTuple):
    name: str
    title: str
    line: str
    """It ends with the option that names the output."""
    out: str
    read: Callable[[Path], Any]
    children: str = ""
    """Whether it "replaces" a child that is killed, or "reports" the loss and stops."""

    def words(self, out: Path) -> list[str]:
        program = DEMO if self.name == "demo" else [*MOONYARD, self.name]
        return [*program, *shlex.split(self.line), str(out)]


COMMANDS = [
    Command(
        "demo",
        "two ROS instances",
        "--episodes 1 --out",
        "demo",
        outputs.pictures,
        "reports",
    ),
    Command(
        "train",
        "PPO, in MuJoCo",
        "Navigate-v0 --steps 3000 --envs 8 --scenario flat --workers 2 --out",
        "run",
        outputs.training_run,
        "replaces",
    ),
    Command(
        "train",
        "Imitation and PPO by a file, in MuJoCo",
        "Navigate-v1 --steps 4000 --envs 8 --workers 2 --out",
        "run",
        outputs.training_run,
        "replaces",
    ),
    Command(
        "run",
        "`--video`, in Gazebo",
        "Navigate-v0 --engine gazebo --scenario flat --set task.time_limit=0.5 --video",
        "film.mp4",
        outputs.video,
        "reports",
    ),
    Command(
        "evaluate",
        "8 episodes in Gazebo",
        f"Navigate-v0 --agent expert --engine gazebo --episodes 8 --workers 2 {SHORT} --out",
        "score",
        outputs.scores,
        "replaces",
    ),
    Command(
        "evaluate",
        "4 episodes of the reference stack in MuJoCo, with bags",
        f"Navigate-v0 --stack {STACK} --engine mujoco --episodes 4 --workers 1 {SHORT} --out",
        "score",
        outputs.stack_scores,
        "replaces",
    ),
    Command(
        "search",
        "12 episodes in MuJoCo, and their cases",
        "Navigate-v0 --agent straight --engine mujoco --episodes 12 --workers 1 --out",
        "search",
        outputs.cases,
        "replaces",
    ),
    Command(
        "shrink",
        "a collision in MuJoCo",
        "Navigate-v0 --agent straight --engine mujoco --suite test --seed 9001000000 --workers 1 --out",
        "shrunk",
        outputs.cases,
        "replaces",
    ),
    Command("robot", "`init` of a xacro file", f"init {BUGGY} --out", "robot.yaml", outputs.robot),
    Command(
        "robot",
        "`check`, in Gazebo",
        "check excavator --engine gazebo --out",
        "check.png",
        outputs.picture,
        "reports",
    ),
    Command(
        "record",
        "20 episodes in MuJoCo, in four formats",
        f"Navigate-v0 --engine mujoco --episodes 20 --workers 2 {SHORT} "
        "--format minari,lerobot,mcap --out",
        "recording",
        outputs.recording,
        "replaces",
    ),
    Command(
        "perceive",
        "10 worlds",
        "moon_mare --worlds 10 --views 2 --width 160 --height 120 --workers 2 --out",
        "set",
        outputs.perception_set,
        "replaces",
    ),
    Command(
        "generate",
        "12 bundles",
        "moon_mare --count 12 --workers 2 --set terrain.size=16 --out",
        "worlds",
        outputs.bundles,
        "replaces",
    ),
    Command(
        "vary",
        "16 variants",
        "lunar_rock --count 16 --set texture.size=64 --out",
        "rocks",
        outputs.variants,
    ),
    Command("export", "a GLB", "moon_mare --force --out", "world.glb", outputs.scene),
]
