"""Registers moonyard/Push-v0."""

from moonyard.tasks.registry import register_task

register_task(
    "moonyard/Push-v0",
    f"{__name__}.task:Push",
    robot="rover",
    scenario="moon_depot",
    expert=f"{__name__}.expert:PushExpert",
    suites={
        "validation": "depot.yaml",
        "test": "depot.yaml",
        "test-wordings": "depot-wordings.yaml",
        "test-pairs": "depot-pairs.yaml",
    },
)
