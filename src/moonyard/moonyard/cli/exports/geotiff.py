"""Heights as a GeoTIFF."""

from moonyard.runtime.extras import require
from moonyard.world import World

WORLD_FRAME = 'LOCAL_CS["moonyard world frame",UNIT["metre",1],AXIS["X",EAST],AXIS["Y",NORTH]]'


def geotiff(world: World) -> bytes:
    """Return the heights as a GeoTIFF, with one pixel centred on each sample.

    A world from a real site gets that site's coordinates and elevations.
    """
    rasterio = require("rasterio", "dem", "A GeoTIFF")
    grid, site = world.ground.grid, world.ground.site
    edge = (grid.size + grid.spacing) / 2
    transform = rasterio.Affine(grid.spacing, 0, -edge, 0, -grid.spacing, edge)
    heights = world.heights[::-1]
    if site:
        # float32 would round an elevation of 10 km to a millimetre.
        heights = heights.astype(float) + site.datum
        transform = rasterio.Affine(*site.transform) @ transform
    with rasterio.MemoryFile() as file:
        with file.open(
            driver="GTiff",
            width=grid.samples,
            height=grid.samples,
            count=1,
            dtype=heights.dtype,
            crs=site.crs if site and site.crs else WORLD_FRAME,
            transform=transform,
            compress="deflate",
            predictor=3,
            tiled=True,
        ) as dataset:
            dataset.write(heights, 1)
            dataset.units = ("metre",)
        return bytes(file.read())
