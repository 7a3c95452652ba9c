"""Export to a Minari root that holds one dataset, using Minari's own storage without loss."""

import json
import re
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

import gymnasium
import minari
import numpy as np
from gymnasium.envs.registration import EnvSpec
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_storage import MinariStorage

from moonyard import __version__
from moonyard.datasets.formats import Progress
from moonyard.datasets.recording.dataset import Dataset
from moonyard.datasets.recording.episode import Episode
from moonyard.datasets.recording.job import RecordJob
from moonyard.envs.actions import action_space
from moonyard.world.scenario import presets

SCENARIO = "scenario.yaml"
LOSSLESS: dict[str, Any] = {"jpeg_encoding": False}
"""Minari 0.5.2 has no such option and never uses JPEG. Later versions read it from the metadata."""


def write(folder: Path, dataset: Dataset, recording: RecordJob, progress: Progress) -> None:
    core, registered = recording.core, gymnasium.spec(recording.env)
    task = registered.name.lower() + f"_v{registered.version}" * bool(registered.version)
    agent = re.sub(r"[^A-Za-z0-9]+", "-", Path(recording.agent).stem).strip("-") or "agent"
    name = f"moonyard/{task}/{agent}-v0"
    (folder / name).mkdir(parents=True)
    (folder / SCENARIO).write_text(dataset.manifest.scenario)
    has_option = "jpeg_encoding" in signature(MinariStorage.new).parameters
    storage = MinariStorage.new(
        folder.absolute() / name / "data",  # Minari cannot measure the size of a relative path
        core.observe.space(),
        action_space(core.robot),
        _spec(recording, dataset.path.absolute() / "minari" / SCENARIO),
        **(LOSSLESS if has_option else {}),
    )
    storage.update_metadata(
        {
            "dataset_id": name,
            "minari_version": minari.__version__,
            "algorithm_name": recording.agent,
            "description": f"{recording.agent} on {recording.env}, by moonyard {__version__}",
            # "requirements" is left out, or Minari would advise fetching moonyard from PyPI.
            **({} if has_option else LOSSLESS),
        }
    )
    notes: list[dict[str, Any]] = []

    def buffer(episode: Episode) -> EpisodeBuffer:
        notes.append(_notes(episode))
        observations = episode.observations
        if isinstance(observations, dict):
            observations = {key: _plain(rows) for key, rows in observations.items()}
        return EpisodeBuffer(
            seed=episode.seed,
            observations=observations,
            actions=episode.actions,
            rewards=episode.rewards.tolist(),
            terminations=episode.terminations.tolist(),
            truncations=episode.truncations.tolist(),
            infos={"truth": episode.truth, "position": episode.body[:, :3]},
        )

    storage.update_episodes(map(buffer, progress(dataset)))
    storage.update_episode_metadata(notes)


def _spec(recording: RecordJob, copy: Path) -> EnvSpec:
    """Return the environment's spec, with the path `copy` for a scenario that is not a preset."""
    spec = gymnasium.spec(recording.env)
    scenario = {"scenario": recording.scenario, "overrides": dict(recording.overrides)}
    if recording.scenario not in (None, *presets()):
        scenario = {"scenario": str(copy)}
    machine = {"engine": recording.engine, "robot": recording.core.robot.source}
    return replace(spec, kwargs={**spec.kwargs, **machine, **scenario, **recording.senses})


def _notes(episode: Episode) -> dict[str, Any]:
    """Return an episode's metadata, with the reward statistics that Minari's collector stores."""
    rewards = {
        f"rewards_{name}": float(getattr(episode.rewards, name)())
        for name in ("sum", "mean", "std", "min", "max")
    }
    words = {name: getattr(episode, name) for name in ("split", "outcome", "instruction")}
    return {**rewards, **words, "parameters": json.dumps(episode.parameters)}


def _plain(rows: np.ndarray) -> Any:
    return rows.tolist() if rows.dtype.kind == "U" else rows
