"""Reading the meshes that users have."""

import io

import numpy as np
import pytest
import trimesh

from moonyard import MoonyardError
from moonyard.assets import Variants
from moonyard.assets.io.sidecar_files import SidecarFiles
from support.meshes import SIDES, SMALL, STEADY, box, colours_seen, picture, two_parts
from support.processes import ROOT

SHARED = ROOT.parent / "shared" / "data" / "meshes"
EXPORTS = {
    "box.glb": {},
    "box.obj": {},
    "box.stl": {},
    "text.stl": {"file_type": "stl_ascii"},
    "box.ply": {},
    "text.ply": {"encoding": "ascii"},
    "box.dae": {},
}


def first(path, **settings):
    return Variants(path, STEADY | SMALL | settings)[0]


def codes(variant):
    return [warning["code"] for warning in variant.record["warnings"]]


def colour_from_above(variant, x, y=0.0):
    return colours_seen(variant.mesh, np.array([[x, y, 9.0]]), [0, 0, -1.0])[0]


@pytest.mark.parametrize("name", EXPORTS)
def test_each_format_gives_the_box_and_refuses_any_part_of_it(name, tmp_path):
    path = tmp_path / name
    trimesh.creation.box(SIDES).export(path, **EXPORTS[name])
    variant = first(path, up="z")
    assert variant.mesh.extents == pytest.approx(SIDES, rel=1e-6)
    assert (variant.solid.mass, codes(variant)) == (pytest.approx(8, rel=1e-5), [])
    whole = path.read_bytes().rstrip()
    for length in (0, 10, len(whole) // 3, len(whole) // 2, len(whole) - 3):
        (cut := tmp_path / f"{length}-{name}").write_bytes(whole[:length])
        with pytest.raises(MoonyardError, match=rf"{cut.name}: .*(is empty|cut short)"):
            Variants(cut)


@pytest.mark.skipif(not SHARED.exists(), reason="needs the third-party meshes")
@pytest.mark.parametrize(("name", "side"), [("BoxInterleaved.glb", 1), ("box.obj", 2)])
def test_real_files_with_split_vertices_are_closed(name, side):
    variant = first(SHARED / name)
    assert (variant.record["volume_from"], codes(variant)) == ("mesh", [])
    assert variant.record["volume"] == pytest.approx(side**3, rel=1e-5)
    assert trimesh.load(io.BytesIO(variant.glb()), "glb").extents == pytest.approx([side] * 3, 1e-5)


@pytest.mark.parametrize("name", ["two.glb", "two.gltf", "two.obj"])
def test_parts_materials_and_textures_are_kept(name, tmp_path):
    two_parts().export(tmp_path / name)
    variant = first(tmp_path / name, up="z")
    assert len(variant.mesh.parts) == len(variant.mesh.surfaces) == 2
    assert variant.solid.centre == pytest.approx((0.25, 0, 0), abs=1e-6)
    # The stripes darken towards the image's top, where v, and so y, is greatest.
    dark, light = colour_from_above(variant, 0, 0.08), colour_from_above(variant, 0, -0.08)
    assert (dark.argmax(), colour_from_above(variant, 0.5).argmax()) == (1, 2)
    assert light[1] > 2 * dark[1]
    again = trimesh.load(io.BytesIO(variant.glb()), "glb")
    textures = [part.visual.material.baseColorTexture for part in again.geometry.values()]
    assert any(np.array_equal(one, picture((60, 180, 70))) for one in textures)


def test_an_obj_may_have_tabs_and_come_from_windows(tmp_path):
    text = "# caf\xe9\n" + box(tmp_path, "box.obj").read_text().replace(" ", "\t")
    (tmp_path / "odd.obj").write_bytes(text.replace("\n", "\r\n").encode("latin-1"))
    assert first(tmp_path / "odd.obj").solid.mass == pytest.approx(8)


def test_vertex_colours_are_kept_and_shifted(tmp_path):
    mesh = trimesh.creation.box(SIDES)
    mesh.visual.vertex_colors = np.where(mesh.vertices[:, :1] > 0, (200, 0, 0), (0, 0, 200))
    mesh.export(tmp_path / "scan.ply")
    variant = first(tmp_path / "scan.ply", **{"colour.hue": 120})
    assert [colour_from_above(variant, x).argmax() for x in (0.19, -0.19)] == [1, 0]
    assert b"COLOR_0" in variant.glb()


def test_gltf_is_y_up_both_ways_and_a_dae_says_what_it_is(tmp_path):
    variant = first(box(tmp_path, "box.glb", centre=(0, 1, 0)))
    assert variant.mesh.extents == pytest.approx(SIDES[[0, 2, 1]])
    assert variant.solid.centre == pytest.approx((0, 0, 1), abs=1e-6)
    assert trimesh.load(io.BytesIO(variant.glb()), "glb").bounds == pytest.approx(
        trimesh.load(tmp_path / "box.glb").bounds
    )
    assert first(box(tmp_path), up="y").mesh.extents == pytest.approx(SIDES[[0, 2, 1]])
    text = box(tmp_path, "box.dae").read_text()
    declared = '<unit name="inch" meter="0.0254"/><up_axis>Z_UP'
    (tmp_path / "inch.dae").write_text(text.replace("<up_axis>Y_UP", declared))
    assert first(tmp_path / "inch.dae").mesh.extents == pytest.approx(0.0254 * SIDES)
    assert first(tmp_path / "box.dae").mesh.extents == pytest.approx(SIDES[[0, 2, 1]])


def test_millimetres_are_suspected_until_they_are_named(tmp_path):
    path = box(tmp_path, sides=1000 * SIDES)
    assert "units" in codes(first(path))
    named = first(path, units="mm")
    assert (named.solid.mass, codes(named)) == (pytest.approx(8), [])


def test_an_open_mesh_is_weighed_by_its_hull_and_says_so(tmp_path):
    mesh = trimesh.creation.box(SIDES)
    trimesh.Trimesh(mesh.vertices, mesh.faces[2:]).export(tmp_path / "open.stl")
    variant = first(tmp_path / "open.stl")
    assert (variant.record["volume_from"], codes(variant)) == ("hull", ["open_mesh"])
    assert variant.solid.mass == pytest.approx(8)


def test_a_mesh_that_is_inside_out_or_mirrored_has_its_true_mass(tmp_path):
    mesh = trimesh.creation.box(SIDES)
    trimesh.Trimesh(mesh.vertices, mesh.faces[:, ::-1]).export(tmp_path / "inverted.stl")
    scene = trimesh.Scene()
    scene.add_geometry(mesh, transform=np.diag([-1.0, 1, 1, 1]))
    scene.export(tmp_path / "mirrored.glb")
    for name, warned in (("inverted.stl", ["bad_geometry"]), ("mirrored.glb", [])):
        variant = first(tmp_path / name)
        assert (variant.solid.mass, codes(variant)) == (pytest.approx(8), warned)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("flat.obj", "v 0 0 0\nv 1 0 1\nv 0 1 1\nv 1 1 2\nf 1 2 3\nf 2 4 3\n", "is flat"),
        ("points.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n", "holds no triangles"),
        ("nan.obj", "v 0 0 0\nv nan 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 3 4\n", "not finite"),
        ("lfs.glb", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("draco.gltf", '{"extensionsRequired": ["KHR_draco_mesh_compression"]}', "compressed"),
        ("model.fbx", "Kaydara", "should end in .glb"),
    ],
)
def test_what_is_no_solid_is_refused_by_name(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(MoonyardError, match=rf"{name}: .*{message}"):
        Variants(tmp_path / name)


def test_a_lost_texture_is_a_warning_and_a_lost_buffer_an_error(tmp_path):
    two_parts().export(tmp_path / "two.obj")
    two_parts().export(tmp_path / "two.gltf")
    for path in (*tmp_path.glob("*.png"), *tmp_path.glob("*.bin")):
        path.unlink()
    assert codes(first(tmp_path / "two.obj")) == ["missing_file"]
    with pytest.raises(MoonyardError, match=r"two\.gltf: needs .*\.bin"):
        Variants(tmp_path / "two.gltf")


def test_a_mesh_cannot_have_a_distant_file_read(tmp_path):
    (folder := tmp_path / "model" / "meshes").mkdir(parents=True)
    two_parts().export(folder / "two.obj")
    (texture,), (library,) = folder.glob("*.png"), folder.glob("*.mtl")
    text = library.read_text()
    for place, found in (("../near.png", True), ("../../private.png", False)):
        (folder / place).write_bytes(texture.read_bytes())
        library.write_text(text.replace(texture.name, place))
        assert codes(first(folder / "two.obj")) == ([] if found else ["missing_file"])


@pytest.mark.parametrize(("place", "share"), [((3, 0, 0), 1 + 1 / 8), ((0, 0, 0), 1 - 1 / 8)])
def test_an_inverted_part_is_turned_unless_it_is_a_cavity(tmp_path, place, share):
    part = trimesh.creation.box(np.divide(SIDES, 2)).apply_translation(place)
    part.invert()
    (trimesh.creation.box(SIDES) + part).export(tmp_path / "two.stl")
    assert first(tmp_path / "two.stl").solid.mass == pytest.approx(8 * share)


def test_a_link_does_not_lead_a_mesh_out_of_its_folders(tmp_path):
    folder = tmp_path / "download/model"
    folder.mkdir(parents=True)
    (tmp_path / "private.png").write_bytes(b"private")
    (folder / "skin.png").symlink_to(tmp_path / "private.png")
    with pytest.raises(FileNotFoundError):
        SidecarFiles(folder)["skin.png"]
