"""A scenario, and the pictures to take of its worlds."""

import json
from collections import Counter
from collections.abc import Generator, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from moonyard import stored
from moonyard.config.distributions import is_distribution
from moonyard.datasets.harvest import TIMEOUT
from moonyard.datasets.journal import Journal, Take
from moonyard.datasets.perception import coco, sheet
from moonyard.datasets.perception.labels import FIRST_THING, SCENERY
from moonyard.datasets.perception.photographer import Photographer, Shoot, frame_name
from moonyard.datasets.splits import SPLITS
from moonyard.errors import MoonyardError
from moonyard.folders import replace_file
from moonyard.seed import Seed
from moonyard.workers.executor import Executor
from moonyard.world import Scenario
from moonyard.world.luggage import Luggage

FORMAT, VERSION = "moonyard-perception", 1
MAX_PIXELS = 200_000_000
"""In all the views of one world, which a worker holds at once."""


@dataclass
class Survey:
    """Making one checks all of it, before anything is written."""

    scenario: Scenario
    seed: int
    shoot: Shoot
    ray: str | None = None
    workers: int | None = None

    def __post_init__(self) -> None:
        shoot, lens = self.shoot, self.shoot.tripod.lens
        shoot.tripod.check()
        shoot.shares.check()
        coco.coder()
        if not all(0 <= limit < 1e9 for limit in shoot.craters):
            raise MoonyardError("--max-crater and --min-crater-depth: should be 0 or more.")
        if shoot.views * lens.width * lens.height > MAX_PIXELS:
            raise MoonyardError(
                f"--views: makes over {MAX_PIXELS:,} pixels of one world. Lower it, and raise --worlds."
            )
        settings, _ = self.scenario.resolve(Seed(self.seed).root)
        groups = self.scenario.document.tree.get("props") or {}
        if is_distribution(groups):
            raise MoonyardError(
                "props: the classes must be the same in every world. Draw the counts."
            )
        self._groups = sorted(name for name, group in groups.items() if group)
        if not (settings.terrain.surface or self._groups):
            raise MoonyardError(
                "the scenario has neither ground nor props, so nothing to see. Add props."
            )
        self.classes = [*SCENERY, *(f"prop:{name}" for name in self._groups)]

    def manifest(self) -> dict[str, Any]:
        shoot = self.shoot
        return {
            **stored.stamp(FORMAT, VERSION),
            "seed": self.seed,
            "views": shoot.views,
            "lens": {
                key: value for key, value in asdict(shoot.tripod.lens).items() if key != "depth"
            },
            "altitude": shoot.tripod.heights,
            "pitch": shoot.tripod.pitches,
            "crater_rule": shoot.craters._asdict(),
            "min_area": shoot.min_area,
            "split": shoot.shares._asdict(),
            "scenario": self.scenario.to_text(),
            "scenario_digest": self.scenario.digest(),
            "classes": self.classes,
        }

    def take(self, seeds: Iterable[int]) -> Generator[Take, None, None]:
        """In parallel, as they finish."""
        arguments = Luggage.pack(self.scenario, self.ray is not None), self.shoot, self._groups
        target = f"{Photographer.__module__}:Photographer"
        return Executor(self.ray, self.workers).map(target, arguments, seeds, TIMEOUT, Take.lost)

    def finish(self, journal: Journal) -> dict[str, int]:
        """Write each split's COCO file, and the preview. Returns the annotations of each class."""
        folder, counts = journal.path, Counter[int]()
        shots = [(line, view) for line in journal.kept for view in range(self.shoot.views)]
        with stored.refusing(folder, "Restore it from a copy."):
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
            first = sorted(shots, key=lambda shot: shot[1])[: sheet.ROWS]
            shown = [_frame(folder, line["seed"], view) for line, view in first]
            files["preview.png"] = sheet.preview(folder, shown, self.classes)
        for name, content in files.items():
            replace_file(folder / name, content)
        return {name: counts[k] for k, name in enumerate(self.classes) if k >= FIRST_THING}


def _frame(folder: Path, seed: int, view: int) -> coco.Frame:
    name = f"frames/{frame_name(seed, view)}.json"
    with stored.refusing(folder / name, "Delete it and repeat the command."):
        return dict(stored.parse_json(stored.read_file(folder, name)))
