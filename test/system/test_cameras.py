"""Cameras as sensors, checked with OpenCV and with statistics."""

import math

import cv2
import numpy as np
import pytest
from rosbags.highlevel import AnyReader

import moonyard
from moonyard.assets.materials.colour import to_linear
from moonyard.rendering.exposure import FULL, GAIN, Exposure, to_image
from moonyard.rendering.renderer import RenderScene
from moonyard.robots import Model, load_robot
from moonyard.robots.model import Link, Shape
from moonyard.seed import Seed
from moonyard.sensors.cameras import lens
from moonyard.state import BodyState, Pose
from moonyard.world.camera import Camera
from support.recordings import run
from support.scenes import flat, make

STILL = {"delay.observation": 0, "delay.action": 0, "sensing.dropout": 0}


def robot_file(folder, text):
    (folder / "robot.yaml").write_text(f"extends: rover\n{text}")
    return folder / "robot.yaml"


def observe(folder, keys, seed=0, **arguments):
    robot = robot_file(
        folder, f"sensors: {{front: {{position: [0.4, 0, 0.6], pitch: 20, {keys}}}}}"
    )
    with make(engine="mujoco", robot=robot, sensors=["front"], **arguments) as env:
        observation, _ = env.reset(seed=seed)
        assert observation in env.observation_space
        return observation["front"], env.unwrapped.robot_episode


@pytest.mark.parametrize("scenario", ["moon_crater_field", "mars_plains"])
def test_opencvs_stereo_matcher_recovers_depth_out_to_5_m(tmp_path, scenario):
    keys = "type: stereo, width: 640, height: 480, mono: true, exposure: auto, full_well: 30000"
    pair, episode = observe(tmp_path, keys, 1, scenario=scenario, overrides={"soil.sand_cover": 0})
    cameras = episode.sensors.cameras
    camera = cameras.camera("front", episode.body, "left")
    true = cameras.scene(episode.now).render(camera).depth
    # The matcher's default mode smooths only from above, which biases it on ground that recedes.
    default, full = cv2.STEREO_SGBM_MODE_SGBM, cv2.STEREO_SGBM_MODE_HH
    for mode, near, far in (default, 0, 5), (full, 0, 2), (full, 2, 4), (full, 4, 5):
        disparity = (
            cv2.StereoSGBM_create(0, 96, 7, P1=392, P2=1568, mode=mode).compute(*pair[..., 0]) / 16
        )
        band = (near < true) & (true <= far) & (np.arange(640) > 96)
        found = camera.lens.focal_length * 0.12 / np.maximum(disparity[band], 0.01)
        assert band.sum() > 1000 and np.median(abs(found / true[band] - 1)) < 0.02


def test_opencvs_calibration_recovers_the_intrinsics_and_the_distortion(tmp_path):
    distortion = [-0.2, 0.06, 0.002, -0.003]
    text = f"sensors: {{camera: {{width: 640, height: 480, fov: 65, distortion: {distortion}}}}}"
    own = lens(load_robot(robot_file(tmp_path, text)).settings.sensors.camera)
    squares = [
        Shape("box", (0.1, 0.1, 1e-4), Pose((0.1 * i - 0.45, 0.1 * j - 0.3, 0)), (0.05,) * 3)
        for i, j in np.ndindex(10, 7)
        if (i + j) % 2
    ]
    board = Model(
        (
            Link(
                "board",
                visuals=(Shape("box", (1.3, 1, 1e-4), Pose((0, 0, -2e-4)), (0.6,) * 3), *squares),
            ),
        )
    )
    world = moonyard.generate("orbit", 0, {"sun.elevation": 60})
    scene, rng, found = (
        RenderScene(world, [(board, BodyState.from_array(np.eye(13)[6]))]),
        np.random.default_rng(0),
        [],
    )
    while len(found) < 40:
        eye, target = (
            rng.uniform((-1, -1, 0.8), (1, 1, 1.2)),
            rng.uniform(-0.5, 0.5, 3) * (1, 0.8, 0),
        )
        rolled = Camera.looking(eye, target).pose @ Pose.from_angles((0, 0, 0), rng.uniform(-3, 3))
        image = cv2.GaussianBlur(scene.render(Camera(rolled, own)).rgb[..., 1], (0, 0), 1)
        is_found, corners = cv2.findChessboardCorners(image, (9, 6), flags=cv2.CALIB_CB_FAST_CHECK)
        if is_found:
            found.append(cv2.cornerSubPix(image, corners, (7, 7), (-1, -1), (3, 30, 0.001)))
    points = np.array([(0.1 * i, 0.1 * j, 0) for j, i in np.ndindex(6, 9)], np.float32)
    error, matrix, fitted, *_ = cv2.calibrateCamera(
        [points] * 40, found, (640, 480), None, None, flags=cv2.CALIB_FIX_K3
    )
    assert error < 0.4
    assert matrix == pytest.approx(own.intrinsics(), abs=2)
    assert fitted.ravel()[:2] == pytest.approx(distortion[:2], abs=0.01)
    assert fitted.ravel()[2:4] == pytest.approx(distortion[2:], abs=0.0007)


def test_a_distortion_that_folds_the_image_is_refused_before_any_episode(tmp_path):
    with pytest.raises(moonyard.MoonyardError, match=r"sensors\.camera\.distortion.*narrower fov"):
        make(engine="mujoco", robot=robot_file(tmp_path, "sensors: {camera: {distortion: [-0.4]}}"))


def test_noise_is_that_of_counting_electrons_and_saturates():
    """In sRGB, a relative change of the light shows as that change over 2.4."""
    for electrons, read in (400, 0), (100, 0), (400, 30):
        light = np.full((200, 200, 3), 0.04 * FULL / GAIN, np.float32)
        values = to_image(light, Exposure(1, electrons / 0.04, read), Seed(0)) / 255 + 0.055
        expected = math.sqrt(electrons + read**2) / electrons / 2.4
        assert values.std() / values.mean() == pytest.approx(expected, rel=0.05)
    assert (to_image(100 * light, Exposure(1, 1000, 5), Seed(0)) == 255).all()


def test_the_seed_decides_the_noise_and_the_scenario_can_draw_the_camera(tmp_path):
    drawn = {"full_well": {"log_uniform": [500, 2000]}, "distortion": {"uniform": [-0.1, 0.1]}}
    clean, _ = observe(tmp_path, "type: colour")
    (first, episode), (again, _) = (
        observe(tmp_path, "type: colour", overrides={"camera": drawn}) for _ in "ab"
    )
    assert np.array_equal(first, again) and first.shape == (120, 160, 3)
    assert (
        np.diff(first[-20:].astype(int), axis=1).std()
        > 1.2 * np.diff(clean[-20:].astype(int), axis=1).std()
    )
    k1 = episode.sensors.world.parameters["camera.distortion"]
    assert episode.sensors.cameras.camera("front", episode.body).lens.distortion[0] == k1 != 0


def test_automatic_exposure_undoes_a_change_of_the_light_and_a_fixed_one_does_not(tmp_path):
    for keys, ratio in ("exposure: auto", 1), ("exposure: 1", 0.25):
        bright, dim = (
            observe(tmp_path, f"type: mono, {keys}", overrides={"sun.irradiance": sun})[0]
            for sun in (1361, 340)
        )
        assert to_linear(dim / 255).mean() / to_linear(bright / 255).mean() == pytest.approx(
            ratio, rel=0.06
        )


def test_an_action_switches_headlights_whose_light_falls_off_and_casts_shadows(tmp_path):
    lights = "lights: {head: {position: [0.4, 0, 0.3], pitch: 15}}"
    robot = robot_file(tmp_path, f"{lights}\nsensors: {{camera: {{exposure: 300}}}}")
    night = STILL | {"sun.irradiance": 0}
    with make(
        engine="mujoco", robot=robot, scenario="flat", overrides=night, observations="visual"
    ) as env:
        env.reset(seed=0)
        means = [env.step([0, 0, switch])[0]["body_rgb"].mean() for switch in (0, -1, 0, 1)]
        cameras, now = env.unwrapped.robot_episode.sensors.cameras, env.unwrapped.now
    assert means[1] == means[2] == 0 and min(means[0], means[3]) > 10

    scene = cameras.scene(now)
    lamp = now.body.pose @ Pose.from_angles((0.4, 0, 0.3), pitch=math.radians(15))
    card = Shape("box", (0.001, 0.02, 0.02), lamp @ Pose((0.5, 0, 0)), (1, 1, 1))
    levels = []
    for distance, blockers in (0.6, ()), (1.2, ()), (1.2, (card,)):
        wall = Shape("box", (0.001, 0.3, 0.1), lamp @ Pose((distance, 0, 0)), (1, 1, 1))
        things = (
            Model((Link("wall", visuals=(wall, *blockers)),)),
            BodyState.from_array(np.eye(13)[6]),
        )
        camera = Camera.looking((lamp @ Pose((0.2, 0.3, 0))).position, wall.pose.position)
        levels.append(
            RenderScene(flat(sun__irradiance=0), [things], lamps=scene._lamps)
            .render(camera)
            .light[240, 320, 0]
        )
    assert levels[0] / levels[1] == pytest.approx(4, rel=0.02) and levels[2] == 0


def test_lasers_and_depth_cameras_see_the_robot_itself_unless_it_is_filtered(tmp_path):
    down = "position: [0, 0, 1], pitch: 90, noise: 0"
    text = f"sensors: {{a: {{type: altimeter, {down}}}, c: {{type: camera, {down}}}, "
    text += f"b: {{type: altimeter, self_filter: true, {down}}}}}"
    with make(
        engine="mujoco", robot=robot_file(tmp_path, text), scenario="flat", sensors=list("abc")
    ) as env:
        seen, _ = env.reset(seed=0)
    assert [*seen["a"], *seen["b"], seen["c"][60, 80]] == pytest.approx(
        [0.788, 1.15, 0.788], abs=0.012
    )


def test_a_distortion_that_folds_only_the_square_observation_is_refused_by_make():
    overrides = {"camera.distortion": {"uniform": [-0.12, 0]}}
    make(engine="mujoco", overrides=overrides).close()
    with pytest.raises(moonyard.MoonyardError, match=r"square image.*'body'"):
        make(engine="mujoco", overrides=overrides, observations="visual")


def test_a_wrong_exposure_is_told_of_auto(tmp_path):
    with pytest.raises(moonyard.MoonyardError, match=r"sensors\.camera\.exposure: should be auto"):
        load_robot(robot_file(tmp_path, "sensors: {camera: {exposure: Auto}}"))


def test_a_name_that_is_also_a_stereo_cameras_eye_is_refused(tmp_path):
    with pytest.raises(moonyard.MoonyardError, match=r"front_left.*'front'"):
        load_robot(
            robot_file(tmp_path, "sensors: {front: {type: stereo}, front_left: {type: mono}}")
        )


@pytest.mark.parametrize("robot", ["rover", "rocker_bogie"])
def test_the_built_in_lidars_do_not_see_their_own_robot(robot):
    with make(engine="mujoco", robot=robot, scenario="flat", sensors=["scan", "points"]) as env:
        seen, _ = env.reset(seed=0)
    assert min(seen["scan"].min(), seen["points"].min()) > 1.5


@pytest.mark.parametrize(
    ("senses", "size"), [("--observations visual --cameras", (64, 64)), ("--sensors", (40, 30))]
)
def test_a_recorded_bag_has_a_stereo_pair_at_the_time_that_it_shows(tmp_path, senses, size):
    keys = "type: stereo, baseline: 0.2, position: [0.3, 0, 0.6], width: 40, height: 30"
    robot = robot_file(tmp_path, f"sensors: {{front: {{{keys}}}}}")
    words = f"Navigate-v0 --engine mujoco --episodes 1 --workers 1 {senses} front --format mcap"
    words += " --set task.time_limit=1 --set delay.observation=2 --set sensing.dropout=0"
    run("record", *words.split(), "--robot", robot, "--out", tmp_path / "out")
    last, poses = {}, {}
    with AnyReader([next(tmp_path.rglob("*.mcap")).parent]) as bag:
        for one, _, raw in bag.messages():
            last[one.topic] = message = bag.deserialize(raw, one.msgtype)
            for own in message.transforms if one.topic == "/tf" else ():
                t, q, stamp = own.transform.translation, own.transform.rotation, own.header.stamp
                pose = Pose((t.x, t.y, t.z), (q.x, q.y, q.z, q.w))
                poses[own.child_frame_id, stamp.sec, stamp.nanosec] = own.header.frame_id, pose
    image = last["/front/left/image_raw"]
    at = image.header.stamp.sec, image.header.stamp.nanosec
    assert (image.width, image.height, *at) == (*size, 1, 800_000_000)  # The reset is at 1 s.
    (parent, eye), (_, base) = poses[image.header.frame_id, *at], poses["base_link", *at]
    eye = base.inverse() @ eye if parent == "map" else eye
    assert eye.position == pytest.approx((0.3, 0.1, 0.6), abs=1e-6)
    left, right = (last[f"/front/{eye}/camera_info"] for eye in ("left", "right"))
    assert left.header == right.header == last["/front/right/image_raw"].header
    assert left.p[3] == 0 and -right.p[3] / right.p[0] == pytest.approx(0.2)
