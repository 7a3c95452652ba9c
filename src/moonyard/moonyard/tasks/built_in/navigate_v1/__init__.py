"""Registers moonyard/Navigate-v1."""

from moonyard.tasks.registry import register_task
from moonyard.tasks.suites import shifted_suites

register_task(
    "moonyard/Navigate-v1",
    f"{__name__}.task:NavigateV1",
    robot="rover",
    scenario="moon_crater_field",
    expert=f"{__name__}.expert:NavigateV1Expert",
    suites=shifted_suites(__file__, "terrain", "rocks", "soil", "gravity", "light", "faults"),
)
