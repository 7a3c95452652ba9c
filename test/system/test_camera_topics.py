"""Cameras and lights under ROS 2, against what Gymnasium observes."""

from contextlib import closing

import numpy as np
import pytest
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Bool

from moonyard_ros.launch.processes import Instance
from support.client import seconds
from support.processes import ROOT
from support.scenes import make

ROBOT = """extends: rover
lights: {head: {position: [0.4, 0, 0.3], pitch: 15, power: 500}}
sensors:
  camera: {width: 64, height: 64, rate: 10, full_well: 3000}
  front: {type: stereo, position: [0.4, 0, 0.5], pitch: 20, baseline: 0.2,
          distortion: [-0.1], exposure: auto, full_well: 3000}
  slow: {type: mono, width: 3000, height: 2000, rate: 10}
"""
SCENARIO = f"""extends: {ROOT / "examples/site/site.yaml"}
delay: {{action: 0, observation: 0}}
sensing: {{dropout: 0}}
"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cameras")
    (folder / "robot.yaml").write_text(ROBOT)
    (folder / "scenario.yaml").write_text(SCENARIO)
    arguments = {name: str(folder / f"{name}.yaml") for name in ("robot", "scenario")}
    with closing(Instance("/eyes", **arguments)):
        yield arguments


def pixels(image):
    return np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, -1)


def test_a_seed_gives_the_same_pixels_as_in_gymnasium_with_lights_on_and_off(files, client):
    client.reset("/eyes", seed=2)
    topics = "camera/color", "front/left", "front/right"
    got = [client.listen(Image, f"/eyes/robot/{topic}/image_raw") for topic in topics]
    switch = client.publisher(Bool, "/eyes/robot/lights")
    client.reset("/eyes", seed=3)
    client.step("/eyes")
    switch.publish(Bool(data=False))
    client.idle(0.2)
    client.step("/eyes")
    client.until(lambda: all(len(images) == 3 for images in got))
    with make(
        engine="gazebo", sensors=["front"], observations="visual", cameras=["body"], **files
    ) as env:
        seen = [env.reset(seed=3)[0], *(env.step([0, 0, light])[0] for light in (0, -1))]
    for observation, body, left, right in zip(seen, *got, strict=True):
        assert np.array_equal(pixels(body), observation["body_rgb"])
        assert np.array_equal([pixels(left), pixels(right)], observation["front"])
    assert seen[2]["body_rgb"].mean() < 0.95 * seen[1]["body_rgb"].mean()


def test_a_stereo_pair_is_described_as_stereo_image_proc_expects(files, client):
    client.reset("/eyes", seed=2)
    got = [
        client.listen(CameraInfo, f"/eyes/robot/front/{eye}/camera_info")
        for eye in ("left", "right")
    ]
    client.step("/eyes")
    client.until(lambda: all(got))
    (left,), (right,) = got
    assert left.header == right.header and left.header.frame_id == "sensor_front_left_optical"
    assert list(left.d) == list(right.d) == [-0.1, 0, 0, 0, 0]
    assert left.p[3] == 0 and -right.p[3] / right.p[0] == pytest.approx(0.2)
    assert np.array_equal(left.p.reshape(3, 4)[:, :3].ravel(), right.k)


def test_in_real_time_a_slow_camera_drops_frames_while_the_clock_goes_on(files, client):
    client.reset("/eyes", seed=2)
    images, ticks = (
        client.listen(Image, "/eyes/robot/slow/image_raw"),
        client.listen(Clock, "/eyes/clock"),
    )
    try:
        client.set("/eyes/simulator", "realtime", True)
        client.until(lambda: len(images) >= 3)
    finally:
        client.set("/eyes/simulator", "realtime", False)
    assert images[0].encoding == "mono8"
    assert np.diff([seconds(image.header.stamp) for image in images]).min() > 0.15
    assert np.diff([seconds(tick.clock) for tick in ticks]) == pytest.approx(0.1)
