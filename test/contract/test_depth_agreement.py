"""The renderer's depth and the lidar's ranges, against Gazebo's depth camera."""

import numpy as np
import pytest

import moonyard
from moonyard.rendering.raycast import GROUND, cast
from moonyard.rendering.renderer import RenderScene
from moonyard.robots import load_robot
from moonyard.state import State
from moonyard.world.camera import Camera, Lens
from support import rigs
from support.scenes import GAZEBO_CAMERAS, rover


@pytest.mark.rendering
def test_depth_agrees_on_ground_rocks_and_robots_with_and_without_meshes(tmp_path):
    world = moonyard.generate("moon_crater_field", 2, {"terrain.rocks.density": 3})
    cart = load_robot(rigs.painted_cart(tmp_path))
    bodies = [rover(world, -4.3, -3.2, 2), rover(world, -3.9, -4.4, 1, robot=cart, name="cart")]
    robots, floor = [(body.model, body.start) for body in bodies], world.height_at(-4, -4)
    camera = Camera.looking((-6, -5, floor + 1.2), (-4, -3.8, floor), Lens(320, 240, 80))
    state = State(0.0, {body.name: body.start for body in bodies}, world.prop_starts)
    theirs, frame = (
        GAZEBO_CAMERAS.render(world, bodies, state, camera, True),
        RenderScene(world, robots).render(camera),
    )
    ranges = cast(world, camera.pose, camera.lens.rays(), 60, robots)

    ids, rocks = frame.hit_ids, len(world.rocks)
    on_mesh = (ids == rocks + 1) & (np.ptp(frame.rgb, axis=2) > 30)
    for surface in ids == GROUND, (ids >= 0) & (ids < rocks), ids == rocks, on_mesh:
        inside = surface & np.isfinite(ranges)
        assert inside.sum() > 300
        assert np.median(abs(frame.depth[inside] - theirs[inside])) < 0.004
        assert np.quantile(abs(frame.depth[inside] - ranges[inside]), 0.9) < 0.005
