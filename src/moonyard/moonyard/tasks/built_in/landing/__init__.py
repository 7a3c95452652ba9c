"""Registers moonyard/Landing-v0."""

from moonyard.tasks.registry import register_task
from moonyard.tasks.suites import LUNAR

register_task(
    "moonyard/Landing-v0",
    f"{__name__}.task:Landing",
    robot="lander",
    scenario="moon_crater_field",
    expert=f"{__name__}.expert:LandingExpert",
    suites=LUNAR,
)
