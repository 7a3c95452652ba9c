"""The Sun and the Earth by place and time, and the ground that hides them."""

import math

import numpy as np
import pytest
import rasterio
from rasterio import Affine

import moonyard
from moonyard import MoonyardError
from moonyard.control import RobotController
from moonyard.rendering import render
from moonyard.rendering.renderer import RenderScene
from moonyard.robots import load_robot
from moonyard.world.camera import Camera, Lens
from moonyard.world.far_field import share_in_view
from moonyard.world.site_map import SiteMap
from support.recordings import run
from support.scenes import rover

RADIUS, SUN = 1_737_400, math.radians(0.2666)
POLAR_ROVER = load_robot("polar_rover")
PANEL_HEIGHT = 0.48 + 0.15
SHACKLETON = {"body": "moon", "latitude": -89.5, "longitude": 222, "time": "2027-01-01"}
# From SPICE with DE421, as elevation and azimuth east of north. Mars's is from NASA's Mars24.
CHECK_VALUES = [
    ("moon", 0.6875, 23.4333, "1969-07-20T20:17:39", (10.664, 88.808), (59.265, 272.175)),
    ("moon", -3.1975, -23.3856, "1969-11-19T06:54:36", (5.188, 91.163), (61.422, 86.960)),
    ("moon", -89.5, 222, "2027-01-01", (1.391, 41.123), (-6.658, 145.155)),
    ("moon", -89.5, 222, "2027-07-01", (-0.372, 354.779), (5.954, 131.661)),
    ("mars", 0, 0, "2000-01-06", (-64.26, 191.04), None),
]


def towards(elevation, azimuth):
    up, around = math.radians(elevation), math.radians(azimuth)
    return np.array(
        [math.cos(up) * math.sin(around), math.cos(up) * math.cos(around), math.sin(up)]
    )


def degrees_between(first, second):
    return math.degrees(math.atan2(np.linalg.norm(np.cross(first, second)), np.dot(first, second)))


def dated(**sky):
    return moonyard.generate("flat", 0, {"sky": SHACKLETON | sky})


@pytest.mark.parametrize(("body", "latitude", "longitude", "time", "sun", "earth"), CHECK_VALUES)
def test_the_sun_and_the_earth_are_where_nasa_has_them(body, latitude, longitude, time, sun, earth):
    world = dated(body=body, latitude=latitude, longitude=longitude, time=time)
    found = world.sky.at(0)
    assert degrees_between(found.sun, towards(*sun)) < (0.05 if body == "moon" else 0.3)
    assert degrees_between(found.sun, world.settings.sun.direction) < 1e-4
    assert earth is None or degrees_between(found.earth, towards(*earth)) < 0.05
    assert (world.settings.sun.irradiance < 720) == (body == "mars")


def test_the_sky_runs_at_its_own_rate_and_its_time_can_be_drawn():
    fast, later = dated(time_scale=1000), dated(time="2027-01-01T10:00:00Z")
    assert degrees_between(fast.sky.at(36).sun, later.sky.at(0).sun) < 1e-3
    assert degrees_between(fast.sky.at(36).sun, fast.sky.at(0).sun) == pytest.approx(5.08, abs=0.05)
    sky = SHACKLETON | {"time": {"uniform": ["2027-03-01", "2027-03-10"]}}
    times = {moonyard.generate("flat", k, {"sky": sky}).parameters["sky.time"] for k in range(5)}
    assert len(times) == 5 and all("2027-03-01" < one < "2027-03-10" for one in times)


def polar_dem(folder, heights, longitude=222, colatitude=0.5, pixel=20):
    distance, turn = 2 * RADIUS * math.tan(math.radians(colatitude) / 2), math.radians(longitude)
    x, y, half = distance * math.sin(turn), distance * math.cos(turn), len(heights) * pixel / 2
    shape = {"width": len(heights), "height": len(heights), "count": 1, "dtype": "float32"}
    frame = {"transform": Affine(pixel, 0, x - half, 0, -pixel, y + half)}
    with rasterio.open(
        folder / "pole.tif", "w", crs=f"+proj=stere +lat_0=-90 +R={RADIUS}", **shape, **frame
    ) as file:
        file.write(heights[::-1].astype("float32"), 1)
    return {"path": str(folder / "pole.tif"), "centre": [x, y]}


def test_a_georeferenced_model_gives_the_place_and_north(tmp_path):
    keys = {"terrain.dem": polar_dem(tmp_path, np.zeros((40, 40))), "sky.time": "2027-01-01"}
    world = moonyard.generate("flat", 0, keys)
    sky = world.settings.sky
    assert (sky.body, sky.latitude, sky.longitude) == pytest.approx(("moon", -89.5, 222), abs=1e-4)
    # On a south polar map, north points away from the pole.
    assert degrees_between(world.sky.at(0).sun, towards(1.391, 222 + 41.123)) < 0.05
    with pytest.raises(MoonyardError, match="radius of 1,737 km, which is not mars"):
        moonyard.generate("flat", 0, keys | {"sky.body": "mars"})


def landform(name, elevation, size=2000, **keys):
    terrain = {"size": size, "layers": {"own": {"type": f"support.landforms:{name}"}}}
    sun = {"elevation": elevation, "azimuth": 0}
    return moonyard.generate("flat", 0, {"terrain": terrain, "sun": sun, **keys})


def half_hidden_at(world, eye):
    """The elevation, in degrees, at which the ground towards +x hides half of a small disc."""
    low, high = -10, 30
    for _ in range(20):
        middle = (low + high) / 2
        is_seen = share_in_view(world, eye, towards(middle, 90), SUN) > 0.5
        low, high = (low, middle) if is_seen else (middle, high)
    return low


def test_a_ridge_and_a_bowl_give_the_horizon_of_their_geometry():
    ridge, bowl = landform("Ridge", 5), landform("Bowl", 5)
    for x in 0, -300, 300:
        rise = 60 - 1 - (600 - x) ** 2 / (2 * RADIUS)
        expected = math.degrees(math.atan(rise / (600 - x)))
        assert half_hidden_at(ridge, (x, 0, 1)) == pytest.approx(expected, abs=0.2)
    for x in 0, -100:
        expected = math.degrees(math.atan((-bowl.height_at(x, 0) - 1) / (200 - x)))
        assert half_hidden_at(bowl, (x, 0, bowl.height_at(x, 0) + 1)) == pytest.approx(
            expected, abs=0.2
        )
    dip = -math.degrees(math.sqrt(2 * 100 / RADIUS))
    assert half_hidden_at(bowl, (500, 0, 100)) == pytest.approx(dip, abs=0.02)


def test_ground_outside_a_small_window_hides_a_part_of_the_suns_disc(tmp_path):
    heights = np.zeros((200, 200))
    heights[:, 175:] = 100
    world = moonyard.generate("flat", 0, {"terrain.dem": polar_dem(tmp_path, heights)})
    horizon = half_hidden_at(world, (0, 0, 0.5))
    assert horizon == pytest.approx(math.degrees(math.atan(99 / 1520)), abs=0.15)
    offsets = np.degrees(SUN * np.array([-1.01, -0.5, 0.5, 1.01]))
    shares = [share_in_view(world, (0, 0, 0.5), towards(horizon + k, 90), SUN) for k in offsets]
    assert shares == pytest.approx([0, 0.1955, 0.8045, 1], abs=0.003)  # segments of a circle


def panel_light(world, x):
    body = rover(world, x, heading=-math.pi / 2, robot=POLAR_ROVER)
    return RobotController(POLAR_ROVER, body, world).report(body.start, world.prop_starts).battery


@pytest.mark.parametrize(
    ("name", "elevation", "dark", "lit"),
    [
        ("Ridge", 5, (-10, 100, 380), (-160, -400, 700)),  # The shadow ends at 600 - 60 / tan 5°.
        ("Bowl", 8, (20, 100), (-50, -150, 260)),  # The ray from the rim meets the bowl at -13.
    ],
)
def test_the_camera_the_panel_and_the_map_agree_on_what_is_lit(name, elevation, dark, lit):
    world = landform(name, elevation, **{"appearance.ambient": 0})
    site = SiteMap(world, 1600, 320)
    shares = site.sunlight(0, PANEL_HEIGHT)
    for x in (*dark, *lit):
        z = world.height_at(x, 0)
        reflectance = render(world, (x - 2, 0, z + 2), (x, 0, z), 32, 24, 30).reflectance
        battery, mapped = panel_light(world, x), shares[site.cells_at(np.array([x]), np.zeros(1))]
        assert (np.median(reflectance) > 1e-3, battery.sunlight, mapped) == (x in lit,) * 3, x
        if abs(x) > 200 and x in lit and name == "Bowl":
            full = 1361 * 0.12 * 0.28 * math.cos(math.radians(elevation))
            assert battery.generated == pytest.approx(full, rel=0.001)
        assert (battery.generated > 0) == (x in lit)


def test_a_cameras_shadows_move_with_the_sky_and_fade_in_the_penumbra():
    # At the equator, the morning Sun rises in the east by half a degree an hour.
    sky = {
        "body": "moon",
        "latitude": 0,
        "longitude": 0,
        "time": "2027-01-15T22:00",
        "time_scale": 3600,
    }
    world = landform("Ridge", 0, sky=sky, **{"appearance.ambient": 0})
    camera, seen, shares = Camera.looking((-2, 0, 2), (0, 0, 0), Lens(32, 24, 30)), [], []
    crest = half_hidden_at(world, (0, 0, 0))
    middle = (crest - world.settings.sun.elevation) / 0.508
    for hours in middle + np.array([-1, 0, 1]):
        sun = world.sky.at(hours).sun
        seen.append(np.median(RenderScene(world, time=hours).render(camera).light) / sun[2])
        shares.append(share_in_view(world, (0, 0, 0), sun, world.sky.sun_radius))
    assert shares == pytest.approx([0, 0.5, 1], abs=0.15)
    assert np.divide(seen, seen[-1]) == pytest.approx(shares, abs=0.2)


def test_inspect_maps_slope_sunlight_and_the_earth_in_the_sites_coordinates(tmp_path):
    axis = 20 * (np.arange(100) - 49.5)
    heights = 60 * np.minimum((axis**2 + axis[:, None] ** 2) / 400**2 - 1, 0)
    dem = polar_dem(tmp_path, heights, longitude=0, colatitude=3)
    keys = "--set", f"terrain.dem={dem}", "--set", "terrain.size=1600"
    span = "--start", "2027-01-01", "--end", "2027-01-30T12:44"
    summary = run("inspect", "flat", *keys, *span, "--maps", tmp_path / "maps", "--cells", 64)
    x, y = dem["centre"]
    found = {}
    for name in ("slope", "sunlight", "earth"):
        with rasterio.open(tmp_path / f"maps/{name}.tif") as file:
            found[name] = [one[0] for one in file.sample([(x, y), (x + 200, y), (x, y + 700)])]
            assert "Stereographic" in file.crs.to_wkt()
            assert summary["maps"][name]["max"] == pytest.approx(file.read().max())
        assert (tmp_path / f"maps/{name}.png").read_bytes().startswith(b"\x89PNG")
    assert found["slope"] == pytest.approx([0, math.degrees(math.atan(0.15)), 0], abs=0.3)
    sky = dated(latitude=-87, longitude=0, time_scale=3600).sky
    up = np.mean([[one[2] > 0 for one in sky.at(hour)] for hour in range(709)], axis=0)
    assert 0.5 < up.min() < up.max() < 0.8
    assert found["sunlight"][::2] == pytest.approx([0, up[0]], abs=0.02)
    assert found["earth"][2] == pytest.approx(up[1], abs=0.02)
    assert found["earth"][0] < 0.2
