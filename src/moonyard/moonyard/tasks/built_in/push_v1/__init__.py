"""Registers moonyard/Push-v1."""

from moonyard.tasks.registry import register_task
from moonyard.tasks.suites import shifted_suites

register_task(
    "moonyard/Push-v1",
    f"{__name__}.task:PushV1",
    robot="quadruped",
    scenario="moon_cargo_yard",
    expert=f"{__name__}.expert:PushV1Expert",
    suites=shifted_suites(__file__, "wordings", "kinds"),
)
