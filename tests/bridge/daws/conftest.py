import os
from contextlib import ExitStack
from importlib import import_module
from types import SimpleNamespace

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
            installed = install(daw, "--folder", home, "--port", port or 1)
            assert installed.returncode == 0, installed.stderr
            return stack.enter_context(import_module(f"studios.{daw}").opened(tmp_path, home, project, bool(port)))

        yield open_daw


@pytest.fixture
def link_daw(open_daw):
    """Opens a project in a DAW that is connected to a bridge of its own."""
    with serving() as served, connect(served.url, proxy=None, max_size=None) as socket:
        port = served.url.rstrip("/").rpartition(":")[2]

        def link_daw(daw, project):
            studio = open_daw(daw, project, port)
            send(socket, type="daw.watch", id="watch")
            until(socket, lambda event: event.get("daws"))
            return studio, SimpleNamespace(
                ask=lambda kind, **fields: ask(socket, type=kind, id=kind, **fields)[-1],
                run=lambda *arguments: run_descant(*arguments, "--daw", "--port", port),
            )

        yield link_daw
