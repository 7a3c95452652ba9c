"""Many environments as Stable-Baselines3 wants them."""

from typing import Any

import numpy as np

from moonyard.envs.actions import action_space
from moonyard.envs.env import metadata
from moonyard.envs.fleet import Fleet, stacked
from moonyard.envs.registry import task_name
from moonyard.errors import MoonyardError
from moonyard.extras import require
from moonyard.tasks import find_task

VecEnv: Any = require("stable_baselines3.common.vec_env", "learn", "make_sb3_env").VecEnv


def make_sb3_env(
    name: str = "moonyard/Navigate-v0", num_envs: int = 1, **arguments: Any
) -> "Sb3Env":
    """Takes the arguments of `gymnasium.make_vec`, but for `autoreset_mode`."""
    task = task_name(name)
    if find_task(task).kind.instruction:
        raise MoonyardError(
            f"{name}: tells its goal in words, which Stable-Baselines3 cannot read. "
            "Use `moonyard distill`, or gymnasium.make_vec with a learner of your own."
        )
    return Sb3Env(Fleet(num_envs, task, **arguments), num_envs)


class Sb3Env(VecEnv):
    """Resets on the same step, and reports each episode as SB3's `Monitor` would."""

    def __init__(self, fleet: Fleet, count: int) -> None:
        self.fleet, self._returns, self._lengths = fleet, np.zeros(count), np.zeros(count, int)
        self.curriculum = fleet.yard.curriculum
        super().__init__(count, fleet.yard.observe.space(), action_space(fleet.yard.robot))
        self.metadata["render_fps"] = metadata(fleet.yard)["render_fps"]

    def reset(self) -> Any:
        everyone = range(self.num_envs)
        for index in everyone:
            self.fleet.seed(index, self._seeds[index], self._options[index])
        self._reset_seeds()
        self._reset_options()
        return self._start(list(everyone))

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = self.fleet.check(actions)

    def step_wait(self) -> tuple[Any, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        self.fleet.advance([], dict(enumerate(self._actions)))
        results = [self.fleet.latest[index] for index in range(self.num_envs)]
        rewards = np.array([result.reward for result in results], np.float32)
        dones = np.array([result.terminated or result.truncated for result in results])
        infos = [{**result.info, "TimeLimit.truncated": result.truncated} for result in results]
        self._returns += rewards
        self._lengths += 1
        ended = np.flatnonzero(dones).tolist()
        for index in ended:
            infos[index]["terminal_observation"] = results[index].observation
            infos[index]["episode"] = {
                "r": float(self._returns[index]),
                "l": int(self._lengths[index]),
            }
        return self._start(ended), rewards, dones, infos

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def close(self) -> None:
        self.fleet.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        if attr_name == "render_mode":  # SB3 asks at once, and need not wait for the workers
            return [self.fleet.yard.render_mode for _ in self._get_indices(indices)]
        return self.fleet.call(self._get_indices(indices), "get_wrapper_attr", attr_name)

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        self.fleet.set_attribute(attr_name, dict.fromkeys(self._get_indices(indices), value))

    def env_method(
        self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any
    ) -> list[Any]:
        chosen = self._get_indices(indices)
        return self.fleet.call(chosen, method_name, *method_args, **method_kwargs)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def _get_indices(self, indices: Any) -> list[int]:
        """As SB3's own, with negative indices counted from the end."""
        return [range(self.num_envs)[index] for index in super()._get_indices(indices)]

    def _start(self, indices: list[int]) -> Any:
        self.fleet.advance(indices, {})
        self._returns[indices] = self._lengths[indices] = 0
        for index in indices:
            self.reset_infos[index] = self.fleet.latest[index].info
        return stacked([self.fleet.latest[index].observation for index in range(self.num_envs)])
