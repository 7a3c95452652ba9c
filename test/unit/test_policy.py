import json

import numpy as np
import pytest

import moonyard
from moonyard import MoonyardError
from moonyard.agents.lane_features import BEARINGS, lanes
from moonyard.agents.shipped import FOLDER
from moonyard.state import Pose
from moonyard.tasks.ground.height_scan import SCAN, cloud_of_scan, scan_of_cloud
from support.processes import output_of
from support.scenes import ROVER

PRETRAINED = FOLDER / "pretrained.npz"


def seeing(bearing=0.0, rock=None, slope=0.0):
    heights = slope * SCAN[:, 0]
    if rock:
        heights = heights + 0.12 * (np.hypot(*(SCAN - rock).T) < 0.3)
    return np.array([np.cos(bearing), np.sin(bearing), 0.5, 0.4, *[0] * 7, *heights], np.float32)


def test_a_rock_shows_in_its_own_lane_and_a_slope_is_no_rock():
    rocks = lanes(np.array([seeing(rock=(1.2, 1.0)), seeing(slope=0.3)]))[..., 10]
    assert np.degrees(BEARINGS[rocks[0].argmax()]) in (25, 40, 60)
    assert not rocks[0, BEARINGS < 0].any()
    assert not rocks[1].any()


def test_the_shipped_policy_turns_to_the_goal_and_away_from_rocks():
    policy = moonyard.load_policy()
    assert policy(seeing(1.0))[1] > 0 > policy(seeing(-1.0))[1]
    assert policy(seeing(rock=(1, -0.3)))[1] > 0 > policy(seeing(rock=(1, 0.3)))[1]
    assert PRETRAINED.stat().st_size < 1e6


@pytest.mark.slow
def test_a_policy_runs_without_torch():
    code = "import sys, moonyard; moonyard.load_policy(); print('torch' in sys.modules)"
    assert output_of(code) == "False"


def test_a_scan_survives_the_trip_through_a_cloud_with_holes():
    pose, scan = Pose.from_angles((3, -2, 1), 0.1, 0.2, 2.0), seeing(rock=(1, 0), slope=0.1)[11:]
    cloud = cloud_of_scan(scan, ROVER, pose)
    assert scan_of_cloud(cloud[::-1], ROVER, pose) == pytest.approx(scan, abs=1e-6)
    cloud[0] = np.nan
    assert scan_of_cloud(cloud, ROVER, pose) == pytest.approx(scan, abs=0.021)
    with pytest.raises(MoonyardError, match="no point near"):
        scan_of_cloud(cloud + 50, ROVER, pose)


@pytest.mark.parametrize(
    ("header", "arrays", "message"),
    [
        ({"version": 2}, {}, "Upgrade moonyard"),
        ({"encoder": "os:system"}, {}, "not a policy"),
        ({}, {"weights0": np.array([print], object)}, "not a policy"),
        ({}, {"weights1": np.ones((3, 3))}, "not a policy"),
        ({}, {"biases2": np.array([np.nan])}, "not finite"),
    ],
)
def test_a_bad_policy_is_refused(tmp_path, header, arrays, message):
    stored = dict(np.load(PRETRAINED))
    stored["header"] = json.dumps(json.loads(str(stored["header"])) | header)
    np.savez(tmp_path / "policy.npz", **stored | arrays)
    with pytest.raises(MoonyardError, match=message):
        moonyard.load_policy(tmp_path)


@pytest.mark.parametrize("length", [0, 100, -30])
def test_a_truncated_policy_is_refused(tmp_path, length):
    (tmp_path / "cut.npz").write_bytes(PRETRAINED.read_bytes()[:length])
    with pytest.raises(MoonyardError, match="not a policy"):
        moonyard.load_policy(tmp_path / "cut.npz")
