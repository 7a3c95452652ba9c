"""Loading scenarios from presets and files, following `extends`, and sampling their settings."""

import os
from collections.abc import Collection, Mapping
from dataclasses import InitVar, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from moonyard.config import Document, yamltext
from moonyard.config.references import anchored, map_paths, references
from moonyard.errors import MoonyardError, shown, suggest
from moonyard.runtime.user_code import source_digest
from moonyard.seed import Seed
from moonyard.storage.digests import Digest
from moonyard.storage.folders import file_digest
from moonyard.terrain.dem.raster import ElevationFile
from moonyard.world.settings import Settings
from moonyard.world.soil import with_named_soil

PRESETS = Path(__file__).parent.parent / "presets"
MAX_CHAIN = 32
DEM_SUFFIXES = (".tif", ".tiff", ".dem", ".asc", ".cub", ".lbl", ".img", ".xml", ".png", ".npy")
"""The suffixes of elevation models. Loading one as a scenario gives a hint, not a YAML error."""
LATER_SOIL_KEYS = {"patchiness", "soft_craters", "sand_cover"}
"""The keys that the presets have gained since the first release, whose runs must still resume."""
EARTH_AIR = 1.2
"""The `air.density` that `earth_yard` has gained since then."""


def presets() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.yaml"))


@dataclass(frozen=True)
class Scenario:
    """A validated description of a distribution over worlds."""

    document: Document
    exhaustive: InitVar[bool] = True

    def __post_init__(self, exhaustive: bool) -> None:
        if exhaustive:
            self.document.check(Settings)
            if "soil.name" in self.document.distributions():  # Inherited values would override it.
                raise self.document.error(
                    "soil.name", "cannot be a distribution. Write soil: {choice: [lunar, grc1]}."
                )
        for name, key in references(self.document.tree).items():
            if key.endswith("path") and not os.path.isfile(name):
                raise self.document.error(key, f"there is no file '{name}'. Check the path.")
        if self.document.tree.get("props"):
            for name, group in self.resolve(0)[0].props.items():
                if group:  # building the variants validates the group's mesh and its ranges
                    group.variants(name, self.document, Seed(0))

    @classmethod
    def load(
        cls, source: str | os.PathLike[str], overrides: Mapping[str, Any] | None = None
    ) -> "Scenario":
        """Load a preset by its name or a YAML file by its path, and apply `overrides`."""
        document = _read(_locate(source, Path()), ())
        return cls(_overridden(document, {} if overrides is None else overrides, "overrides"))

    @classmethod
    def from_text(
        cls, text: str, source: str, allowed: Collection[str] = frozenset()
    ) -> "Scenario":
        """Load a scenario from untrusted text: a preset's name, or YAML.

        It may name only the files and classes in `allowed`, which is the result of calling
        `references` on a trusted scenario.
        """
        if ":" not in text:
            return cls.load(_preset(text.strip(), source))
        document = Document.parse(text, source)
        document = replace(document, tree=with_named_soil(document.tree))
        if "extends" in document.tree:
            parent = _preset(document.tree["extends"], f"{source}: extends")
            document = _extend(_read(_locate(parent, Path()), ()), document)
        for name, key in references(document.tree).items():
            if name not in allowed:
                raise document.error(
                    key,
                    f"{name!r:.200} was not named at start-up. Files and classes are loaded only "
                    "from your own scenario. Start the receiving process with one that names it.",
                )
        return cls(document)

    @classmethod
    def of(cls, settings: Settings) -> "Scenario":
        """Return the scenario that always resolves to these settings."""
        if settings._untrusted:
            raise MoonyardError(
                "settings: a bundle's files and classes are not honoured. Load the scenario file "
                "that it was generated from."
            )
        return cls(Document("settings", settings.model_dump(mode="json")))

    def references(self) -> frozenset[str]:
        """Return every class, and the absolute path of every file, that a sample can name."""
        return frozenset(references(self.document.tree))

    def to_text(self) -> str:
        """Return the scenario as YAML, with `extends` already merged in."""
        return yamltext.dump(self.document.tree)

    def digest(self) -> Digest:
        """Return a hash of the settings, the files' content and the classes' source code.

        It does not depend on how the scenario is formatted.
        """
        settings, _ = self.resolve(0)
        drawn = settings.model_dump(exclude={"description"}, exclude_defaults=True)
        ranges = {key: {one.kind: one.values} for key, one in self.document.distributions().items()}
        drawn, ranges = map_paths([drawn, ranges], lambda name: file_digest(Path(name)))
        named = sorted(references(self.document.tree).items())
        code = [source_digest(name) for name, key in named if key.endswith("type")]
        order = list(settings.terrain.layers), list(settings.props)
        sidecar_files = [file_digest(Path(name)) for name in self.dem_sidecar_files()]
        forms = drawn, *_as_first_released(drawn)
        return Digest.of(*([[one, ranges], *order, *code, *sidecar_files] for one in forms))

    def dem_sidecar_files(self) -> list[str]:
        """Return the elevation models' sidecar files, which the scenario does not name itself."""
        named = sorted(references(self.document.tree).items())
        models = (ElevationFile(path=name) for name, key in named if key.startswith("terrain.dem."))
        return [name for model in models for name in model.sidecar_files()]

    def overridden(self, overrides: Mapping[str, Any], place: str = "overrides") -> "Scenario":
        return Scenario(_overridden(self.document, overrides, place))

    def pinned(self, values: Mapping[str, Any], place: str) -> "Scenario":
        """Override values for one episode.

        This is much faster than `overridden`, because only the sampled settings are validated.
        """
        return Scenario(_overridden(self.document, values, place), False)

    def resolve(self, seed: int) -> tuple[Settings, dict[str, Any]]:
        """Sample the settings for a seed.

        Returns:
            The settings, and a mapping by dotted key of the conditions and every sampled value.
        """
        tree, drawn = self.document.draw(Seed(seed))
        settings = self.document.validate(Settings, tree)
        drawn |= settings.conditions()
        if settings.difficulty is not None:
            drawn["difficulty"] = settings.difficulty
        return settings, dict(sorted(drawn.items()))


def _as_first_released(settings: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return the forms that some dumped settings may have had in the first release."""
    earlier = dict(settings)
    if soil := settings.get("soil"):
        earlier["soil"] = {key: soil[key] for key in soil.keys() - LATER_SOIL_KEYS}
    air = dict(settings.get("air", {}))
    if air.pop("density", None) != EARTH_AIR:
        return [earlier]
    # The density may be the preset's, or one that the user wrote.
    others = {key: value for key, value in earlier.items() if key != "air"}
    return [earlier, others | ({"air": air} if air else {})]


def episode_text(tree: Mapping[str, Any], comment: str) -> str:
    """Return the YAML file of one episode's scenario, under a comment."""
    lines = ("".join(filter(str.isprintable, line)) for line in comment.splitlines())
    return "".join(f"# {line}\n" for line in lines) + yamltext.dump({"version": 1, **tree}, True)


def _preset(name: object, place: str) -> str:
    if not isinstance(name, str) or name not in presets():
        raise MoonyardError(f"{place}: {shown(name)} is not a preset. {suggest(name, presets())}")
    return name


def _locate(source: object, folder: Path) -> Path:
    if source in presets():
        return PRESETS / f"{source}.yaml"
    if not isinstance(source, str | os.PathLike):
        raise MoonyardError(f"{shown(source)} is neither a preset's name nor a path.")
    path = folder / os.path.expanduser(source)
    if not os.path.exists(path):
        raise MoonyardError(
            f"'{path}' is neither a preset nor a file. {suggest(source, presets())}"
        )
    if path.suffix.lower() in DEM_SUFFIXES:
        raise MoonyardError(
            f"'{path}' is an elevation model, not a scenario. Name it as a scenario's "
            "terrain.dem.path, in a file or an override (docs/reference/terrain.md#real-sites)."
        )
    return path


@cache
def _preset_document(path: Path) -> Document:
    """Parse a preset once. Parsing takes a sixth as long as generating a large world."""
    return Document.parse(yamltext.read(path), path.name)


def _read(path: Path, children: tuple[Path, ...]) -> Document:
    is_preset = path.parent == PRESETS
    document = (
        _preset_document(path) if is_preset else Document.parse(yamltext.read(path), str(path))
    )
    document = _anchored(replace(document, tree=with_named_soil(document.tree)), path.parent)
    if "extends" not in document.tree:
        return document
    try:
        parent = _locate(document.tree["extends"], path.parent)
    except MoonyardError as error:
        raise document.error("extends", str(error)) from None
    chain = (*children, path.resolve())
    if parent.resolve() in chain or len(chain) > MAX_CHAIN:
        names = " → ".join(link.name for link in (*chain, parent))
        raise document.error("extends", f"is circular or too long ({names}). Remove a link.")
    return _extend(_read(parent, chain), document)


def _overridden(document: Document, overrides: Mapping[str, Any], place: str) -> Document:
    return _anchored(document.overridden(with_named_soil(overrides), place), Path())


def _anchored(document: Document, folder: Path) -> Document:
    """Return the document with its relative paths resolved against `folder`."""
    return replace(document, tree=anchored(document.tree, folder))


def _extend(parent: Document, child: Document) -> Document:
    own = {key: value for key, value in child.tree.items() if key != "extends"}
    return parent.overlaid(replace(child, tree=own))
