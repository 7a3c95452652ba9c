"""Variation's heavy libraries, and props beyond one process."""

from contextlib import closing

import gymnasium
import numpy as np
import pytest
import trimesh
from PIL import Image

from moonyard import MoonyardError
from moonyard.assets import Cache, Variants
from moonyard.assets.geometry import collision
from moonyard.assets.settings import Style
from moonyard.assets.texture.style_transfer import StyleLoss
from support.meshes import SMALL, box
from support.scenes import NAVIGATE, make


def test_style_transfer_lowers_the_style_loss_whatever_the_batch(tmp_path):
    stripes = np.where(np.arange(64)[:, None, None] // 4 % 2, (230, 190, 20), (20, 30, 140))
    Image.fromarray(stripes.repeat(64, axis=1).astype(np.uint8)).save(tmp_path / "style.png")
    style = {"path": str(tmp_path / "style.png"), "size": 64, "steps": 20, "batch": 2}
    plain, styled = (
        Variants("lunar_rock", {"texture": {"size": 128, "style": s}}) for s in (None, style)
    )
    (alone,), together = styled.batch([1]), styled.batch([0, 1])
    assert alone.glb() == together[1].glb()
    before, after = (one.mesh.surfaces[0].albedo for one in (plain[1], alone))
    losses = StyleLoss(Style(**style)).losses([before, after])
    print(f"style loss: {losses[0]:.3f} before, {losses[1]:.3f} after")
    assert losses[1] < 0.7 * losses[0]
    down, across = (np.abs(np.diff(after.astype(int), axis=axis)).mean() for axis in (0, 1))
    assert down > 1.15 * across  # the stripes' direction
    with pytest.raises(MoonyardError, match=r"texture\.style\.model: .* cannot be loaded"):
        Variants("lunar_rock", {"texture.style": style | {"model": str(tmp_path)}})[0]


def test_a_decomposition_leaves_a_notch_open_that_a_hull_fills(tmp_path):
    steps = [((0.6, 0.2, 0.2), (0.3, 0, 0.1)), ((0.2, 0.2, 0.4), (0.1, 0, 0.4))]
    sum(trimesh.creation.box(s).apply_translation(c) for s, c in steps).export(tmp_path / "ell.stl")
    cache, settings = Cache(tmp_path / "cache"), SMALL | {"geometry.per_axis": True}

    def fill(shape):
        variant = Variants(
            tmp_path / "ell.stl", settings | {"collision.shape": shape}, 0, cache
        ).draft(0)
        return (
            sum(trimesh.Trimesh(*one).volume for one in variant.solid.hulls)
            / variant.record["volume"]
        )

    assert fill("hull") == pytest.approx(1.4)
    first = fill("decomposition")
    assert first == pytest.approx(1, abs=0.15)
    collision._decompose.cache_clear()
    assert (fill("decomposition"), cache.info()["entries"]) == (first, 1)


def test_a_vector_worker_meets_the_same_props(tmp_path):
    crates = {"path": box(tmp_path, sides=(1, 1, 1)), "count": 9}
    arguments = {"engine": "mujoco", "scenario": "flat", "sensors": ["scan"]}
    envs = gymnasium.make_vec(NAVIGATE, num_envs=1, overrides={"props.crates": crates}, **arguments)
    with closing(envs), make(overrides={"props.crates": crates}, **arguments) as single:
        (scan,) = envs.reset(seed=[3])[0]["scan"]
        assert np.array_equal(scan, single.reset(seed=3)[0]["scan"])
    assert scan.min() < scan.max() / 2  # on flat ground, only a prop returns a level beam
