import pytest
from websockets.sync.client import connect

from served import serving


@pytest.fixture(scope="session")
def shared_bridge():
    with serving() as served:
        yield served


@pytest.fixture
def socket(shared_bridge):
    with connect(shared_bridge.url, max_size=None, max_queue=None) as connection:
        yield connection
