"""The built-in tasks, listed before any test has registered one of its own."""

from moonyard.tasks.registry import tasks

TASKS = {spec.name: spec for spec in tasks() if spec.is_built_in}
ENV_IDS = [spec.env_id for spec in TASKS.values()]
WITH_EXPERTS = [spec.env_id for spec in TASKS.values() if spec.expert_or_name]


def brief(env_id):
    """The overrides that keep a whole episode to a few simulated minutes."""
    return {"task.min_length": 60, "task.max_length": 120} if "Traverse" in env_id else {}
