"""Registers moonyard/Fly-v0."""

from moonyard.tasks.registry import register_task
from moonyard.tasks.suites import FROZEN

register_task(
    "moonyard/Fly-v0",
    f"{__name__}.task:Fly",
    robot="helicopter",
    scenario="mars_plains",
    expert=f"{__name__}.expert:FlyExpert",
    suites=dict.fromkeys(("validation", "test"), FROZEN / "mars.yaml"),
)
