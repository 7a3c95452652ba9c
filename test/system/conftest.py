import pytest

from support.client import Client


@pytest.fixture
def client():
    client = Client()
    yield client
    client.close()
