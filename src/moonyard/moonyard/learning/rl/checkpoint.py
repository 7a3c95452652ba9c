"""Saving and loading the state that is needed to resume training."""

from operator import attrgetter
from pathlib import Path
from typing import Any

from moonyard.agents.checkpoint import check_optimizer, read_checkpoint, write_checkpoint


def save_checkpoint(path: Path, learner: Any, curriculum: Any, seconds: float) -> None:
    state = {
        "parameters": learner.get_parameters(),
        "log_ent_coef": getattr(learner, "log_ent_coef", None),
        "decisions": learner.num_timesteps,
        "seconds": seconds,
        "curriculum": curriculum.state(),
    }
    write_checkpoint(path, state)


def load_checkpoint(path: Path, learner: Any, curriculum: Any) -> float:
    """Restore the learner and the curriculum, and return the seconds trained so far."""

    def restore(state: dict[str, Any]) -> float:
        # Given a string instead of a dict, set_parameters would unpickle the file that it names.
        learner.set_parameters(dict(state["parameters"]))
        for name in filter(lambda name: name.endswith("optimizer"), state["parameters"]):
            check_optimizer(attrgetter(name)(learner))
        if state["log_ent_coef"] is not None:
            learner.log_ent_coef.data = state["log_ent_coef"]
        learner.num_timesteps = int(state["decisions"])
        curriculum.restore(state["curriculum"])
        return float(state["seconds"])

    return float(read_checkpoint(path, restore))
