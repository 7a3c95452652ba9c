import os
import sys
import tracemalloc
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import rasterio
import rasterio.shutil
from rasterio import Affine

import moonyard
from moonyard import MoonyardError
from moonyard.world import Scenario, World
from moonyard.world.packed_scenario import PackedScenario
from support.elevation_files import (
    COLUMNS,
    DEGREE,
    DEGREES,
    NORTH_UP,
    POLAR,
    RADIUS,
    RAMP,
    ROWS,
    junk,
    npy,
    pds,
    pds4,
    png,
    tif,
)
from support.processes import ROOT

SHARED = ROOT.parent / "shared" / "data" / "dem"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def site(dem, preset="flat", seed=0, **terrain):
    return moonyard.generate(preset, seed, {"terrain": {"dem": dem, **terrain}})


def holed(value):
    return np.where((abs(ROWS - 20) < 2) & (abs(COLUMNS - 20) < 2), value, RAMP)


FORMS = {
    "plain": tif,
    "scaled": lambda: tif(np.round((RAMP - 50) * 10).astype("i2"), scales=0.1, offsets=50),
    "radius": lambda: tif(RAMP + RADIUS),
    "radius as offset": lambda: tif(offsets=RADIUS),
    "kilometres": lambda: tif((RAMP + RADIUS) / 1000, units="km"),
    "south up": lambda: tif(RAMP[::-1], Affine(2, 0, 1000, 0, 2, 5000)),
    "rotated": lambda: tif(transform=NORTH_UP @ Affine.rotation(30)),
    "oblong": lambda: tif(0.2 * COLUMNS - 0.25 * ROWS + 95.125, Affine(2, 0, 0, 0, -1, 0)),
    "huge coordinates": lambda: tif(transform=Affine(2, 0, 9e8 + 0.3, 0, -2, 7e8), crs=None),
    "degrees at 60°": lambda: tif(
        transform=Affine(4 / DEGREE, 0, 200, 0, -2 / DEGREE, 60), crs=DEGREES
    ),
    "cylindrical at 60°": lambda: tif(
        transform=Affine(4, 0, 0, 0, -2, 60 * DEGREE), crs=f"+proj=eqc +R={RADIUS}"
    ),
    "feet": lambda: tif(
        RAMP / 0.3048, Affine.scale(2 / 0.3048, -2 / 0.3048), f"{POLAR} +units=ft", units="ft"
    ),
    "second band": lambda: tif(np.stack([ROWS, RAMP])) | {"band": 2},
    "png": lambda: png(pixel_size=2, height_scale=0.01),
    "npy": lambda: npy(pixel_size=2),
    "oblong npy": lambda: npy(0.2 * COLUMNS + 0.25 * ROWS + 85.375, pixel_size=2, pixel_size_y=1),
    "pds label": lambda: pds("site.lbl"),
    "pds image": lambda: pds("site.img"),
    "pds attached": lambda: pds("attached.IMG"),
    "pds of 32 bits": lambda: pds("site.lbl", "LSB_INTEGER", "<i4"),
    "pds unsigned": lambda: pds("site.lbl", "UNSIGNED_INTEGER", ">u2"),
    "pds real": lambda: pds("site.lbl", "PC_REAL", "<f4"),
    "pds4 label": lambda: pds4("site.xml"),
    "pds4 image": lambda: pds4("site.img", "SignedLSB4", "<i4"),
    "pds margins": lambda: pds(
        "site.lbl", more="LINE_PREFIX_BYTES = 3 LINE_SUFFIX_BYTES = 5", margins=(3, 5)
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_one_ramp_gives_that_ramp(form):
    dem = FORMS[form]()
    world = site(dem, size=39.9 if "oblong" in form else 79.9, resolution=1)
    x = world.ground.grid.axis
    assert world.heights == pytest.approx(0.1 * x + 0.25 * x[:, None], abs=0.02)
    assert world.ground.site.datum == pytest.approx(94.15, abs=2.1 if "oblong" in form else 0.03)


def averaged_back(world, path):
    """Means of the world in the pixels that it covers, and what the file holds there."""
    a, _, c, _, e, f = world.ground.site.transform
    with rasterio.open(path) as file:
        source = file.read(1).astype(float) * file.scales[0]
        (left, right), (top, bottom) = ~file.transform @ (
            c + a * np.array([-0.5, 0.5]) * world.size,
            f + e * np.array([0.5, -0.5]) * world.size,
        )
        columns, rows = (
            np.arange(np.ceil(p), np.floor(q)) for p, q in ((left, right), (top, bottom))
        )
        within = (np.arange(32) + 0.5) / 32
        x = (file.transform.c + file.transform.a * (columns[:, None] + within) - c) / a
        y = (file.transform.f + file.transform.e * (rows[:, None] + within) - f) / e
    means = world.height_at(x, y[..., None, None]).mean(axis=(1, 3)) + world.ground.site.datum
    return means, source[np.ix_(rows.astype(int), columns.astype(int))]


@pytest.mark.slow
def test_detail_is_added_only_below_the_pixels():
    dem = tif(RAMP + np.random.default_rng(0).normal(0, 0.1, RAMP.shape))
    world, bare = site(dem, "moon_crater_field", 3), site(dem, seed=3)
    means, source = averaged_back(world, "site.tif")
    assert means.size > 200
    assert means == pytest.approx(source, abs=0.003)
    assert (world.heights - bare.heights).std() > 0.015
    assert 1.5 < world.craters["diameter"].max() <= 2


def test_a_coarser_world_averages_the_pixels():
    stripes = tif(100.0 + COLUMNS % 2) | {"centre": [1040, 4960]}
    world = site(stripes, size=40, resolution=4)
    assert world.heights + world.ground.site.datum == pytest.approx(100.5, abs=0.01)


def test_a_given_centre_is_in_the_files_coordinates():
    world = site(tif() | {"centre": [1021, 4949]}, size=16)
    assert world.height_at(0, 0) + world.ground.site.datum == pytest.approx(RAMP[25, 10], abs=1e-4)
    assert world.parameters["terrain.dem.centre"] == [1021, 4949]


@pytest.mark.parametrize(
    ("gap", "tag", "key"),
    [(np.nan, None, None), (-1, -1, None), (-3.4e38, None, None), (-9999, None, -9999)],
)
def test_windows_are_drawn_from_valid_ground(gap, tag, key):
    dem = tif(holed(gap), nodata=tag) | {"nodata": key}
    worlds = [site(dem, seed=seed, size=24, resolution=1) for seed in range(12)]
    centres = np.array([world.parameters["terrain.dem.centre"] for world in worlds])
    assert len(np.unique(centres, axis=0)) == 12
    assert (abs(centres - (1041, 4959)).max(axis=1) >= 15).all()
    assert all(np.ptp(world.heights) == pytest.approx(0.35 * 24, abs=0.4) for world in worlds)


def test_the_one_valid_patch_is_found():
    values = np.full((400, 400), np.nan)
    values[300:317, 50:67] = RAMP[:17, :17]
    assert site(tif(values)).parameters["terrain.dem.centre"] == [1117, 4383]


def test_drawn_windows_keep_to_max_slope():
    dem = tif(np.maximum(np.indices((100, 100))[1] - 40, 0) * 1.5)
    rises = [
        [np.ptp(site(dem, seed=k, resolution=1, max_slope=limit).heights) for k in range(8)]
        for limit in (3, None)
    ]
    assert max(rises[0]) < 2 < 20 < max(rises[1])


def test_gaps_are_filled_on_request():
    world = site(tif(holed(np.nan)) | {"centre": [1040, 4960], "fill": 0.05})
    x = world.ground.grid.axis
    assert world.heights - world.heights[0, 0] == pytest.approx(
        0.1 * x + 0.25 * x[:, None] + 5.6, abs=0.05
    )


def test_only_the_window_of_a_large_file_is_read():
    size = {"width": 60_000, "height": 60_000, "count": 1, "dtype": "float32"}
    layout = {"tiled": True, "sparse_ok": True, "bigtiff": "yes", "nodata": np.nan}
    with rasterio.open("big.tif", "w", transform=NORTH_UP, crs=POLAR, **size, **layout) as file:
        file.write(RAMP, 1, window=((9000, 9040), (7000, 7040)))
    dem = {"path": "big.tif", "centre": [15_040, -13_040]}
    site(dem)
    tracemalloc.start()
    world, (_, peak) = site(dem), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert np.ptp(world.heights) == pytest.approx(0.35 * 32, abs=1e-3)
    assert peak < 20e6
    with pytest.raises(MoonyardError, match="pixels; the limit is 25,000,000"):
        site({"path": "big.tif"}, size=50_000, resolution=100)


def copied(driver, name):
    """The ramp in another of GDAL's formats."""
    rasterio.shutil.copy(tif(RAMP.astype("f4"))["path"], name, driver=driver)
    return {"path": name}


@pytest.mark.parametrize(
    ("driver", "name"),
    [
        ("GTiff", "site.dem"),
        ("GTiff", "site"),
        ("HFA", "site.img"),
        ("AAIGrid", "site.asc"),
        ("ENVI", "site.bil"),
        ("ISIS3", "site.cub"),
        ("PDS4", "site.xml"),
    ],
)
def test_the_format_is_told_from_the_content(driver, name):
    assert site(copied(driver, name)).heights == pytest.approx(site(tif()).heights, abs=1e-3)


def test_a_pds4_labels_constants_mark_gaps_and_a_short_image_is_refused():
    invalid = "<invalid_constant>-800</invalid_constant>"
    for constants in invalid, "<missing_constant>0xFCE0</missing_constant>":
        with pytest.raises(MoonyardError, match="gaps"):
            site(pds4("site.xml", constants=constants, values=holed(0)) | {"centre": [0, 0]})
    pattern = "<missing_constant>0xFF7FFFFB</missing_constant>"  # GDAL reads this as 0.
    level = pds4("site.xml", "IEEE754MSBSingle", ">f4", pattern, np.full((40, 40), 80))
    assert site(level).site.datum == pytest.approx(80)
    with pytest.raises(MoonyardError, match="not as long as its label says"):
        site(pds4("site.xml", rows=39))


def test_a_fault_that_few_windows_touch_is_reported_on_first_use():
    heights = np.zeros((400, 400))
    heights[-1, -1] = -9999
    dem = tif(heights)
    with pytest.raises(MoonyardError, match="nodata: the file holds -9999"):
        site(dem)
    with pytest.raises(MoonyardError, match="nodata: the file holds -9999"):
        gymnasium.make("moonyard/Navigate-v0", engine="mujoco", overrides={"terrain.dem": dem})
    with pytest.warns(match="nodata: the file holds -9999"):
        assert not site(dem | {"centre": [1040, 4960]}).heights.any()


def test_a_fixed_window_that_some_draws_push_out_of_the_file_is_refused_by_make():
    terrain = {"dem": tif() | {"centre": [1040, 4960]}, "size": {"choice": [32, 128, 32, 32, 32]}}
    with pytest.raises(MoonyardError, match="leaves the file"):
        gymnasium.make("moonyard/Navigate-v0", engine="mujoco", overrides={"terrain": terrain})


def test_a_formats_other_files_count_in_the_digest_and_travel_to_a_cluster():
    scenario = Scenario.load("flat", {"terrain.dem": copied("ERS", "site.ers")})
    assert os.path.realpath("site") in PackedScenario.pack(scenario, remote=True).files
    before = scenario.digest()
    Path("site").write_bytes(Path("site").read_bytes()[::-1])
    assert scenario.digest() != before


def test_a_true_height_of_minus_9999_is_not_taken_for_a_gap():
    heights = np.round(RAMP) - 10_090
    assert (heights == -9999).any()
    assert site(tif(heights)).site.datum == pytest.approx(-9996, abs=8)


def cut_short(dem):
    os.truncate(dem["path"], os.path.getsize(dem["path"]) - 100)
    return dem


def test_a_file_that_is_cut_short_is_reported_on_first_use():
    dem = cut_short(tif(np.zeros((400, 400))))
    with pytest.raises(MoonyardError, match="cannot be read"):
        site(dem)


MISTAKES = {
    "dem.path: there is no file": lambda: {"path": "absent.tif"},
    "such as a VRT, must first be converted": lambda: copied("VRT", "site.dem"),
    "site.tif: terrain.dem.path: cannot be read": lambda: junk("site.tif"),
    "keep the label and its image together": lambda: junk("site.img"),
    "not a whole array": lambda: junk("site.npy"),
    r"shape \(40,\)": lambda: npy(RAMP[0], pixel_size=2),
    "pixel_size: the file does not say": lambda: npy(),
    "site.png: terrain.dem.height_scale": lambda: png(pixel_size=2),
    "site.tif: terrain.dem.height_scale": lambda: tif(RAMP.astype("u1")),
    "height_scale: the file does not say": lambda: tif(units="furlong"),
    "terrain.dem.height_scale: the": lambda: tif(crs=f"{POLAR} +units=ft"),
    "the file holds 32767": lambda: tif(holed(32767).astype("i2")),
    "said to be degrees": lambda: tif(crs="EPSG:4326"),
    "shorter than its header": lambda: cut_short(copied("ENVI", "site.dat")),
    "complex numbers": lambda: tif(RAMP.astype("c8")),
    "not as long as its label says": lambda: pds("site.lbl", values=RAMP[:30]),
    "the file holds -9999, which": lambda: pds("site.lbl", values=RAMP * 0 - 919.9),
    "The last one is 100.00% gaps": lambda: pds(
        "site.lbl", more="NULL = 7", values=RAMP * 0 + 80.7
    ),
    "degrees or metres": lambda: tif(transform=Affine(0.25, 0, 10, 0, -0.25, 50), crs=None),
    "nodata: the file holds -9999": lambda: tif(holed(-9999)) | {"centre": [1040, 4960]},
    "pixel_size_y: needs pixel_size": lambda: tif() | {"pixel_size_y": 2},
    "band: say which band": lambda: tif(np.stack([RAMP] * 2)),
    "centre: the window is 3.52% gaps": lambda: tif(holed(np.nan)) | {"centre": [1040, 4960]},
    "leaves the file, which spans x 1000 to 1080": lambda: tif() | {"centre": [0, 0]},
    "covers 20 × 20 m": lambda: tif(RAMP[:10, :10]),
    "no window of 32 m": lambda: tif(RAMP * np.nan),
    "shears": lambda: tif(
        transform=Affine(2, 0, 2e6, 0, -2, 50 * DEGREE), crs=f"+proj=sinu +R={RADIUS}"
    ),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_what_is_wrong_or_ambiguous_is_said(message):
    with pytest.raises(MoonyardError, match=message):
        site(MISTAKES[message]())


def test_without_rasterio_the_extra_is_named(monkeypatch):
    dem = tif()
    monkeypatch.setitem(sys.modules, "rasterio", None)
    with pytest.raises(MoonyardError, match=r"install .*'rasterio>=1.4'"):
        site(dem)


@pytest.mark.slow
def test_a_path_is_relative_to_its_file_and_stays_out_of_the_bundle(tmp_path, monkeypatch):
    tif()
    (tmp_path / "base.yaml").write_text("terrain: {size: 8, dem: {path: {choice: [site.tif]}}}")
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/child.yaml").write_text("extends: ../base.yaml")
    monkeypatch.chdir("sub")
    scenario = Scenario.load("child.yaml")
    world = World.draw(scenario, 2)
    (path,) = scenario.references()
    sent = Scenario.from_text(Scenario.of(world.settings).to_text(), "request", {path})
    assert os.path.isabs(path)
    assert np.array_equal(World.draw(sent, 2).heights, world.heights)

    bundle = world.save("bundle")
    os.remove(path)
    assert str(tmp_path) not in (bundle / "manifest.json").read_text()
    assert moonyard.load_world(bundle).ground.site == world.ground.site


@pytest.mark.skipif(not SHARED.exists(), reason="needs the third-party elevation models")
@pytest.mark.parametrize(
    ("name", "size", "tolerance"),
    [
        ("Shoemaker_final_adj_5mpp_surf_1k.tif", 64, 0.003),
        ("dem_moon.tif", 32, 0.003),
        ("ctx_dem_geoid.tif", 256, 0.01),
        ("ldem_4.lbl", 100_000, 2),
    ],
)
def test_real_models_average_back_to_their_pixels(name, size, tolerance):
    for seed in range(3):
        dem = {"path": SHARED / name}
        world = site(dem, "moon_mare", seed, size=size, resolution=size / 512, rocks=None)
        means, source = averaged_back(world, SHARED / name)
        print(f"{name}: {means.size} pixels, at most {abs(means - source).max():.4f} m off")
        assert means.size > 100
        assert means == pytest.approx(source, abs=tolerance)
        assert abs(site(dem, "moon_mare", seed).height_at(0, 0)) < 0.01
