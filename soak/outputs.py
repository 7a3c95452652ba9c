"""Opening whatever a command has written so far. Each reader raises if any of it is not whole.

It returns what must be the same after any faults as without them.
"""

import hashlib
import json
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import imageio_ffmpeg
from PIL import Image
from rosbags.rosbag2 import Reader

import moonyard
from moonyard.assets.user_meshes import read_base
from moonyard.datasets import open_dataset
from moonyard.robots import load_robot
from moonyard.storage import parse_lines
from moonyard.storage.folders import file_digest


def bundles(out: Path) -> Any:
    for folder in out.glob("[0-9]*"):
        moonyard.load_world(folder)
        _verify(folder)
    return _digests(out)


def variants(out: Path) -> Any:
    if out.exists():
        for variant in _verify(out)["variants"]:
            read_base(out / variant["file"])
    return _digests(out)


def video(out: Path) -> Any:
    return imageio_ffmpeg.count_frames_and_secs(out) if out.exists() else None


def scene(out: Path) -> Any:
    if not out.exists():
        return None
    read_base(out)
    return file_digest(out)


def scores(out: Path) -> Any:
    """The episodes come in any order."""
    _open_each(out)
    log, score = out / "episodes.jsonl", out / "score.json"
    *lines, _ = log.read_bytes().split(b"\n") if log.exists() else [b""]
    records = sorted(json.dumps(json.loads(line)) for line in lines)
    return records, score.exists() and score.read_text(), sorted(_digests(out))


def stack_scores(out: Path) -> Any:
    """Logs and timings differ between runs, so only the outcomes and the tracks are compared."""
    records, has_score, names = scores(out)
    episodes = [one for one in map(json.loads, records) if "seed" in one]
    for episode in episodes:
        _verify(out, {"files": episode.get("files", {})})
    for bag in out.glob("failures/*/bag"):
        with Reader(bag) as reader:
            if sum(1 for _ in reader.messages()) != reader.message_count:
                raise ValueError(f"{bag} is cut short")
    tracks = sorted((one["seed"], one["outcome"], one["track"]) for one in episodes)
    return tracks, bool(has_score), names


def cases(out: Path) -> Any:
    _open_each(out)
    for case in out.glob("cases/[!.]*"):
        seed = json.loads((case / "case.json").read_bytes())["seed"]
        moonyard.generate(case / "scenario.yaml", seed)
    return {name: digest for name, digest in _digests(out).items() if not name.endswith(".jsonl")}


def robot(out: Path) -> Any:
    return load_robot(out).summary if out.exists() else None


def picture(out: Path) -> Any:
    return Image.open(out).convert("RGB").size if out.exists() else None


def recording(out: Path) -> Any:
    if (out / "manifest.json").exists():
        list(open_dataset(out))
    for manifest in out.glob("[!.]*/manifest.json"):
        _verify(manifest.parent)
    return _digests(out)


def perception_set(out: Path) -> Any:
    _open_each(out)
    index = out / "index.jsonl"
    for line in parse_lines(index.read_bytes() if index.exists() else b"")[0]:
        _verify(out, line)
    return _digests(out)


def training_run(out: Path) -> Any:
    """A resumed run meets new worlds, so only its files' names are the same."""
    from moonyard.agents.checkpoint import read_checkpoint  # and with it torch

    _open_each(out)
    if any(out.glob("policy.*")):
        moonyard.load_policy(out)
        read_checkpoint(out / "checkpoint.npz", dict)  # which is written first
    return sorted(path.name for path in out.glob("[!.]*"))


def pictures(out: Path) -> Any:
    _open_each(out)
    return sorted(_digests(out))


def _files(folder: Path) -> Iterator[Path]:
    """Less unfinished work, which is for `leftovers` to judge."""
    return (path for path in folder.rglob("*") if path.is_file() and "/.moonyard-" not in str(path))


def _digests(folder: Path) -> dict[str, str]:
    return {str(path.relative_to(folder)): file_digest(path) for path in _files(folder)}


def _verify(folder: Path, listing: Any = None) -> Any:
    """Check the files of a manifest, or of a line of an index, against their checksums."""
    listing = listing or json.loads((folder / "manifest.json").read_bytes())
    for name, digest in listing["files"].items():
        if hashlib.sha256((folder / name).read_bytes()).hexdigest() != digest:
            raise ValueError(f"{name} does not match its checksum")
    return listing


def _open_each(folder: Path) -> None:
    for path in _files(folder):
        match path.suffix:
            case ".json":
                json.loads(path.read_bytes())
            case ".xml":
                ET.parse(path)
            case ".png" | ".jpg" | ".webp":
                Image.open(path).load()
            case ".html" if not path.read_bytes().rstrip().endswith(b"</html>"):
                raise ValueError(f"{path.name} is cut short")
