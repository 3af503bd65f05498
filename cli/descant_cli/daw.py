"""`--daw`: a writing command takes its clip from a connected DAW, and sends the result there."""

import json
import subprocess
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from websockets import WebSocketException
from websockets.sync.client import ClientConnection

from descant import DescantError
from descant.options import parse_options
from descant.protocol.clips import read_clip
from descant.protocol.handler import Event
from descant_cli.connection import connect_to_bridge, read_port
from descant_cli.engines import engine_named
from descant_cli.install import own_command
from descant_cli.progress import ProgressBar
from descant_cli.request import compose_for_daw
from descant_cli.text import counted, plain, remark

_ARRIVAL_SECONDS = 5  # scripts look for a bridge several times a second


def write(arguments: Namespace, given: dict[str, Any]) -> None:
    task, name = arguments.command, arguments.daw or None
    if arguments.play:
        raise DescantError("--daw sends the result to the DAW, which plays it; leave out --play")
    if arguments.clip or arguments.output or arguments.split:
        raise DescantError("--daw reads from the DAW and writes to it, so it takes no clip, -o or --split")
    options, port = parse_options(task, given), read_port(arguments.port)
    try:
        with _bridge(port, name) as bridge:
            got = _ask(bridge, {"type": "daw.get", "daw": name, "ahead": options.bars * (task == "continue")})
            with ProgressBar() as bar:
                put = compose_for_daw(task, read_clip(got), given, bar.show, engine_named(arguments.engine))
            done = _ask(bridge, {"type": "daw.put", "daw": got["daw"], "selection": got.get("selection"), **put})
    except (OSError, WebSocketException) as error:
        raise DescantError(f"cannot talk to the bridge on port {port}: {error}") from None

    for line in put["remarks"]:
        remark(line)
    if not arguments.quiet:
        for place, track in zip(done.get("tracks", ()), put["clip"]["tracks"], strict=False):
            about = counted(len(track["notes"]), "note") + ", muted" * track["muted"]
            print(plain(f'Wrote "{put["name"]}" on {place} in {got["daw"]}: {about}'))


@contextmanager
def _bridge(port: int, name: str | None) -> Iterator[ClientConnection]:
    """The running bridge, or else one that lasts as long as this command."""
    with ExitStack() as stack:
        try:
            bridge = stack.enter_context(connect_to_bridge(port))
        except ConnectionRefusedError:
            command = [*own_command(), "serve", "--port", str(port), "--idle-exit", "60"]
            server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
            stack.callback(server.terminate)
            assert server.stdout
            server.stdout.readline()  # its address, once it listens
            bridge = stack.enter_context(connect_to_bridge(port))
            _await_daw(bridge, name)
        yield bridge


def _await_daw(bridge: ClientConnection, name: str | None) -> None:
    """If none comes, the bridge's answer to the next request says so."""
    bridge.send(json.dumps({"type": "daw.watch", "id": "watch"}))
    deadline, names = time.monotonic() + _ARRIVAL_SECONDS, list[str]()
    with suppress(TimeoutError):
        while not any(not name or known.lower() == name.lower() for known in names):
            names = json.loads(bridge.recv(deadline - time.monotonic())).get("daws", names)


def _ask(bridge: ClientConnection, request: dict[str, Any]) -> Event:
    bridge.send(json.dumps({"id": request["type"]} | {name: v for name, v in request.items() if v is not None}))
    event: Event = {}
    while event.get("id") != request["type"]:
        event = json.loads(bridge.recv())
    if event["event"] == "error":
        raise DescantError(event["message"])
    return event
