"""The endless sequence of one mesh's variants."""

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
from moonyard.assets.variant import Variant, finish, sketch
from moonyard.errors import MoonyardError, shown
from moonyard.seed import Seed


class Variants:
    """`variants[k]` depends only on the mesh, the settings, the seed and k."""

    def __init__(
        self,
        mesh: str | os.PathLike[str] | Base,
        settings: ranges.Source = None,
        seed: int | Seed = 0,
        cache: Cache | None = None,
    ) -> None:
        """`mesh` is a built-in base or a file. `settings` is a YAML file, or values by dotted key."""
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
        return self.batch([index])[0]

    def batch(self, indices: Iterable[int]) -> list[Variant]:
        """The same as one by one, but style transfer treats several at once."""
        return finish([self.draft(index) for index in indices])

    def draft(self, index: int) -> Variant:
        """A valid variant with its shape, physics and colours, but no new maps as yet."""
        if not isinstance(index, Integral) or index < 0:
            raise MoonyardError(f"a variant's number should be whole and from 0, not {index!r}.")
        for attempt in count(1):
            seed = self.seed.child("variant", int(index), attempt)
            settings, drawn = ranges.draw(self.document, seed)
            try:
                draft = sketch(self.base, settings, seed, self.cache)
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
        """All but k that a variant depends on."""
        return [self.name, self.base.digest, ranges.by_content(self.document), self.seed.integer()]
