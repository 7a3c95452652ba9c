"""Registers moonyard/Fly-v1."""

from moonyard.tasks.registry import register_task
from moonyard.tasks.suites import shifted_suites

register_task(
    "moonyard/Fly-v1",
    f"{__name__}.task:FlyV1",
    robot="helicopter",
    scenario="mars_rock_field",
    expert="moonyard.tasks.built_in.fly.expert:FlyExpert",
    suites=shifted_suites(__file__, "terrain", "rocks", "light"),
)
