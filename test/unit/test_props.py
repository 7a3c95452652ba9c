"""Props as a world holds them, with no simulator."""

import hashlib
import io
import json
import shutil

import numpy as np
import pytest
import trimesh
from PIL import Image

import moonyard
from moonyard import MoonyardError
from moonyard.cli.exports.gltf import glb
from moonyard.rendering.raycast import cast
from moonyard.seed import Seed
from moonyard.state import BodyState, Moment, Pose, PropStates
from moonyard.tasks import Navigate
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.world import Scenario, World
from moonyard.world.packed_scenario import PackedScenario
from moonyard.world.sdf.scene import Scene
from support.meshes import SIDES, box, contents, two_parts
from support.processes import ROOT
from support.scenes import ROVER

TINY = {"texture": {"size": 32}}
FIELD = {
    "terrain.size": 8,
    "props.stones": {"base": "lunar_rock", "count": 4, "vary": TINY},
    "props.tubes": {"base": "sample_tube", "count": 2, "fixed": True, "vary": TINY},
}


def with_crate(folder, sides=(0.6, 0.6, 0.5), **group):
    crate = {
        "path": box(folder, sides=sides),
        "stance": "upright",
        "vary": {"geometry": {"scale": 1}},
    }
    return moonyard.generate("flat", 0, {"props.crate": crate | group})


def moved(world, x, y):
    array = world.prop_starts.array.copy()
    array[0, :2] = x, y
    return PropStates(world.prop_starts.names, array)


def test_each_prop_and_each_seed_is_new_and_the_ground_is_unchanged():
    first, second = (moonyard.generate("moon_mare", seed, FIELD) for seed in (1, 2))
    bare = moonyard.generate("moon_mare", 1, {"terrain.size": 8})
    assert [prop.name for prop in first.props[3:]] == ["stones_3", "tubes_0", "tubes_1"]
    assert len({prop.record["scale"][0] for prop in first.props + second.props}) == 12
    assert np.array_equal(first.heights, bare.heights) and np.array_equal(first.rocks, bare.rocks)
    assert first.parameters == bare.parameters
    again = World.draw(Scenario.of(first.settings), 1)
    assert [(p.pose, p.record) for p in again.props] == [(p.pose, p.record) for p in first.props]


def test_props_lie_on_the_ground_and_clear_of_rocks_and_each_other():
    world = moonyard.generate(ROOT / "examples" / "props.yaml", 3)
    centres = np.array([prop.pose.transform(prop.solid.centre)[:2] for prop in world.props])
    radii = np.array([prop.solid.radius for prop in world.props])
    apart = np.linalg.norm(centres[:, None] - centres, axis=2) - radii - radii[:, None]
    assert apart[np.triu_indices(len(radii), 1)].min() >= 0.1
    tall = world.rocks[world.rocks["exposed"] > 0.1]
    for prop, (x, y) in zip(world.props, centres, strict=True):
        cx, cy, cz = prop.pose.transform(prop.solid.envelope.vertices).T
        assert 0 < (cz - world.height_at(cx, cy)).min() < 0.1 * prop.solid.radius + 0.01
        assert (np.hypot(tall["x"] - x, tall["y"] - y) > tall["diameter"] / 2).all()


def test_in_orbit_props_float_any_way_round():
    world = moonyard.generate(
        "orbit", 0, {"props.junk": {"base": "debris", "count": 8, "radius": 3}}
    )
    places = np.array([prop.pose.transform(prop.solid.centre) for prop in world.props])
    assert np.linalg.norm(places, axis=1).max() <= 3 and places.std(axis=0).min() > 0.5
    assert np.ptp([prop.pose.tilt for prop in world.props]) > 1


def test_a_bundle_carries_its_props_and_needs_none_of_their_files(tmp_path):
    (tmp_path / "mine").mkdir()
    two_parts().export(mesh := tmp_path / "mine" / "two.obj")
    settings = FIELD | {"props.own": {"path": mesh, "vary": TINY}}
    world = moonyard.generate("moon_mare", 5, settings)
    saved = contents(world.save(tmp_path / "a"))
    assert saved == contents(moonyard.generate("moon_mare", 5, settings).save(tmp_path / "b"))
    assert not any(bytes(tmp_path) in content for content in saved.values())
    shutil.rmtree(tmp_path / "mine")
    loaded = moonyard.load_world((tmp_path / "a").rename(tmp_path / "moved"))
    again = contents(loaded.save(tmp_path / "c"))
    # The preview is now drawn from the stored meshes, which have single precision.
    previews = [
        np.asarray(Image.open(tmp_path / one / "preview.png"), int) for one in ("moved", "c")
    ]
    assert abs(previews[0] - previews[1]).max() <= 1
    changed = {path.name for path in {*saved, *again} if saved.get(path) != again.get(path)}
    assert changed <= {"preview.png", "manifest.json"}
    with pytest.raises(MoonyardError, match="not honoured"):
        Scenario.of(loaded.settings)
    exported = trimesh.load(io.BytesIO(glb(loaded)), "glb")
    placement, name = exported.graph["stones_0.0"]
    x, up, south = trimesh.transform_points(exported.geometry[name].vertices, placement).max(axis=0)
    true = world.props[0].pose.transform(world.props[0].visual.shape.vertices) * (1, -1, 1)
    assert (x, south, up) == pytest.approx(true.max(axis=0), abs=1e-5)


def test_a_bundle_cannot_name_a_file_outside_itself(tmp_path):
    folder = moonyard.generate("flat", 0, FIELD).save(tmp_path / "a")
    (tmp_path / "private.glb").write_text("private")
    props, manifest = (
        json.loads((folder / n).read_text()) for n in ("data/props.json", "manifest.json")
    )
    props[0]["file"] = "../private.glb"
    (folder / "data/props.json").write_text(json.dumps(props))
    for name in ("data/props.json", "../private.glb"):
        manifest["files"][name] = hashlib.sha256((folder / name).read_bytes()).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(MoonyardError, match="is damaged"):
        moonyard.load_world(folder)


@pytest.mark.parametrize(
    "group",
    [
        "{path: /some/mesh.stl}",
        "{base: debris, vary: {texture: {atlas: {path: /some/image.png}}}}",
        "{base: debris, vary: {texture: {style: {model: some/network}}}}",
    ],
)
def test_a_request_cannot_name_a_file_or_a_network(group):
    with pytest.raises(MoonyardError, match="was not named at start-up"):
        Scenario.from_text(f"props: {{thing: {group}}}", "request")


def test_a_mesh_travels_to_a_worker_with_its_textures(tmp_path):
    two_parts().export(mesh := tmp_path / "two.obj")
    scenario = Scenario.load("flat", {"props.own": {"path": mesh, "vary": TINY}})
    here, packed = World.draw(scenario, 0).props[0].visual.glb, PackedScenario.pack(scenario, True)
    shutil.rmtree(tmp_path)
    assert World.draw(packed.unpack(), 0).props[0].visual.glb == here


@pytest.mark.parametrize(
    ("group", "message"),
    [
        ("a: {base: lunar_rocks}", r"s.yaml:3: props.a.base: .*Did you mean 'lunar_rock'"),
        ("a: {count: 2}", r"props.a.base: give either"),
        ("a: {path: gone.glb}", r"s.yaml:3: props.a.path: there is no file"),
        ("'<a>': {base: debris}", r"props.<a>.*a name should be"),
        (
            "a:\n    base: debris\n    vary: {colour: {hue: {uniform: [0, 400]}}}",
            r"s.yaml:5: .*colour.hue",
        ),
        ("a: {base: asteroid, count: 9, radius: 1}", r"s.yaml:3: props.a: with seed 0, 300 tries"),
    ],
)
def test_a_bad_group_names_its_line_and_key(group, message, tmp_path):
    (tmp_path / "s.yaml").write_text(f"extends: flat\nprops:\n  {group}\n")
    with pytest.raises(MoonyardError, match=message):
        moonyard.generate(tmp_path / "s.yaml")


@pytest.mark.slow
def test_rays_meet_a_prop_where_it_is_now_and_pass_through_its_gaps(tmp_path):
    two_parts().export(mesh := tmp_path / "two.glb")
    vary = {"up": "z", "geometry": {"scale": 1}}
    world = moonyard.generate(
        "flat", 0, {"props.own": {"path": mesh, "stance": "upright", "vary": vary}}
    )
    states = moved(world, 3, 4)
    pose, down = states["own_0"].pose, np.array([[0, 0, -1.0]])
    eyes = pose.transform(np.array([(0, 0, 1), (0.25, 0, 1), (0.5, 0, 1)]))
    heights = [eye[2] - cast(world, Pose(eye), down, 9, props=states)[0] for eye in eyes]
    assert heights == pytest.approx([SIDES[2], 0, SIDES[2]], abs=0.002)


def test_navigate_sees_a_tall_prop_as_it_does_a_rock_and_drives_over_a_low_one(tmp_path):
    world = with_crate(tmp_path, centre=(5, -3), radius=0)
    hazards = HazardMap.survey(world, ROVER)
    assert hazards.occupied[hazards.index((5, -3))] and hazards.occupied.sum() < 40

    def judged(world, x):
        task, still = Navigate(world, ROVER, Seed(0)), np.zeros(3)
        body = BodyState(Pose((0, 0, ROVER.drive.ride_height)), still, still, still, still)
        now = Moment(0.1, body, props=moved(world, x, 0))
        return round(float(task.observe(now)[11:].max()), 2), task.outcome([now])

    assert [judged(world, x) for x in (9, 2, 0.6)] == [(0, None), (0.5, None), (0.5, "collision")]
    assert judged(with_crate(tmp_path, (0.3, 0.3, 0.03)), 0.3) == (0.03, None)


def test_ground_and_rocks_take_their_patterns_and_colours_from_the_same_engines():
    def scene(seed, **overrides):
        world = moonyard.generate("mars_plains", seed, {"terrain.size": 4, **overrides})
        found = Scene(world, visuals=True, collisions=False).element.iter("material")
        return [(one.findtext("diffuse"), one.findtext("pbr/metal/albedo_map")) for one in found]

    varied = {
        "appearance.ground": [0.6, 0.3, 0.3],
        "appearance.ground_texture": {"variant": {"uniform": [0, 1]}, "hue": 120},
        "appearance.rocks_texture.pattern": "stone",
    }
    (colour, ground), (_, rocks) = scene(1, **varied)
    assert [float(one) for one in colour.split()] == pytest.approx([0.3, 0.6, 0.3, 1])
    assert "stone" in rocks and ground != scene(2, **varied)[0][1]
    assert scene(1)[0][1] == scene(2)[0][1]
