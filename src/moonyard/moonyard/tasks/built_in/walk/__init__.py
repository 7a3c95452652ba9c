"""Registers moonyard/Walk-v0."""

from pathlib import Path

from moonyard.tasks.registry import register_task

FOLDER = Path(__file__).parent

register_task(
    "moonyard/Walk-v0",
    f"{__name__}.task:Walk",
    robot="quadruped",
    scenario="rough_ground",
    suites={
        "validation": FOLDER / "test.yaml",
        "test": FOLDER / "test.yaml",
        "test-mars": FOLDER / "test-mars.yaml",
    },
)
