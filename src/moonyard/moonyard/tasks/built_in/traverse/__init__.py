"""Registers moonyard/Traverse-v0."""

from pathlib import Path

from moonyard.tasks.registry import register_task

register_task(
    "moonyard/Traverse-v0",
    f"{__name__}.task:Traverse",
    robot="polar_rover",
    scenario="moon_polar_traverse",
    expert=f"{__name__}.expert:TraverseExpert",
    suites=dict.fromkeys(("validation", "test"), Path(__file__).parent / "polar.yaml"),
)
