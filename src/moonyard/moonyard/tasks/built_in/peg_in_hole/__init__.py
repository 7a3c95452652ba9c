"""Registers moonyard/PegInHole-v0."""

from moonyard.tasks.registry import register_task
from moonyard.tasks.suites import FROZEN, LUNAR

register_task(
    "moonyard/PegInHole-v0",
    f"{__name__}.task:PegInHole",
    robot="arm",
    scenario="moon_mare",
    expert=f"{__name__}.expert:PegInHoleExpert",
    suites={**LUNAR, "test-orbit": FROZEN / "orbit.yaml"},
)
