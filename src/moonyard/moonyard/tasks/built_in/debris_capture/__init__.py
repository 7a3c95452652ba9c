"""Registers moonyard/DebrisCapture-v0."""

from moonyard.tasks.registry import register_task
from moonyard.tasks.suites import ORBITAL

register_task(
    "moonyard/DebrisCapture-v0",
    f"{__name__}.task:DebrisCapture",
    robot="station_arm",
    scenario="orbit",
    expert=f"{__name__}.expert:DebrisCaptureExpert",
    suites=ORBITAL,
)
