"""Registers moonyard/Landing-v1."""

from moonyard.tasks.registry import register_task
from moonyard.tasks.suites import shifted_suites

register_task(
    "moonyard/Landing-v1",
    f"{__name__}.task:LandingV1",
    robot="lander",
    scenario="moon_boulder_field",
    expert="moonyard.tasks.built_in.landing.expert:LandingExpert",
    suites=shifted_suites(__file__, "terrain", "rocks", "gravity", "light"),
)
