"""The infinite sequence of a mesh's variants."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import count
from numbers import Integral
from typing import Any

from moonyard.assets import ranges
from moonyard.assets.bases import BASES, Base
from moonyard.assets.cache import Cache
from moonyard.assets.geometry.validation import InvalidDraw
from moonyard.assets.user_meshes import read_base
from moonyard.assets.variant import Variant, finish, make_draft
from moonyard.errors import MoonyardError, shown
from moonyard.seed import Seed


class Variants:
    """An infinite, reproducible sequence of randomized variants of one mesh.

    `variants[k]` depends only on the mesh, the settings, the seed and k.
    """

    def __init__(
        self,
        mesh: str | os.PathLike[str] | Base,
        settings: ranges.Source = None,
        seed: int | Seed = 0,
        cache: Cache | None = None,
    ) -> None:
        """Load the mesh and validate the settings. Variants are generated on demand.

        Args:
            mesh: The name of a built-in base, a `Base`, or the path of a GLB, glTF, OBJ, STL, PLY
                or DAE file.
            settings: The path of a YAML file, or a mapping from dotted keys to values or
                distributions. None uses the defaults.
            seed: The seed of the whole sequence.
            cache: A disk cache for convex decompositions and for the files that `write_variants`
                generates. None disables disk caching.

        Raises:
            MoonyardError: If the mesh cannot be loaded or the settings are invalid.
        """
        if not isinstance(mesh, str | os.PathLike | Base):
            raise MoonyardError(f"{shown(mesh)} is neither a built-in base's name nor a path.")
        self.seed, self.cache = seed if isinstance(seed, Seed) else Seed(seed), cache
        source = BASES.get(mesh, mesh) if isinstance(mesh, str) else mesh
        built_in, given = source if isinstance(source, Base) else None, ranges.read_ranges(settings)
        self.document = ranges.complete(given, built_in.defaults if built_in else {})
        units, up = (self.document.tree.get(key) for key in ("units", "up"))
        if built_in and (units or up):
            reason = "is for mesh files. To resize a built-in base, set geometry.size."
            raise given.error("units" if units else "up", reason)
        self.base = source if isinstance(source, Base) else read_base(source, units, up)
        self.name = re.sub(r"[^A-Za-z0-9-]+", "_", self.base.name).strip("_-")[:60] or "mesh"

    def __getitem__(self, index: int) -> Variant:
        """Generate one variant.

        Args:
            index: The variant's position in the sequence, from 0.

        Returns:
            The variant, with its texture maps.

        Raises:
            MoonyardError: If `index` is not a non-negative integer, or no valid variant was sampled
                in `limits.attempts` attempts.
        """
        return self.batch([index])[0]

    def batch(self, indices: Iterable[int]) -> list[Variant]:
        """Generate several variants, running style transfer on them in batches.

        Args:
            indices: The variants' positions in the sequence, from 0.

        Returns:
            The same variants as indexing would give, in the order of `indices`.

        Raises:
            MoonyardError: If an index is not a non-negative integer, or no valid variant was
                sampled for it in `limits.attempts` attempts.
        """
        return finish([self.draft(index) for index in indices])

    def draft(self, index: int) -> Variant:
        """Generate a valid variant without the cost of generating its texture maps.

        Args:
            index: The variant's position in the sequence, from 0.

        Returns:
            The variant with its shape, physical properties and colours.

        Raises:
            MoonyardError: If `index` is not a non-negative integer, or no valid variant was sampled
                in `limits.attempts` attempts.
        """
        if not isinstance(index, Integral) or index < 0:
            raise MoonyardError(f"a variant's index should be an integer ≥ 0, not {index!r}.")
        for attempt in count(1):
            seed = self.seed.child("variant", int(index), attempt)
            settings, drawn = ranges.draw(self.document, seed)
            try:
                draft = make_draft(self.base, settings, seed, self.cache)
                break
            except InvalidDraw as error:
                if attempt >= settings.limits.attempts:
                    raise MoonyardError(
                        f"{self.base.name}: variant {index} was invalid in all {attempt} draws. "
                        f"In the last, {error}"
                    ) from None
        heading = {"name": f"{self.name}_{index:04}", "index": int(index), "attempts": attempt}
        return replace(draft, record={**heading, **draft.record, "parameters": drawn})

    @cached_property
    def identity(self) -> list[Any]:
        """A cache key for everything that a variant depends on, except its index."""
        return [self.name, self.base.digest, ranges.by_content(self.document), self.seed.integer()]
