"""What varies, and that looks and physics agree."""

import colorsys
import io
import typing

import numpy as np
import pytest
import trimesh
from PIL import Image

from moonyard import MoonyardError
from moonyard.assets import BASES, MATERIALS, Variants
from moonyard.assets.geometry.validation import possible_inertia
from moonyard.assets.materials.colour import Shift
from moonyard.assets.materials.patterns import PATTERNS
from moonyard.assets.materials.presets import Preset
from support.meshes import SIDES, SMALL, STEADY, box, colours_seen, glb_json, picture, two_parts

GREEN = (60, 180, 70)


def hsv(colour):
    return np.array(colorsys.rgb_to_hsv(*colour))


def seam(image, axis):
    """How much two texels differ across the tile's edge, over the most that they do elsewhere."""
    steps = np.abs(np.roll(image, 1, axis).astype(float) - image).mean(axis=(1 - axis, 2))
    return steps[0] / (steps[1:].max() + 1e-9)


def test_a_box_has_the_closed_forms_under_per_axis_scale(tmp_path):
    centre = np.array([3.0, -1, 0.5])
    settings = {"geometry.per_axis": True, "material.density": {"uniform": [500, 3000]}}
    variants = Variants(box(tmp_path, centre=centre), settings)
    for variant in map(variants.draft, range(8)):
        scale, solid = np.array(variant.record["scale"]), variant.solid
        a, b, c = SIDES * scale
        mass = variant.record["parameters"]["material.density"] * a * b * c
        moments = mass / 12 * np.array([b * b + c * c, a * a + c * c, a * a + b * b])
        assert len(set(scale)) == 3 and scale.min() >= 0.8 and scale.max() <= 1.2
        assert solid.mass == pytest.approx(mass, rel=1e-5)
        assert solid.inertia == pytest.approx(np.diag(moments), rel=1e-5, abs=1e-9)
        assert solid.centre == pytest.approx(centre * scale)
        assert np.ptp(solid.hulls[0].vertices, axis=0) == pytest.approx((a, b, c), rel=1e-5)


@pytest.mark.parametrize("base", BASES)
def test_a_built_in_base_reloads_in_trimesh_with_the_same_physics(base):
    variants = Variants(base, SMALL | {"geometry.per_axis": True})
    variant, scene = variants[3], trimesh.load(io.BytesIO(variants[3].glb()), "glb")
    parts = list(scene.geometry.values())
    assert all(part.visual.uv.min() >= 0 and part.visual.uv.max() <= 1 for part in parts)
    assert all(part.visual.material.normalTexture for part in parts)
    turned = np.concatenate([part.triangles for part in parts])[..., [0, 2, 1]] * (1, -1, 1)
    true = trimesh.triangles.mass_properties(turned, density=variant.record["density"])
    assert variant.solid.mass == pytest.approx(true.mass, rel=1e-4)
    assert variant.solid.centre == pytest.approx(true.center_mass, abs=1e-5)
    assert variant.solid.inertia == pytest.approx(true.inertia, abs=1e-4 * true.inertia.max())
    assert np.ptp(variant.solid.envelope.vertices, axis=0) == pytest.approx(
        variant.mesh.extents, 0.12
    )
    assert variant.record["warnings"] == []
    same_scale = Variants(base, STEADY)
    assert len({same_scale.draft(k).solid.mass for k in range(4)}) == 4


def test_a_variant_depends_only_on_the_mesh_the_settings_the_seed_and_its_number():
    def made(seed, indices, **more):
        return Variants("debris", SMALL | more, seed).batch(indices)

    (alone,) = made(5, [2])
    assert alone.glb() == made(5, [7, 0, 2])[2].glb() != made(6, [2])[0].glb()
    assert made(5, [2], **{"colour.hue": 90})[0].solid.mass == alone.solid.mass


def test_the_shift_is_that_of_colorsys():
    colours = np.random.default_rng(0).random((200, 3))
    for shift in (Shift(hue=-170, saturation=0.2, value=-0.1), Shift(hue=180, value=0.3)):
        h, s, v = np.array([hsv(colour) for colour in colours]).T
        changed = (h + shift.hue / 360) % 1, s * (1 + shift.saturation), v * (1 + shift.value)
        expected = [colorsys.hsv_to_rgb(*one) for one in np.minimum(changed, 1).T]
        assert shift.apply(colours) == pytest.approx(np.array(expected), abs=1e-5)


def test_colours_fill_their_ranges_and_stay_in_them_with_or_without_a_texture(tmp_path):
    two_parts().export(tmp_path / "two.glb")

    def means(variant):
        return np.array([hsv(s.albedo.mean(axis=(0, 1)) / 255) for s in variant.mesh.surfaces])

    plain = means(Variants(tmp_path / "two.glb", STEADY | {"texture.size": 64})[0])
    found = np.array(
        [means(v) for v in Variants(tmp_path / "two.glb", {"texture.size": 64}).batch(range(60))]
    )
    hue, shares = 360 * (found - plain)[..., 0], (found / plain)[..., 1:] - 1
    assert np.abs(hue).max(axis=0) == pytest.approx([29, 29], abs=1.6)
    assert np.abs(shares).max(axis=0) == pytest.approx(np.array([[0.19, 0.145]] * 2), abs=0.02)
    assert hue[:, 0] == pytest.approx(hue[:, 1], abs=1)


@pytest.mark.parametrize("pattern", [name for name in PATTERNS if name != "none"])
def test_textures_tile(pattern, tmp_path):
    weathered = {"pattern": pattern, "size": 256, "decals": {"count": 6, "size": 0.1}}
    (surface,) = Variants(box(tmp_path), {"texture": weathered})[0].mesh.surfaces
    for image in (surface.albedo, surface.normal_map, surface.finish_map):
        assert image.shape == (256, 256, 3) and image.std(axis=(0, 1)).max() > 0.5
        assert max(seam(image, 0), seam(image, 1)) < 1.1
    assert np.linalg.norm(surface.normal_map / 127.5 - 1, axis=2) == pytest.approx(1, abs=0.02)


def test_the_seam_measure_sees_a_texture_that_does_not_tile():
    assert seam(np.asarray(picture(GREEN)), 0) > 5


def test_dust_lies_on_top_wear_on_edges_and_a_decal_is_the_users(tmp_path):
    Image.new("RGBA", (8, 8), (255, 0, 0, 255)).save(tmp_path / "logo.png")
    black = STEADY | {"colour.base": [0, 0, 0], "texture": {"pattern": "none", "size": 256}}

    def brightness(side, offsets, **texture):
        """Along lines across one face of a unit cube."""
        more = {f"texture.{key}": value for key, value in texture.items()}
        mesh = Variants(box(tmp_path, sides=(1, 1, 1)), black | more)[0].mesh
        a, b = np.meshgrid(np.linspace(-0.4, 0.4, 60), offsets)
        origins = np.roll(np.column_stack([np.full(a.size, 2), a.ravel(), b.ravel()]), side, axis=1)
        return colours_seen(mesh, origins, -np.eye(3)[side]).mean(axis=0)

    middle, rim = np.linspace(-0.3, 0.3, 40), [-0.495, 0.495]
    assert brightness(2, middle, dust=0.5)[0] > 3 * brightness(0, middle, dust=0.5)[0] + 0.02
    assert brightness(0, rim, wear=0.4)[0] > 5 * brightness(0, middle, wear=0.4)[0] + 0.02
    red, green, _ = brightness(0, middle, decals={"count": 30, "path": tmp_path / "logo.png"})
    assert red > 0.1 and green == 0


def test_tiles_come_from_the_users_atlas(tmp_path):
    tiles = np.array(
        [[(200, 0, 0), (0, 200, 0), (0, 0, 200)], [(9, 9, 9), (200, 200, 0), (0, 99, 99)]]
    )
    Image.fromarray(tiles.astype(np.uint8).repeat(8, 0).repeat(8, 1)).save(tmp_path / "atlas.png")
    atlas = {"path": tmp_path / "atlas.png", "columns": 3, "rows": 2}
    found = Variants(box(tmp_path), STEADY | {"texture.atlas": atlas}).batch(range(30))
    numbers = [variant.record["parameters"]["texture.atlas.tile"] for variant in found]
    assert set(numbers) == set(range(6))
    for variant, number in zip(found, numbers, strict=True):
        assert (variant.mesh.surfaces[0].albedo == tiles.reshape(6, 3)[number]).all()


def test_a_material_is_written_as_gltf_extensions_and_sets_the_physics(tmp_path):
    assert set(typing.get_args(Preset)) == set(MATERIALS)
    finish = {"preset": "aluminium", "specular": 0.3, "clearcoat": 0.8, "sheen": 0.25}
    variant = Variants(box(tmp_path), SMALL | STEADY | {"material": finish})[0]
    tree = glb_json(variant.glb())
    extensions = tree["materials"][0]["extensions"]
    assert sorted(extensions) == tree["extensionsUsed"]
    assert extensions["KHR_materials_specular"]["specularFactor"] == 0.3
    assert extensions["KHR_materials_clearcoat"]["clearcoatFactor"] == 0.8
    assert extensions["KHR_materials_sheen"]["sheenColorFactor"] == [0.25] * 3
    assert extensions["KHR_materials_anisotropy"]["anisotropyStrength"] == 0.6
    assert tree["materials"][0]["pbrMetallicRoughness"]["metallicFactor"] == 1
    solid = variant.solid
    assert (solid.mass, solid.friction, solid.restitution) == pytest.approx((21.6, 0.45, 0.4))
    (tmp_path / "again.glb").write_bytes(variant.glb())
    again = Variants(tmp_path / "again.glb")[0]
    assert glb_json(again.glb())["materials"][0]["extensions"] == extensions


def test_less_detail_keeps_the_shape_closed_and_the_texture_in_place(tmp_path):
    ball = trimesh.creation.icosphere(3, 0.5)
    ball.visual = trimesh.visual.TextureVisuals(uv=ball.vertices[:, :2] + 0.5, image=picture(GREEN))
    ball.export(tmp_path / "ball.glb")
    variant = Variants(tmp_path / "ball.glb", STEADY | {"up": "z", "geometry.detail": 0.2})[0]
    mesh = variant.mesh
    assert (len(mesh.faces), variant.record["volume_from"]) == (pytest.approx(256, abs=8), "mesh")
    assert variant.record["volume"] == pytest.approx(
        trimesh.Trimesh(mesh.vertices, mesh.faces).volume
    )
    assert mesh.uv == pytest.approx(0.5 + mesh.triangles[..., :2] * (1, -1), abs=0.03)
    thin = Variants("cubesat", STEADY | {"geometry.max_faces": 12}).draft(0)
    assert thin.solid.mass == pytest.approx(Variants("cubesat", STEADY).draft(0).solid.mass, 0.1)


def test_an_invalid_draw_is_redrawn_a_bounded_number_of_times(tmp_path):
    records = [Variants(box(tmp_path), {"limits.max_mass": 8}).draft(k).record for k in range(12)]
    assert max(record["mass"] for record in records) <= 8
    assert min(attempts := [record["attempts"] for record in records]) == 1 < max(attempts)
    with pytest.raises(
        MoonyardError, match=r"invalid in all 5 draws.*limits.min_mass and max_mass"
    ):
        Variants(box(tmp_path), {"limits": {"max_mass": 1, "attempts": 5}})[0]


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"geometry.scale": [1, 1, 7]}, "extreme_scale"),
        ({"material.density": 2.7}, "implausible_mass"),
    ],
)
def test_what_is_only_suspect_is_a_warning(settings, code, tmp_path):
    (warning,) = Variants(box(tmp_path), settings).draft(0).record["warnings"]
    assert warning["code"] == code


def test_an_impossible_inertia_is_an_error(tmp_path):
    assert possible_inertia(np.diag([1, 1, 2.0])) and not possible_inertia(np.diag([1, 1, 2.1]))
    beam = trimesh.creation.box(
        (4, 0.3, 0.3), trimesh.transformations.rotation_matrix(0.8, (0, 0, 1))
    )
    hollow = trimesh.creation.box((0.25,) * 3).apply_translation((1.2, -1.2, 0))
    hollow.invert()  # within the beam's bounds, so it passes for a cavity
    (beam + hollow).export(tmp_path / "odd.stl")
    with pytest.raises(MoonyardError, match="no body has its inertia"):
        Variants(tmp_path / "odd.stl")[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("color: {hue: 3}", r"s.yaml:1: color: unknown key. Did you mean 'colour'"),
        ("material:\n  metallic: 0.5", r"s.yaml:2: material.metallic: should be 0 or 1"),
        ("geometry: {scale: {uniform: [-1, 2]}}", r"s.yaml:1: geometry.scale.*narrow it"),
        ("geometry: {scale: [0.8, 1.2]}", r"geometry.scale: .*\{uniform: \[low, high\]\}"),
        ("texture: {atlas: {path: none.png}}", r"s.yaml:1: texture.atlas.path: .*none.png"),
        ("texture: {size: 500}", r"texture.size: should be 32, 64"),
        ("units: mm", r"units: is for mesh files"),
    ],
)
def test_a_bad_setting_names_its_line_and_key(text, message, tmp_path):
    (tmp_path / "s.yaml").write_text(text)
    with pytest.raises(MoonyardError, match=message):
        Variants("lunar_rock", tmp_path / "s.yaml")
