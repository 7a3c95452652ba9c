"""The job behind `moonyard perceive`, which renders labelled images of a scenario's worlds."""

import json
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from moonyard import storage
from moonyard.config.distributions import is_distribution
from moonyard.datasets.folder import DatasetFolder
from moonyard.datasets.perception import coco, preview
from moonyard.datasets.perception.labels import FIRST_THING, SCENERY, TASK_CLASSES
from moonyard.datasets.perception.worker import CaptureSettings, CaptureWorker, frame_name
from moonyard.datasets.splits import SPLITS
from moonyard.errors import MoonyardError
from moonyard.robots.sensors import ColourCamera
from moonyard.runtime.jobs import SeedJob, Watch, seeds_from
from moonyard.runtime.workers.executor import Executor
from moonyard.seed import Seed
from moonyard.sensors.cameras import lens
from moonyard.storage.folders import replace_file
from moonyard.tasks.scenario_check import check_scenario
from moonyard.tasks.selection import chosen_task
from moonyard.world import Scenario
from moonyard.world.packed_scenario import PackedScenario

FORMAT, VERSION = "moonyard-perception", 1
MAX_PIXELS = 200_000_000
"""The most pixels in all views of one world, since a worker holds them in memory together."""


@dataclass
class PerceptionJob:
    """A perception job. The constructor validates its settings before anything is written."""

    scenario: Scenario
    seed: int
    capture: CaptureSettings
    ray: str | None = None
    workers: int | None = None

    def __post_init__(self) -> None:
        capture, image = self.capture, self.capture.camera_sampler.lens
        capture.camera_sampler.check()
        capture.shares.check()
        coco.coder()
        if not all(0 <= limit < 1e9 for limit in capture.craters):
            raise MoonyardError("--max-crater and --min-crater-depth: should be 0 or more.")
        if capture.views * image.width * image.height > MAX_PIXELS:
            raise MoonyardError(
                f"--views: makes over {MAX_PIXELS:,} pixels of one world. Lower it, "
                "and raise --worlds."
            )
        settings, _ = self.scenario.resolve(Seed(self.seed).root)
        distortion = lens(ColourCamera(), settings).distortion
        replace(image, distortion=distortion).check("camera.")
        groups = self.scenario.document.tree.get("props") or {}
        if is_distribution(groups):
            raise MoonyardError(
                "props: the classes must be the same in every world. Randomize only the counts."
            )
        self._groups = sorted(name for name, group in groups.items() if group)
        if not (settings.terrain.surface or self._groups or capture.task):
            raise MoonyardError(
                "the scenario has neither ground nor props, so nothing to see. Add props."
            )
        self.classes = [*SCENERY, *(f"prop:{name}" for name in self._groups)]
        if capture.task and capture.robot:
            task = chosen_task(capture.task.task, self.scenario.document)
            check_scenario(task, capture.robot, self.scenario, 1)
            self.classes += TASK_CLASSES
        if capture.baseline is not None and not 0 < capture.baseline <= 100:
            raise MoonyardError("--baseline: should be above 0 and at most 100 m.")

    def manifest(self) -> dict[str, Any]:
        capture = self.capture
        return {
            **storage.stamp(FORMAT, VERSION),
            "seed": self.seed,
            "views": capture.views,
            "lens": {
                key: value
                for key, value in asdict(capture.camera_sampler.lens).items()
                if key != "distortion"
            },
            "altitude": capture.camera_sampler.heights,
            "pitch": capture.camera_sampler.pitches,
            "crater_rule": capture.craters._asdict(),
            "min_area": capture.min_area,
            "split": capture.shares._asdict(),
            "scenario": self.scenario.to_text(),
            "scenario_digest": self.scenario.digest(),
            "classes": self.classes,
            "baseline": capture.baseline,
            "env": capture.task and capture.task.env_id,
            "robot_digest": capture.robot and capture.robot.digest(),
        }

    def open_folder(self, out: Path) -> DatasetFolder:
        return DatasetFolder(out, self.manifest())

    def run(self, folder: DatasetFolder, count: int, watch: Watch | None = None) -> dict[int, str]:
        """Capture until the folder holds `count` worlds, and return the errors of lost seeds."""
        packed = PackedScenario.pack(self.scenario, self.ray is not None)
        executor = Executor(self.ray, self.workers)
        job = SeedJob(folder.log, seeds_from(self.seed), count)
        job.finish(CaptureWorker.source(executor, packed, self.capture, self._groups), watch)
        return job.errors

    def finish(self, dataset_folder: DatasetFolder) -> dict[str, int]:
        """Write the COCO files and the preview, and return each class's number of annotations."""
        folder, counts = dataset_folder.path, Counter[int]()
        shots = [
            (line, view) for line in dataset_folder.log.kept for view in range(self.capture.views)
        ]
        with storage.refusing(folder, "Restore it from a copy."):
            files = {}
            for split in SPLITS:
                own = (
                    (number, _frame(folder, line["seed"], view))
                    for number, (line, view) in enumerate(shots, 1)
                    if line["split"] == split
                )
                document = coco.document(own, self.classes)
                counts.update(thing["category_id"] for thing in document["annotations"])
                files[f"annotations/instances_{split}.json"] = json.dumps(document).encode()
            first = sorted(shots, key=lambda shot: shot[1])[: preview.ROWS]
            shown = [_frame(folder, line["seed"], view) for line, view in first]
            files["preview.png"] = preview.preview(folder, shown, self.classes)
        for name, content in files.items():
            replace_file(folder / name, content)
        return {name: counts[k] for k, name in enumerate(self.classes) if k >= FIRST_THING}


def _frame(folder: Path, seed: int, view: int) -> coco.Frame:
    name = f"frames/{frame_name(seed, view)}.json"
    with storage.refusing(folder / name, "Delete it and repeat the command."):
        return dict(storage.parse_json(storage.read_file(folder, name)))
