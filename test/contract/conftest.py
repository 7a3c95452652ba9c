import pytest

from moonyard.engines import make_engine
from support.scenes import GAZEBO_CAMERAS


@pytest.fixture(scope="session", params=["gazebo", "mujoco"])
def engine_name(request):
    return request.param


@pytest.fixture(scope="session")
def engine(engine_name):
    with make_engine(engine_name) as engine:
        yield engine


@pytest.fixture(autouse=True, scope="module")
def _close_gazebos_cameras():
    yield
    GAZEBO_CAMERAS.close()
