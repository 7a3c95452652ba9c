"""The inspect, export and gallery commands."""

import json

import numpy as np
import pytest
import rasterio
import trimesh
import yaml
from PIL import Image
from typer.testing import CliRunner

import moonyard
from moonyard import MoonyardError
from moonyard.cli import app


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(line, *more):
    result = CliRunner().invoke(app, [*line.split(), *more], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_inspect_counts_against_the_law_asked_for():
    found = json.loads(command("inspect moon_mare --count 4 --set difficulty=1 --json"))
    craters = found["counts"]["craters"]
    index = craters["diameter"].index(1.0)
    worlds = [moonyard.generate("moon_mare", seed, {"difficulty": 1}) for seed in range(4)]
    assert craters["expected"][index] == pytest.approx(2 * 794.3 * 4 * 32**2 / 1e4, rel=1e-3)
    assert craters["found"][index] == sum((w.craters["diameter"] >= 1).sum() for w in worlds)


@pytest.mark.parametrize(("angle", "drivable"), [(15, 0.9), (25, 0)])
def test_inspect_measures_a_plane(angle, drivable):
    found = json.loads(command(f"inspect flat --set terrain.slope.angle={angle} --json"))
    assert found["median_slopes"] == pytest.approx([angle] * 7, abs=0.02)
    assert found["hurst"] == pytest.approx(1)
    assert found["drivable"] == found["connected"] == pytest.approx(drivable, abs=0.03)


@pytest.mark.slow
def test_a_report_on_a_bundle_keeps_the_users_text_as_text(tmp_path):
    moonyard.generate("moon_outpost", 1, {"description": "<script>é"}).save("a&b")
    assert "trask asks for" in command("inspect a&b --out report.html")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;&#233;" in page
    assert "<h1>a&amp;b</h1>" in page
    assert "data:image/png;base64,iVBOR" in page


def test_level_ground_has_a_report_too():
    assert json.loads(command("inspect flat --out plots.png --json"))["hurst"] is None
    assert Image.open("plots.png").width > 1000


def test_a_geotiff_holds_the_heights_at_their_places_and_reads_back_as_a_site():
    command("export moon_mare --seed 3 --out heights.tif")
    world, points = moonyard.generate("moon_mare", 3), np.array([(-16, 16), (3.5, -9.25), (16, 2)])
    with rasterio.open("heights.tif") as file:
        assert np.ravel(list(file.sample(points))) == pytest.approx(world.height_at(*points.T))
    again = moonyard.generate("flat", 0, {"terrain.dem": {"path": "heights.tif", "centre": [0, 0]}})
    assert again.heights + again.ground.site.datum == pytest.approx(world.heights, abs=1e-5)


def test_a_geotiff_of_a_real_site_has_its_coordinates_and_elevations():
    crs, (rows, columns) = rasterio.CRS.from_epsg(32633), np.indices((40, 40))
    layout = {"width": 40, "height": 40, "count": 1, "dtype": "float64", "crs": crs}
    with rasterio.open(
        "in.tif", "w", transform=rasterio.Affine(2, 0, 5e5, 0, -2, 6e6), **layout
    ) as file:
        file.write(8000 + 0.2 * columns - 0.5 * rows, 1)
    command("export flat --set terrain.dem.path=in.tif --out out.tif")
    with rasterio.open("out.tif") as file:
        x, y = file.xy(10, 200)
        assert file.crs == crs
        expected = 8000 + 0.1 * (x - 5e5 - 1) + 0.25 * (y - 6e6 + 1)
        assert file.read(1)[10, 200] == pytest.approx(expected, abs=1e-4)


def test_a_glb_is_the_scene_with_y_up():
    command("export moon_outpost --seed 3 --out scene.glb")
    world, scene = moonyard.generate("moon_outpost", 3), trimesh.load_scene("scene.glb")
    meshes = {mesh.visual.material.name: mesh for mesh in scene.dump()}
    x, up, south = meshes["ground"].vertices.T
    assert set(meshes) == {"ground", "rocks", "modules"}
    assert up == pytest.approx(world.height_at(x, -south), abs=1e-5)
    assert meshes["modules"].bounds[1, 1] == pytest.approx(world.rocks["top"].max(), abs=1e-5)


def test_a_nav2_map_marks_the_tall_rocks_where_they_lie(tmp_path):
    command(
        "export flat --out maps/é.yaml --set terrain.rocks.min_diameter=0.5 --set terrain.rocks.density=9"
    )
    rocks = moonyard.generate(
        "flat", 0, {"terrain.rocks": {"min_diameter": 0.5, "density": 9}}
    ).rocks
    rocks = rocks[rocks["exposed"] > 0.08]
    meta = yaml.safe_load((tmp_path / "maps/é.yaml").read_text())
    occupancy = (1 - np.asarray(Image.open(tmp_path / "maps" / meta["image"])) / 255)[::-1]
    cells = (
        (np.array([rocks["y"], rocks["x"]]).T - meta["origin"][1::-1]) // meta["resolution"]
    ).astype(int)
    assert len(rocks) > 5
    assert (occupancy[tuple(cells.T)] > meta["occupied_thresh"]).all()
    assert (occupancy < meta["free_thresh"]).mean() > 0.97


def test_the_gallery_shows_each_scenario_in_its_colours():
    command("gallery moon_mare mars_plains --out gallery.png --set terrain.size=8")
    image = np.asarray(Image.open("gallery.png"), float)[10:300]
    moon, mars = (half.mean(axis=(0, 1)) for half in np.array_split(image, 2, axis=1))
    assert moon[0] / moon[2] < 1.2 < 1.5 < mars[0] / mars[2]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("inspect flat --out a.png", "a.png"),
        ("export flat --out a.tif", "a.tif"),
        ("export flat --out a.yaml", "a.pgm"),
        ("gallery flat --out a.jpg", "a.jpg"),
    ],
)
def test_a_file_is_replaced_only_by_force(tmp_path, line, name):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(MoonyardError, match=f"{name}: exists"):
        command(line)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]
    command(line, "--force")
    assert (tmp_path / name).stat().st_size > 100


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("export flat --out a.obj", "should end in .tif"),
        ("inspect flat --out a.pdf", "should end in .html"),
        ("inspect .", "no manifest.json of format .moonyard-world"),
        ("inspect . --seed 1", "one fixed world"),
        ("inspect orbit", "no ground"),
        ("export orbit --out a.glb", "no ground"),
        ("inspect flat --robot rovr", "Did you mean 'rover'"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(tmp_path, line, message):
    with pytest.raises(MoonyardError, match=message):
        command(line)
    assert not any(tmp_path.iterdir())
