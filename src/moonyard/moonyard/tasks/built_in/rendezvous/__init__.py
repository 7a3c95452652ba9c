"""Registers moonyard/Rendezvous-v0."""

from moonyard.tasks.registry import register_task
from moonyard.tasks.suites import ORBITAL

register_task(
    "moonyard/Rendezvous-v0",
    f"{__name__}.task:Rendezvous",
    robot="free_flyer",
    scenario="orbit",
    expert=f"{__name__}.expert:RendezvousExpert",
    suites=ORBITAL,
)
