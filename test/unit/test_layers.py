import json
import sys

import numpy as np
import pytest
import trimesh
from scipy import ndimage

import moonyard
from moonyard import MoonyardError
from moonyard.robots import load_robot
from moonyard.seed import Seed
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.terrain import Layer, Terrain
from moonyard.terrain.catalogues.rock_shapes import MODULE
from moonyard.terrain.catalogues.rocks import rock_triangles
from moonyard.terrain.layers.outpost import Outpost
from moonyard.terrain.layers.wave_function_collapse import Tile, collapse
from moonyard.world import Scenario, World
from support.processes import ROOT

EXAMPLE = ROOT / "examples" / "terraces"
NEIGHBOURS = {0: (1, 0), 1: (0, 1), 2: (-1, 0), 3: (0, -1)}


def only(layer, settings, seed=0, **terrain):
    return moonyard.generate("flat", seed, {"terrain": {layer: settings, **terrain}})


def test_dunes_have_their_wavelength_and_a_slip_face_downwind():
    dunes = {"wavelength": 8, "height": 0.7, "sinuosity": 0, "azimuth": 90}
    heights = only("dunes", dunes).heights
    profile = heights[:, 0]
    slopes = np.degrees(np.arctan(np.diff(profile) / 0.125))
    assert heights == pytest.approx(np.tile(profile[:, None], 257), abs=1e-5)
    assert profile[:-64] == pytest.approx(profile[64:], abs=1e-5)
    assert np.ptp(profile) == pytest.approx(0.7, rel=0.01)
    assert slopes.min() == pytest.approx(-32, abs=0.5)
    assert slopes.max() < 11


@pytest.mark.parametrize("seed", range(6))
def test_a_channels_floor_is_one_winding_piece_across_blocks(seed):
    world = only(
        "channels", {"width": 4, "depth": 1, "branching": 1}, seed, size=96, resolution=0.25
    )
    floor = world.heights < -0.8
    labels, _ = ndimage.label(floor)
    main = labels == np.bincount(labels[floor]).argmax()
    assert all(edge.any() for edge in (main[0], main[-1], main[:, 0], main[:, -1]))
    assert main.sum() > 0.97 * floor.sum()
    assert not main.all(axis=1).any()
    assert (world.heights.min(), world.heights.max() > 0.1) == (pytest.approx(-1, abs=0.01), True)


def test_a_channel_is_as_wide_as_asked():
    world = only("channels", {"width": 4, "depth": 1, "branching": 0}, size=96, resolution=0.25)
    inside = world.heights < -0.4
    banks = (inside ^ ndimage.binary_erosion(inside, border_value=1)).sum() * 0.25 * 1.1
    assert ndimage.label(inside)[1] == 3
    assert inside.sum() * 0.25**2 / (banks / 2) == pytest.approx(4, rel=0.25)


def test_collapse_finds_the_only_solution_or_none():
    tiles = [Tile(kind, (kind,) * 4, 1) for kind in ("black", "white")]
    rules = (tiles, {frozenset(("black", "white"))}, ("black", "white"), 5)
    board = collapse(*rules, {(0, 0): "white"}, np.random.default_rng(0))
    assert {((x + y) % 2, tile.kind) for (x, y), tile in board.items()} == {
        (0, "white"),
        (1, "black"),
    }
    assert collapse(*rules, {(0, 0): "white", (0, 3): "white"}, np.random.default_rng(0)) is None


@pytest.mark.parametrize("plots", [4, 5, 9])
def test_in_an_outpost_doors_open_on_roads_and_pads_back_on_berms(plots):
    layouts = [Outpost(plots=plots).layout(Seed(seed)) for seed in range(10)]
    assert len({str(layout) for layout in layouts}) == 10
    for layout in layouts:
        assert {"pad", "berm", "module"} <= {tile.kind for tile in layout.values()}
        for (x, y), tile in layout.items():
            if tile.kind in ("pad", "module"):
                dx, dy = NEIGHBOURS[tile.edges.index("door")]
                assert layout[x + dx, y + dy].kind == "road"
                assert tile.kind == "module" or layout[x - dx, y - dy].kind == "berm"


def test_an_outpost_is_graded_and_its_modules_and_berms_are_hazards():
    world = moonyard.generate("moon_outpost", 2)
    hazards = HazardMap.survey(world, load_robot("rover"))
    on_plots = world.rocks[np.maximum(abs(world.rocks["x"]), abs(world.rocks["y"])) < 10]
    assert set(on_plots["shape"]) == {MODULE}
    for (i, j), tile in world.settings.terrain.outpost.layout(
        Seed(2).child("terrain", "outpost")
    ).items():
        iy, ix = hazards.index((4 * i - 8, 4 * j - 8))
        blocked = hazards.occupied[iy - 4 : iy + 5, ix - 4 : ix + 5].any()
        assert blocked == (tile.kind in ("module", "berm"))
    for module, corners in zip(
        on_plots, rock_triangles(on_plots, world.ground.rock_shapes), strict=True
    ):
        mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners))
        assert (mesh.is_volume, mesh.is_convex) == (True, True)
        assert np.hypot(*(mesh.vertices[:, :2] - (module["x"], module["y"])).T).max() < 2.001


@pytest.fixture
def terraces(monkeypatch):
    """The example's module can be imported, and has not been."""
    monkeypatch.syspath_prepend(EXAMPLE)
    yield
    sys.modules.pop("terraces", None)


def test_the_example_layer_cuts_benches_under_the_rocks(terraces):
    world = moonyard.generate(EXAMPLE / "mesa.yaml", 1)
    levels, counts = np.unique(world.heights.round(4), return_counts=True)
    benches = levels[counts > 1000]
    assert len(benches) > 1
    assert np.diff(benches) == pytest.approx(
        world.parameters["terrain.layers.benches.thickness"], abs=1e-3
    )
    assert world.height_at(world.rocks["x"], world.rocks["y"]) == pytest.approx(
        world.rocks["top"] - world.rocks["exposed"]
    )


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("thicknes", 1, "benches.thicknes: unknown key. Did you mean 'thickness'"),
        ("thickness", {"uniform": [-1, 2]}, "benches.thickness: should be greater than 0"),
        ("type", "terraces.Terraces", "benches.type: write package.module:Name"),
        ("type", "terrace:Terraces", "cannot import terrace .*its folder"),
        ("type", "pathlib:Path", "pathlib:Path is no layer"),
    ],
)
def test_a_mistake_in_a_custom_layer_is_named(terraces, key, value, message):
    with pytest.raises(MoonyardError, match=message):
        Scenario.load(EXAMPLE / "mesa.yaml", {f"terrain.layers.benches.{key}": value})


class Raised(Layer):
    on: bool | None = None
    halves: tuple[bool, bool] = (True, True)
    height: float | None = 1.0

    def apply(self, heights, grid, seed):
        heights += self.height * self.on * np.where(grid.axis < 0, *self.halves)


def test_a_custom_layer_takes_true_and_false_only_where_its_types_do():
    layer = {"type": f"{__name__}:Raised", "on": True, "halves": [False, True]}
    assert only("layers", {"step": layer}, size=2).heights[0, [0, -1]].tolist() == [0, 1]
    with pytest.raises(MoonyardError, match=r"step\.height: cannot be true"):
        only("layers", {"step": layer | {"height": True}})


def test_a_misspelt_field_does_not_leave_a_layer_as_easy_as_it_was():
    with pytest.raises(MoonyardError, match="Did you mean 'height'"):
        Raised().but(heigth=2)


def test_a_field_is_all_that_a_built_in_layer_needs():
    class Extended(Terrain):
        raised: Raised | None = None

    assert (Extended(size=2, raised=Raised(on=True)).build(Seed(0)).heights == 1).all()


def test_a_layer_that_returns_its_heights_is_refused(terraces, monkeypatch):
    monkeypatch.setattr("terraces.Terraces.apply", lambda self, heights, grid, seed: heights + 1)
    with pytest.raises(MoonyardError, match="in place"):
        moonyard.generate(EXAMPLE / "mesa.yaml")


@pytest.mark.parametrize(
    "terrain",
    [
        "{layers: {a: {type: 'terraces:Terraces'}}}",
        "{layers: {a: {type: {choice: ['terraces:Terraces']}}}}",
        "{choice: [{}, {layers: {a: {type: 'terraces:Terraces'}}}]}",
        "{layers: {a: {type: !!binary dGVycmFjZXM6VGVycmFjZXM=}}}",
        "{dem: {path: site.tif}}",
        "{dem: {choice: [null, {path: site.tif}]}}",
    ],
)
def test_text_from_elsewhere_imports_and_opens_nothing(terraces, terrain):
    with pytest.raises(MoonyardError, match=r"not named at start-up|remove the tag"):
        Scenario.from_text(f"terrain: {terrain}", "request")
    assert "terraces" not in sys.modules


def test_text_may_name_what_ones_own_scenario_names(terraces):
    own = Scenario.load(EXAMPLE / "mesa.yaml", {"difficulty": 0.9})
    world = World.draw(own, 1)
    sent = Scenario.from_text(Scenario.of(world.settings).to_text(), "request", own.references())
    assert own.references() == {"terraces:Terraces"}
    assert np.array_equal(World.draw(sent, 1).heights, world.heights)


def test_a_manifest_imports_nothing(terraces, tmp_path):
    world = moonyard.generate(EXAMPLE / "mesa.yaml", 1, {"terrain.size": 4})
    manifest = json.loads((world.save(tmp_path) / "manifest.json").read_text())
    del sys.modules["terraces"]
    loaded = moonyard.load_world(tmp_path)
    with pytest.raises(MoonyardError, match="not honoured"):
        Scenario.of(loaded.settings)
    assert manifest["settings"]["terrain"]["layers"]["benches"]["type"] == "terraces:Terraces"
    assert np.array_equal(loaded.heights, world.heights)
    assert "terraces" not in sys.modules
