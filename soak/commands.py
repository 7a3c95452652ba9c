"""The real commands, each with a few seconds' work."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import outputs

MOONYARD = [sys.executable, "-P", "-c", "from moonyard.cli import main; main()"]
BRIEF = Path(__file__).with_name("brief.yaml")
DEMO = [sys.executable, "-P", "-m", "moonyard_ros.demo", "--scenario", str(BRIEF)]
SHORT = "--set task.time_limit=3"


class Command(NamedTuple):
    name: str
    title: str
    line: str
    """It ends with the option that names the output."""
    out: str
    read: Callable[[Path], Any]
    children: str = ""
    """If it "replaces" a child that is killed, or "reports" the loss and stops."""

    def words(self, out: Path) -> list[str]:
        program = DEMO if self.name == "demo" else [*MOONYARD, self.name]
        return [*program, *self.line.split(), str(out)]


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
