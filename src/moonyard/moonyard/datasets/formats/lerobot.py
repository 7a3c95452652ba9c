"""Export to LeRobotDataset v3.0. It uses only pyarrow, since LeRobot pins its own torch."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from moonyard.assets.materials.images import png
from moonyard.datasets.formats import Progress
from moonyard.datasets.recording.dataset import Dataset
from moonyard.datasets.recording.episode import Episode
from moonyard.datasets.recording.job import RecordJob
from moonyard.datasets.splits import SPLITS

DATA = "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
CHUNK_FILES, FILE_MEGABYTES = 1000, 100
IMAGES = "observation.images."
QUANTILES = (1, 10, 50, 90, 99)

Columns = dict[str, np.ndarray]


def write(folder: Path, dataset: Dataset, recording: RecordJob, progress: Progress) -> None:
    """Write the dataset, sorted by split, since LeRobot stores a split as a range of episodes."""
    entries = sorted(dataset.entries, key=lambda entry: SPLITS.index(entry.split))
    core, files = recording.core, DataFiles(folder)
    fps = core.control_rate / core.action_repeat
    tasks: dict[str, int] = {}
    rows, statistics, frames = [], [], 0
    for number, episode in enumerate(progress(replace(dataset, entries=tuple(entries)))):
        task, steps = episode.instruction or _summary(core.task), np.arange(len(episode))
        columns: Columns = {
            **_columns(episode),
            "timestamp": (steps / fps).astype(np.float32),
            "frame_index": steps,
            "episode_index": np.full(len(steps), number),
            "index": frames + steps,
            "task_index": np.full(len(steps), tasks.setdefault(task, len(tasks))),
        }
        chunk, file = files.add(pa.table({key: _array(key, v) for key, v in columns.items()}))
        statistics.append(_statistics(columns))
        rows.append(
            {"episode_index": number, "tasks": [task], "length": len(steps)}
            | {"data/chunk_index": chunk, "data/file_index": file}
            | {"dataset_from_index": frames, "dataset_to_index": (frames := frames + len(steps))}
            | {"meta/episodes/chunk_index": 0, "meta/episodes/file_index": 0}
            | {"seed": episode.seed, "split": episode.split, "outcome": episode.outcome}
            | {"parameters": json.dumps(episode.parameters)}
            | {
                f"stats/{key}/{name}": value.tolist()
                for key, values in statistics[-1].items()
                for name, value in values.items()
            }
        )
    files.close()
    splits = [entry.split for entry in entries]
    info = {
        "codebase_version": "v3.0",
        "robot_type": Path(core.robot.source).stem,
        "total_episodes": len(rows),
        "total_frames": frames,
        "total_tasks": len(tasks),
        "chunks_size": CHUNK_FILES,
        "data_files_size_in_mb": FILE_MEGABYTES,
        "video_files_size_in_mb": 2 * FILE_MEGABYTES,
        "fps": int(fps) if fps.is_integer() else fps,
        "splits": {
            name: f"{splits.index(name)}:{splits.index(name) + splits.count(name)}"
            for name in dict.fromkeys(splits)
        },
        "data_path": DATA,
        "video_path": None,
        "features": {key: _feature(key, v, core.robot.controls) for key, v in columns.items()},
    }
    (episodes := folder / "meta/episodes/chunk-000").mkdir(parents=True)
    pq.write_table(pa.Table.from_pylist(rows), episodes / "file-000.parquet")
    pq.write_table(_task_table(list(tasks)), folder / "meta/tasks.parquet")
    pooled = {key: _pooled([one[key] for one in statistics]) for key in statistics[0]}
    (folder / "meta/stats.json").write_text(json.dumps(pooled))
    (folder / "meta/info.json").write_text(json.dumps(info, indent=2))


class DataFiles:
    """Writes whole episodes to Parquet files, starting a new file after FILE_MEGABYTES."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._count = folder, 0
        self._writer: Any = None

    def add(self, table: pa.Table) -> tuple[int, int]:
        """Append an episode's table, and return the indices of its chunk and its file."""
        chunk, file = divmod(self._count, CHUNK_FILES)
        path = self._folder / DATA.format(chunk_index=chunk, file_index=file)
        if self._writer is None:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._writer = pq.ParquetWriter(path, table.schema)
        self._writer.write_table(table)
        if path.stat().st_size > FILE_MEGABYTES * 2**20:
            self.close()
        return chunk, file

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()
            self._writer, self._count = None, self._count + 1


def _summary(task: type) -> str:
    """Return a description to use for a task that has no instruction.

    It is the first sentence of the docstring of the task's module, or else of a base class's
    module.
    """
    docstrings = (import_module(kind.__module__).__doc__ for kind in task.__mro__)
    return next(filter(None, docstrings), "").partition(".")[0] + "."


def _columns(episode: Episode) -> Columns:
    """Return an episode's frames as columns.

    A frame is an observation and the action taken on it, so the last observation is left out.
    """
    columns = {}
    for name, rows in episode.channels.items():
        if name.endswith("_rgb"):
            columns[IMAGES + name.removesuffix("_rgb")] = rows[:-1]
        elif rows.dtype.kind != "U":
            # LeRobot's policies would treat any other `observation.` key as a state vector.
            columns["observation.state" if name == "state" else f"sensor.{name}"] = rows[:-1]
    done = episode.terminations | episode.truncations
    return columns | {
        "truth": episode.truth[:-1],
        "action": episode.actions,
        "next.reward": episode.rewards.astype(np.float32),
        "next.done": done,
        "next.success": done & (episode.outcome == "success"),
    }


def _array(key: str, rows: np.ndarray) -> pa.Array:
    if key.startswith(IMAGES):
        pictures = [{"bytes": png(picture), "path": None} for picture in rows]
        return pa.array(pictures, pa.struct([("bytes", pa.binary()), ("path", pa.string())]))
    array = pa.array(rows.ravel())
    for size in reversed(rows.shape[1:]):
        array = pa.ListArray.from_arrays(np.arange(0, len(array) + 1, size, dtype=np.int32), array)
    return array


def _feature(key: str, rows: np.ndarray, controls: Sequence[str]) -> dict[str, Any]:
    shape = rows.shape[1:] or (1,)
    if key.startswith(IMAGES):
        return {"dtype": "image", "shape": shape, "names": ["height", "width", "channels"]}
    return {
        "dtype": rows.dtype.name,
        "shape": shape,
        "names": controls if key == "action" else None,
    }


def _statistics(columns: Columns) -> dict[str, Columns]:
    """Return each column's statistics over an episode. Images are per channel, from 0 to 1."""
    found = {}
    for key, rows in columns.items():
        if key.startswith(IMAGES):
            values = rows[:, ::2, ::2].reshape(-1, 3, 1, 1) / np.float32(255)
        else:
            values = rows.reshape(len(rows), -1) if rows.ndim < 3 else rows.reshape(-1, 1)
        values = values.astype(float)
        quantiles = zip(QUANTILES, np.percentile(values, QUANTILES, axis=0), strict=True)
        found[key] = {name: getattr(values, name)(axis=0) for name in ("min", "max", "mean", "std")}
        found[key] |= {"count": np.array([len(rows)])} | {f"q{q:02d}": v for q, v in quantiles}
    return found


def _pooled(episodes: list[Columns]) -> dict[str, Any]:
    """Combine episodes' statistics as LeRobot does, which averages their quantiles."""
    stacks = {name: np.array([one[name] for one in episodes]) for name in episodes[0]}
    average = partial(np.average, axis=0, weights=stacks["count"][:, 0])
    pooled = {name: average(stack) for name, stack in stacks.items()}
    pooled["std"] = np.sqrt(average(stacks["std"] ** 2 + (stacks["mean"] - pooled["mean"]) ** 2))
    pooled |= {
        "min": stacks["min"].min(0),
        "max": stacks["max"].max(0),
        "count": stacks["count"].sum(0),
    }
    return {name: value.tolist() for name, value in pooled.items()}


def _task_table(tasks: list[str]) -> pa.Table:
    """Return the table of tasks. LeRobot reads it with pandas, and expects the text as index."""
    kinds = {"task_index": ("int64", "int64"), "task": ("unicode", "object")}
    columns = [
        {"name": name, "field_name": name, "pandas_type": a, "numpy_type": b, "metadata": None}
        for name, (a, b) in kinds.items()
    ]
    pandas = {"index_columns": ["task"], "column_indexes": [], "columns": columns}
    table = {"task_index": range(len(tasks)), "task": tasks}
    return pa.table(table, metadata={"pandas": json.dumps(pandas)})
