"""`descant link`: connects a clip script that has no sockets to the bridge.

The script touches PATH.alive every few seconds, takes each call from PATH.call and leaves its reply in PATH.reply.
"""

import json
import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from websockets import WebSocketException
from websockets.sync.client import ClientConnection

from descant_cli.connection import connect_to_bridge, read_port
from descant_cli.request import read_message, write_message

_SILENT_SECONDS = 12  # longer than the pause after which the script starts a new link
_IDLE_SECONDS, _BUSY_SECONDS = 0.25, 0.01


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="DAW")
    parser.add_argument("path", metavar="PATH", help="how the names of the files to exchange begin")
    parser.add_argument("--port", metavar="N", help="the bridge's port")


def run(arguments: Namespace) -> None:
    port = read_port(arguments.port)
    alive, call, reply = files = [Path(f"{arguments.path}.{ending}") for ending in ("alive", "call", "reply")]
    while _is_recent(alive):
        with suppress(OSError, WebSocketException), connect_to_bridge(port) as bridge:
            bridge.send(json.dumps({"type": "daw.register", "id": "register", "name": arguments.name}))
            _relay(bridge, alive, call, reply)
        time.sleep(_IDLE_SECONDS)
    for path in files:
        path.unlink(missing_ok=True)


def _relay(bridge: ClientConnection, alive: Path, call: Path, reply: Path) -> None:
    while _is_recent(alive):
        try:
            message = json.loads(bridge.recv(_IDLE_SECONDS))
        except TimeoutError:
            continue
        if "call" not in message:
            continue
        write_message(call, message)
        while not reply.exists():
            if not _is_recent(alive):
                return
            time.sleep(_BUSY_SECONDS)
        answer = read_message(reply)
        reply.unlink()
        bridge.send(json.dumps(answer | {"type": "daw.reply", "call": message["call"]}))


def _is_recent(path: Path) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - path.stat().st_mtime < _SILENT_SECONDS
    return False
