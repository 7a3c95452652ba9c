"""Heights as a GeoTIFF."""

from moonyard.terrain.dem.geotiff import geotiff_of
from moonyard.world import World


def geotiff(world: World) -> bytes:
    """Return the heights as a GeoTIFF, with one pixel centred on each sample.

    A world from a real site gets that site's coordinates and elevations.
    """
    grid, site = world.ground.grid, world.ground.site
    edge = (grid.size + grid.spacing) / 2
    # float32 would round an elevation of 10 km to a millimetre.
    heights = world.heights.astype(float) + site.datum if site else world.heights
    frame = (site.transform, site.crs) if site else None
    return geotiff_of(heights, grid.spacing, (-edge, edge), frame, "metre")
