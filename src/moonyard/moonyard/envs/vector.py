"""The Gymnasium vector environment that `gymnasium.make_vec` returns."""

from collections.abc import Mapping, Sequence
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from moonyard.envs.actions import action_space
from moonyard.envs.core import METADATA
from moonyard.envs.env import metadata
from moonyard.envs.pool import EnvPool
from moonyard.envs.worker import stacked
from moonyard.errors import MoonyardError, suggest

NUMBERS = int, float, np.number, np.bool_, np.ndarray


class MoonyardVectorEnv(VectorEnv[Any, Any, Any]):
    """Steps many environments in worker processes. docs/guides/parallel.md lists the arguments."""

    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **arguments: Any,
    ) -> None:
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = (mode.value for mode in AutoresetMode)
            raise MoonyardError(f"autoreset_mode: {suggest(autoreset_mode, modes)}") from None
        self._pool = EnvPool(num_envs, **arguments)
        self.num_envs, self.render_mode = num_envs, self._pool.core.render_mode
        self.curriculum = self._pool.core.curriculum
        self.metadata = {**metadata(self._pool.core), "autoreset_mode": self.autoreset_mode}
        self.single_action_space = action_space(self._pool.core.robot)
        self.single_observation_space = self._pool.core.observe.space()
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if not isinstance(options or {}, Mapping):
            raise MoonyardError("options: should be one dict, which holds for every environment.")
        everyone, options = range(self.num_envs), dict(options or {})
        seeds: Any = (
            [int(seed) + index for index in everyone] if isinstance(seed, Integral) else seed
        )
        seeds = [None] * self.num_envs if seeds is None else list(seeds)
        mask = options.pop("reset_mask", [True] * self.num_envs)
        if not len(seeds) == len(mask) == self.num_envs:
            raise MoonyardError(
                f"reset needs one seed or {self.num_envs}, and a reset_mask of {self.num_envs}."
            )
        starting = [index for index in everyone if mask[index] or index not in self._pool.latest]
        for index in starting:
            self._pool.seed(index, seeds[index], options)
        self._pool.advance(starting, {})
        return self._observations(), self._columns(
            {index: self._pool.latest[index].info for index in starting}
        )

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        pool, batch, ended = self._pool, self._pool.check(actions), self._ended()
        if ended and self.autoreset_mode == AutoresetMode.DISABLED:
            raise MoonyardError(
                f"environments {ended} have ended. Reset them with options['reset_mask']."
            )
        pool.advance(
            ended, {index: action for index, action in enumerate(batch) if index not in ended}
        )
        last, rewards, terminations, truncations, infos = zip(
            *map(pool.latest.get, range(self.num_envs)), strict=True
        )
        merged = dict(enumerate(infos))
        if self.autoreset_mode == AutoresetMode.SAME_STEP and (ended := self._ended()):
            pool.advance(ended, {})
            for index in ended:
                merged[index] = {
                    **pool.latest[index].info,
                    "final_obs": last[index],
                    "final_info": infos[index],
                }
        flags = np.array(terminations), np.array(truncations)
        return self._observations(), np.array(rewards), *flags, self._columns(merged)

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method of every environment, or read an attribute that is not callable."""
        return tuple(self._pool.call(range(self.num_envs), name, *args, **kwargs))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Return a copy of the attribute `name` from every environment."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute of every environment, to one value or from a list or tuple of values."""
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise MoonyardError(
                f"set_attr needs one value or a list of {self.num_envs}, not of {len(values)}."
            )
        self._pool.set_attribute(name, dict(enumerate(values)))

    def close_extras(self, **_: Any) -> None:
        self._pool.close()

    def _ended(self) -> list[int]:
        return [
            index for index, last in self._pool.latest.items() if last.terminated or last.truncated
        ]

    def _observations(self) -> Any:
        return stacked([self._pool.latest[index].observation for index in range(self.num_envs)])

    def _columns(self, infos: Mapping[int, Mapping[str, Any]]) -> dict[str, Any]:
        """Batch infos as Gymnasium does, with an array and a mask per key, but faster."""
        columns: dict[str, Any] = {}
        for key in dict.fromkeys(chain.from_iterable(infos.values())):
            rows = [index for index, info in infos.items() if key in info]
            values = [infos[index][key] for index in rows]
            columns[f"_{key}"] = _column(self.num_envs, rows, [True] * len(rows))
            if key != "final_obs" and _are_all(values, dict):
                columns[key] = self._columns(dict(zip(rows, values, strict=True)))
            else:
                columns[key] = _column(self.num_envs, rows, values, key == "final_obs")
        return columns


def _are_all(values: Sequence[Any], kinds: Any) -> bool:
    return all(issubclass(kind, kinds) for kind in set(map(type, values)))


def _column(length: int, rows: list[int], values: Sequence[Any], boxed: bool = False) -> np.ndarray:
    if boxed or not _are_all(values, NUMBERS):
        column = np.full(length, None, object)
        for row, value in zip(rows, values, strict=True):
            column[row] = value
        return column
    numbers = np.array(values)
    if len(rows) == length:
        return numbers
    column = np.zeros((length, *numbers.shape[1:]), numbers.dtype)
    column[rows] = numbers
    return column
