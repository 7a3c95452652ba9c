"""One case of each kind of fault that `./run soak` makes by the dozen."""

import os
import signal
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from moonyard import MoonyardError
from moonyard.envs.video import recording_video
from moonyard.runtime.workers import process
from moonyard.runtime.workers.worker import WorkerLost
from moonyard_ros.launch import shm_cleanup
from moonyard_ros.launch.namespace_lock import claim, is_running
from support.processes import descendants, python, survivors
from support.scenes import make

PARTICIPANT = """
import time, rclpy
from moonyard_ros.client.service_client import ServiceClient
rclpy.init()
caller = ServiceClient(rclpy.get_default_context(), "/nobody")
print(flush=True)
time.sleep(300)
"""


def test_a_hung_worker_takes_no_long_message_for_ever_and_leaves_nothing(monkeypatch):
    monkeypatch.setattr(process, "STALL", 1)
    with closing(process.ProcessWorker()) as worker:
        sleeper = "import os; os.setsid(); os.kill(os.getpid(), 19)"
        worker.submit("build", "subprocess:Popen", [sys.executable, "-S", "-c", sleeper])
        worker.result(120)
        (grandchild,) = descendants(pid := worker.process.pid)
        while grandchild.status() != psutil.STATUS_STOPPED:
            os.sched_yield()
        worker.process.send_signal(signal.SIGSTOP)
        worker.submit("communicate", bytes(10**7))
        with pytest.raises(WorkerLost):
            worker.result(120)
    assert not survivors([grandchild])
    assert not worker.folder.exists()
    assert not list(Path("/dev/shm").glob(f"__KMP_REGISTERED_LIB_{pid}_*"))


def test_two_gazebos_open_no_sockets_to_each_other():
    before, arguments = set(descendants()), {"engine": "gazebo", "scenario": "flat"}
    with make(**arguments) as one, make(**arguments) as other:
        for seed in range(3):
            one.reset(seed=seed)
            other.reset(seed=seed)
        ours, theirs = (gazebo.net_connections("tcp") for gazebo in set(descendants()) - before)
    assert not {end.raddr for end in ours} & {end.laddr for end in theirs}


@pytest.mark.parametrize("later_frames", [0, 50])
def test_a_video_whose_encoder_dies_is_an_error_and_no_file(tmp_path, later_frames):
    camera = SimpleNamespace(
        metadata={"render_fps": 10}, render=lambda: np.zeros((64, 64, 3), np.uint8)
    )
    before = set(descendants())
    with (
        pytest.raises(MoonyardError, match="ffmpeg stopped"),
        recording_video(camera, tmp_path / "film.mp4") as add_frame,
    ):
        add_frame()
        (ffmpeg,) = set(descendants()) - before
        ffmpeg.kill()
        for _ in range(later_frames):
            add_frame()
    assert not list(tmp_path.iterdir())


def test_only_a_killed_participants_shared_memory_is_swept():
    with python(PARTICIPANT) as program:
        try:
            assert program.stdout.readline()
            held = [Path(file.path) for file in psutil.Process(program.pid).open_files()]
            shm_cleanup.sweep_segments()
        finally:
            locks = [path for path in held if path.match(shm_cleanup.LOCKS) and path.exists()]
            program.kill()
    if not any(path.match(shm_cleanup.LOCKS) for path in held):
        pytest.skip("this middleware has no shared memory")
    shm_cleanup.sweep_segments()
    assert locks and not any(lock.exists() for lock in locks)
    assert not any(Path(str(lock).removesuffix("_el")).exists() for lock in locks)


def test_a_claim_needs_no_temporary_folder(monkeypatch):
    with claim("/claimed", "simulator"):
        monkeypatch.setenv("TMPDIR", "/nonexistent")
        assert is_running("/claimed")
        assert claim("/claimed", "simulator") is None
    assert not is_running("/claimed")
