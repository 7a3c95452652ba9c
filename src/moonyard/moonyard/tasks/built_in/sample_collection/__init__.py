"""Registers moonyard/SampleCollection-v0."""

from moonyard.tasks.registry import register_task
from moonyard.tasks.suites import LUNAR

register_task(
    "moonyard/SampleCollection-v0",
    f"{__name__}.task:SampleCollection",
    robot="arm",
    scenario="moon_mare",
    expert=f"{__name__}.expert:SampleCollectionExpert",
    suites=LUNAR,
)
