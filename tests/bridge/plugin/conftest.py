import fcntl
import os
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from bridge.plugin.plugin_host import Host
from bridge.plugin.tap import Tap
from served import serving
from support import ROOT, missing, need

SOURCE = ROOT / "bridge/plugin"


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.timeout(900))  # any of them may be the one that builds


@pytest.fixture(scope="session")
def build():
    """Unoptimised, which builds faster, and kept between runs. Parallel workers take turns."""
    if not Path("/usr/share/dpf").is_dir():
        missing("the packages in bridge/plugin/debian-packages.txt")
    folder = SOURCE / "build/test"
    folder.mkdir(parents=True, exist_ok=True)
    configure = ["-S", SOURCE, "-B", folder, "-G", "Ninja", "-DDESCANT_TESTS=ON"]
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for arguments in (configure, ["--build", folder, "--parallel", str(os.cpu_count())]):
            result = subprocess.run([need("cmake"), *arguments], capture_output=True, text=True)
            assert result.returncode == 0, result.stdout + result.stderr
    return folder


@pytest.fixture(scope="session")
def bridge_port():
    with serving() as served:
        yield urlsplit(served.url).port


@pytest.fixture
def tap(bridge_port):
    with Tap(bridge_port) as tap:
        yield tap


@pytest.fixture
def dead_port():
    """Refuses connections, and no other test can take it."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # so that a bridge told to use it can
        yield holder.getsockname()[1]


@pytest.fixture
def offline(build, tmp_path, dead_port):
    with Host(build, tmp_path, dead_port) as host:
        yield host


@pytest.fixture
def online(build, tmp_path, bridge_port):
    with Host(build, tmp_path, bridge_port) as host:
        host.set(seed=5)
        yield host
