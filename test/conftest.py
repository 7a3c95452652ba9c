import os
from functools import partial

import pytest
from hypothesis import settings

from support.robot_fixtures import write_cart

settings.register_profile(
    "moonyard", derandomize=True, deadline=None, max_examples=40, database=None
)
settings.load_profile("moonyard")

# A domain of its own keeps the tests away from the user's instances, and from another test run.
os.environ["ROS_DOMAIN_ID"] = str(30 + os.getpid() % 70)
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
# Hundreds of processes are started, and each would compile the whole package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection_modifyitems(items):
    """Mark each test with the name of its folder, so that `-m system` selects it."""
    for item in items:
        item.add_marker(item.path.parent.name)


@pytest.fixture(scope="session", autouse=True)
def _cache_of_its_own(tmp_path_factory):
    os.environ["MOONYARD_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def cart(tmp_path):
    return partial(write_cart, tmp_path)
