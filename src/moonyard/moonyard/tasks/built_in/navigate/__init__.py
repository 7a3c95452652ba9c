"""Registers moonyard/Navigate-v0."""

from moonyard.tasks.registry import register_task
from moonyard.tasks.suites import FROZEN, LUNAR

register_task(
    "moonyard/Navigate-v0",
    f"{__name__}.task:Navigate",
    robot="rover",
    scenario="moon_crater_field",
    expert=f"{__name__}.expert:NavigateExpert",
    suites={
        **LUNAR,
        "test-highlands": FROZEN / "lunar-highlands.yaml",
        "test-faults": FROZEN / "lunar-faults.yaml",
    },
)
