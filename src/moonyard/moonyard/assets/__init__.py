"""Generate any number of valid variants of a mesh. This package imports no simulator."""

from moonyard.assets.bases import BASES
from moonyard.assets.cache import Cache
from moonyard.assets.materials.presets import MATERIALS
from moonyard.assets.output import write_variants
from moonyard.assets.variant import Variant
from moonyard.assets.variants import Variants

__all__ = ["BASES", "MATERIALS", "Cache", "Variant", "Variants", "write_variants"]
