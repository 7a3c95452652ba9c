"""Registers moonyard/Excavate-v0."""

from pathlib import Path

from moonyard.tasks.registry import register_task

HERE = Path(__file__).parent

register_task(
    "moonyard/Excavate-v0",
    f"{__name__}.task:Excavate",
    robot="excavator",
    scenario="moon_worksite",
    expert=f"{__name__}.expert:ExcavateExpert",
    suites={
        "validation": HERE / "worksite.yaml",
        "test": HERE / "worksite.yaml",
        "test-mars": HERE / "worksite-mars.yaml",
    },
)
