"""The built-in tasks, listed before any test has registered one of its own."""

from moonyard.tasks.registry import tasks

TASKS = {spec.name: spec for spec in tasks() if spec.is_built_in}
ENV_IDS = [spec.env_id for spec in TASKS.values()]
