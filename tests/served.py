"""A real `descant serve` on a free port, and a client that waits for its answers."""

import json
import subprocess
from contextlib import contextmanager
from typing import NamedTuple

from support import DESCANT

LAST_EVENTS = ("done", "error", "cancelled")


class Served(NamedTuple):
    process: subprocess.Popen
    page: str
    url: str


@contextmanager
def serving(*arguments, **keywords):
    command = [DESCANT, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **keywords) as process:
        try:
            yield Served(process, *(process.stdout.readline().split()[-1] for _ in range(2)))
        finally:
            process.terminate()


def send(socket, **message):
    socket.send(json.dumps(message))


def receive(socket):
    return json.loads(socket.recv(timeout=120))


def until(socket, wanted):
    """The events up to the first that `wanted` accepts, and that one."""
    events = [receive(socket)]
    while not wanted(events[-1]):
        events.append(receive(socket))
    return events


def ask(socket, **request):
    """Every event up to the request's last."""
    send(socket, **request)
    return until(socket, lambda event: event["event"] in LAST_EVENTS and event["id"] == request.get("id"))
