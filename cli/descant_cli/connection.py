"""Reaches the bridge on this computer."""

from websockets.sync.client import ClientConnection, connect

from descant import values
from descant.errors import blaming
from descant_bridge.server import DEFAULT_HOST, DEFAULT_PORT


def read_port(typed: str | None) -> int:
    with blaming("port"):
        return values.whole(1, 65535)(typed or DEFAULT_PORT)


def connect_to_bridge(port: int, seconds: float = 10) -> ClientConnection:
    address = f"ws://{DEFAULT_HOST}:{port}/"
    return connect(address, proxy=None, max_size=None, compression=None, open_timeout=seconds, close_timeout=1)
