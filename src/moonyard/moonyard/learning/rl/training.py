"""Running training from its checkpoint, if any, until it finishes or is interrupted."""

import os
import signal
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import configure
from stable_baselines3.common.utils import set_random_seed

from moonyard.envs.curricula.plr import LevelReplay
from moonyard.envs.sb3 import make_sb3_env
from moonyard.errors import MoonyardError
from moonyard.learning.rl.algorithms import DefaultRecipe
from moonyard.learning.rl.checkpoint import load_checkpoint, save_checkpoint
from moonyard.learning.rl.folder import TrainingFolder
from moonyard.learning.rl.settings import TrainSettings
from moonyard.seed import Seed
from moonyard.storage.folders import replace_file
from moonyard.tasks.registry import find_task

CHECKPOINT_PERIOD = 60.0
MAX_THREADS = 8


class Budget(NamedTuple):
    """Limits on training, counting resumed runs. Training ends when either one is reached."""

    steps: int
    """Control steps."""
    seconds: float


class Status(NamedTuple):
    done: float
    """The fraction of the budget that has been used."""
    steps: int
    seconds: float
    success_rate: float | None
    """The success rate over the last 100 episodes, which `mean_return` also covers."""
    mean_return: float | None


def train(
    settings: TrainSettings,
    budget: Budget,
    out: Path,
    report: Callable[[Status], None],
    **workers: Any,
) -> Status:
    """Train a policy, and save it with a checkpoint in `out`, even after Ctrl-C.

    `workers` holds the arguments that choose the vector environment's workers.
    """
    if find_task(settings.task).task.instruction:
        raise MoonyardError(
            f"{settings.env}: gives its goal as a text instruction. Use `moonyard distill`."
        )
    started = time.monotonic()
    with ExitStack() as stack:
        envs = make_sb3_env(settings.env, settings.envs, **settings.env_arguments, **workers)
        stack.enter_context(closing(envs))
        folder = stack.enter_context(
            closing(TrainingFolder(out, settings, envs.pool.core.scenario))
        )
        torch.set_num_threads(1)
        set_random_seed(Seed(settings.seed).child("networks").integer() % 2**32)
        callback = TrainingCallback(settings, budget, folder, envs, report, started)
        recipe = callback.recipe = _recipe(settings)(settings, envs, lambda: callback.status().done)
        learner = callback.model = recipe.learner
        if is_resumed := folder.checkpoint.exists():
            callback.started -= load_checkpoint(folder.checkpoint, learner, envs.curriculum)
        if callback.status().done < 1:
            _reseed(learner, envs, Seed(settings.seed).child("training", learner.num_timesteps))
            if not is_resumed:
                recipe.begin()
            recipe.prepare_rollout()
            learner.set_logger(
                logger := configure(str(folder.path / "tensorboard"), ["tensorboard"])
            )
            stack.callback(logger.close)
            for number in (signal.SIGINT, signal.SIGTERM):
                handler = partial(callback.interrupt, signal.getsignal(number))
                stack.callback(signal.signal, number, signal.signal(number, handler))
            interval = 1 if settings.algorithm == "ppo" else 20
            try:
                learner.learn(2**62, callback, interval, reset_num_timesteps=False)
            except MoonyardError:
                callback.save()
                raise
            except ValueError as error:
                # Torch's distributions use these words to refuse a NaN.
                if not str(error).startswith("Expected parameter"):
                    raise
                raise MoonyardError(
                    "training diverged. Lower the learning rate, and train into a new folder."
                ) from error
        callback.save()
        return callback.status()


def _recipe(settings: TrainSettings) -> Any:
    if settings.config is None:
        return DefaultRecipe
    from moonyard.learning.rl.configured import ConfiguredRecipe  # It needs further libraries.

    return ConfiguredRecipe


def _reseed(learner: Any, envs: Any, seed: Seed) -> None:
    """Seed the environments, so that a resumed run gets new worlds and none from a suite."""
    for index in range(envs.num_envs):
        envs.pool.seed(index, seed.episode(1 + index))
    learner.action_space.seed(seed.integer())


class TrainingCallback(BaseCallback):
    """Tracks the budget, saves checkpoints and updates the curriculum during training."""

    model: Any
    recipe: Any

    def __init__(
        self,
        settings: TrainSettings,
        budget: Budget,
        folder: TrainingFolder,
        envs: Any,
        report: Callable[[Status], None],
        started: float,
    ) -> None:
        super().__init__()
        self._threads = min(envs.pool.workers, os.cpu_count() or 1, MAX_THREADS)
        """The threads of a network's update, which may use the cores of the waiting workers."""
        self._settings, self._budget, self._folder = settings, budget, folder
        self._curriculum, self._report = envs.curriculum, report
        self.started = self._saved = started
        self._interrupted = self._finished = False
        self._seeds: list[list[int]] = []

    def status(self) -> Status:
        # The model requests its learning rate while it is being built.
        learner = getattr(self, "model", None)
        steps = learner.num_timesteps * self._settings.action_repeat if learner else 0
        seconds = time.monotonic() - self.started
        done = min(max(steps / self._budget.steps, seconds / self._budget.seconds), 1)
        if not (learner and learner.ep_info_buffer):
            return Status(done, steps, seconds, None, None)
        returns = (episode["r"] for episode in learner.ep_info_buffer)
        return Status(done, steps, seconds, fmean(learner.ep_success_buffer), fmean(returns))

    def save(self) -> None:
        status = self.status()
        save_checkpoint(self._folder.checkpoint, self.model, self._curriculum, status.seconds)
        replace_file(self._folder.path / self.recipe.file_name, self.recipe.export(status.steps))
        self._saved = time.monotonic()

    def interrupt(self, usual: Any, number: int, frame: object) -> None:
        """Stop after this step, so that no update is cut short. A second signal stops at once."""
        if self._interrupted:
            raise KeyboardInterrupt
        self._interrupted = True
        # The usual handler records the signal for the exit status.
        with suppress(KeyboardInterrupt):
            if callable(usual):
                usual(number, frame)

    def _on_rollout_start(self) -> None:
        torch.set_num_threads(1)
        self.recipe.prepare_rollout()
        self._seeds, self._finished = [], self.status().done >= 1
        for name, value in self._curriculum.progress().items():
            self.logger.record(f"curriculum/{name}", value)
        if time.monotonic() > self._saved + CHECKPOINT_PERIOD:
            self.save()

    def _on_step(self) -> bool:
        self._seeds.append(self.model.env.seeds)
        self._report(status := self.status())
        return not (self._finished or self._interrupted or status.seconds >= self._budget.seconds)

    def _on_rollout_end(self) -> None:
        if self._settings.config:  # The default networks are too small to gain from threads.
            torch.set_num_threads(self._threads)
        if isinstance(self._curriculum, LevelReplay) and self._settings.algorithm == "ppo":
            surprises = defaultdict(list)
            for seeds, row in zip(self._seeds, self.model.rollout_buffer.advantages, strict=True):
                for seed, advantage in zip(seeds, row.tolist(), strict=True):
                    surprises[seed].append(abs(advantage))
            self._curriculum.rate({seed: fmean(values) for seed, values in surprises.items()})
