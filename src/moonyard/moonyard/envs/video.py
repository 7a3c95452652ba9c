"""Video recording of an environment."""

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gymnasium

from moonyard.errors import MoonyardError
from moonyard.runtime.extras import require
from moonyard.storage.folders import new_file

MAX_FPS = 25
"""At a higher control rate, only some of the steps become frames."""
PROBE = 2**20
"""The size of a test write, in bytes. It is large enough to fail on a disk that just filled up."""


@contextmanager
def recording_video(env: gymnasium.Env[Any, Any], path: Path) -> Iterator[Callable[[], None]]:
    """Yield a function that adds a frame. The file appears only once it is complete."""
    imageio = require("imageio.v2", "video", "a video")
    stride, calls = math.ceil(env.metadata["render_fps"] / MAX_FPS), itertools.count()
    fps, suffix = env.metadata["render_fps"] / stride, path.suffix.lower()
    formats: dict[str, Any] = {".mp4": {"fps": fps}, ".gif": {"duration": 1000 / fps, "loop": 0}}
    if suffix not in formats or path.is_dir():
        raise MoonyardError(f"{path}: a video should be a file that ends in .mp4 or .gif.")
    frames = 0

    def add_frame() -> None:
        nonlocal frames
        if next(calls) % stride:
            return
        picture, frames = env.render(), frames + 1
        try:
            writer.append_data(picture)
        except OSError:
            raise _failure(new) from None

    with new_file(path) as new:
        writer: Any = imageio.get_writer(new, **formats[suffix])
        with writer:
            yield add_frame
        if suffix == ".mp4" and _length(new) != frames:  # imageio ignores how ffmpeg ended
            raise _failure(new)


def _length(mp4: Path) -> int | None:
    """Return the number of frames in a video, or None if it cannot be read."""
    try:
        return int(require("imageio_ffmpeg", "video", "a video").count_frames_and_secs(mp4)[0])
    except RuntimeError:
        return None


def _failure(file: Path) -> OSError:
    """Return the reason why ffmpeg stopped. It gives none, so try writing to the same file."""
    try:
        with open(file, "ab") as end:
            end.write(bytes(PROBE))
    except OSError as error:
        return error
    return OSError("ffmpeg stopped early")
