"""A Stable-Baselines3 vector environment."""

from typing import Any

import numpy as np

from moonyard.envs.actions import action_space
from moonyard.envs.env import metadata
from moonyard.envs.pool import EnvPool
from moonyard.envs.worker import stacked
from moonyard.errors import MoonyardError
from moonyard.runtime.extras import require
from moonyard.tasks.registry import load_task

VecEnv: Any = require("stable_baselines3.common.vec_env", "learn", "make_sb3_env").VecEnv


def make_sb3_env(
    name: str = "moonyard/Navigate-v0", num_envs: int = 1, **arguments: Any
) -> "Sb3Env":
    """Create a Stable-Baselines3 `VecEnv` whose environments run in worker processes.

    Args:
        name: The environment id.
        num_envs: The number of environments.
        **arguments: The arguments that `gymnasium.make_vec` takes, except `autoreset_mode`.

    Returns:
        A `VecEnv` that resets on the same step, and reports episodes as SB3's `Monitor` does.

    Raises:
        MoonyardError: If an argument is invalid, or the task has a text instruction.
    """
    spec = load_task(name)
    if spec.task.instruction:
        raise MoonyardError(
            f"{name}: gives its goal as text, which Stable-Baselines3 cannot read. "
            "Use `moonyard distill`, or gymnasium.make_vec with a learner of your own."
        )
    return Sb3Env(EnvPool(num_envs, spec, **arguments), num_envs)


class Sb3Env(VecEnv):
    """Resets on the same step, and reports each episode as SB3's `Monitor` would."""

    def __init__(self, pool: EnvPool, count: int) -> None:
        self.pool, self._returns, self._lengths = pool, np.zeros(count), np.zeros(count, int)
        self.curriculum = pool.core.curriculum
        super().__init__(count, pool.core.observe.space(), action_space(pool.core.robot))
        self.metadata["render_fps"] = metadata(pool.core)["render_fps"]

    def reset(self) -> Any:
        everyone = range(self.num_envs)
        for index in everyone:
            self.pool.seed(index, self._seeds[index], self._options[index])
        self._reset_seeds()
        self._reset_options()
        return self._start(list(everyone))

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = self.pool.check(actions)

    def step_wait(self) -> tuple[Any, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        self.pool.advance([], dict(enumerate(self._actions)))
        results = [self.pool.latest[index] for index in range(self.num_envs)]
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
        self.pool.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        if attr_name == "render_mode":  # SB3 asks at once, and need not wait for the workers
            return [self.pool.core.render_mode for _ in self._get_indices(indices)]
        return self.pool.call(self._get_indices(indices), "get_wrapper_attr", attr_name)

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        self.pool.set_attribute(attr_name, dict.fromkeys(self._get_indices(indices), value))

    def env_method(
        self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any
    ) -> list[Any]:
        chosen = self._get_indices(indices)
        return self.pool.call(chosen, method_name, *method_args, **method_kwargs)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def _get_indices(self, indices: Any) -> list[int]:
        """Return the indices as SB3 does, but count negative ones from the end."""
        return [range(self.num_envs)[index] for index in super()._get_indices(indices)]

    def _start(self, indices: list[int]) -> Any:
        self.pool.advance(indices, {})
        self._returns[indices] = self._lengths[indices] = 0
        for index in indices:
            self.reset_infos[index] = self.pool.latest[index].info
        return stacked([self.pool.latest[index].observation for index in range(self.num_envs)])
