import os
from contextlib import ExitStack
from importlib import import_module

import pytest
from websockets.sync.client import connect

from served import ask, send, serving, until
from support import run_descant

# Every test installs here, so that a path which reached a shell or Lua as code would break it.
AWKWARD = 'it\'s "my" $(home) `é` \\ ]]'


@pytest.fixture
def home(tmp_path):
    (tmp_path / AWKWARD).mkdir()
    yield tmp_path / AWKWARD
    for alive in tmp_path.rglob("*.alive"):  # which ends the links
        alive.unlink()


@pytest.fixture
def install(home):
    def install(*arguments):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        return run_descant("install", *arguments, env=inherited | {"HOME": str(home)})

    return install


@pytest.fixture
def open_daw(tmp_path, home, install):
    """Installs the scripts and opens a project. With a `port` the DAW looks for a bridge there."""
    with ExitStack() as stack:

        def open_daw(daw, project, port=None):
            installed = install(daw, "--folder", home, *["--port", port] * bool(port))
            assert installed.returncode == 0, installed.stderr
            return stack.enter_context(import_module(f"studios.{daw}").opened(tmp_path, home, project, bool(port)))

        yield open_daw


class Bridge:
    def __init__(self, socket):
        self._socket, self.port = socket, socket.remote_address[1]

    def await_daw(self):
        send(self._socket, type="daw.watch", id="watch")
        until(self._socket, lambda event: event.get("daws"))

    def ask(self, kind, **fields):
        return ask(self._socket, type=kind, id=kind, **fields)[-1]

    def run(self, *arguments):
        return run_descant(*arguments, "--daw", "--port", self.port)


@pytest.fixture
def bridge():
    with serving() as served, connect(served.url, proxy=None, max_size=None) as socket:
        yield Bridge(socket)


@pytest.fixture
def link_daw(open_daw, bridge):
    """Opens a project in a DAW that is connected to the bridge."""

    def link_daw(daw, project):
        studio = open_daw(daw, project, bridge.port)
        bridge.await_daw()
        return studio

    return link_daw
