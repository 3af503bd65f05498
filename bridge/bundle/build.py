"""Builds the double-click bundle of the bridge for this system, tries it, and packs it into the folder given.

uv run --no-project --with . --with "pyinstaller>=6,<7" python bridge/bundle/build.py dist
"""

import json
import os
import platform
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from websockets.sync.client import connect

_SYSTEM, _FOLDER, _PROGRAM, _ARCHIVE = {
    "linux": ("linux", "Descant", "descant", "gztar"),
    "win32": ("windows", "Descant", "descant.exe", "zip"),
    "darwin": ("macos", "Descant.app", "Contents/MacOS/descant", "gztar"),
}[sys.platform]
_PATIENCE_SECONDS = 120


def build(destination: Path) -> str:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        places = ["--distpath", str(scratch / "dist"), "--workpath", str(scratch / "work")]
        spec = str(Path(__file__).with_name("descant.spec"))
        subprocess.run([sys.executable, "-m", "PyInstaller", "--log-level", "WARN", *places, spec], check=True)
        double_click(scratch / "dist" / _FOLDER / _PROGRAM, scratch / "home")
        archive = destination.resolve() / f"descant-bridge-{_SYSTEM}-{platform.machine().lower()}"
        return shutil.make_archive(str(archive), _ARCHIVE, scratch / "dist", _FOLDER)


def double_click(program: Path, home: Path) -> None:
    """Fails unless it opens its page, writes music and can be found by the plugin."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    page = f"http://127.0.0.1:{port}/"
    browser = f'"{Path(sys.executable).as_posix()}" -c "print(\'Opened %s\')"'
    variables = {"HOME": str(home), "USERPROFILE": str(home), "DESCANT_PORT": str(port), "BROWSER": browser}
    with subprocess.Popen([program], env=os.environ | variables, stdout=subprocess.PIPE, text=True) as bridge:
        try:
            assert f"Opened {page}\n" in (bridge.stdout or ()), "it did not open its page"
            with build_opener(ProxyHandler({})).open(page, timeout=_PATIENCE_SECONDS) as response:
                assert b"Descant" in response.read()
            with connect(f"ws://127.0.0.1:{port}/", proxy=None) as client:
                client.send(json.dumps({"type": "generate", "options": {"bars": 2, "seed": 1}}))
                while (event := json.loads(client.recv(_PATIENCE_SECONDS)))["event"] != "take":
                    assert event["event"] != "error", event
            assert any(track["notes"] for track in event["tracks"])
        finally:
            bridge.terminate()
    assert program.samefile((home / ".config/descant/command").read_text(encoding="utf-8").strip())


if __name__ == "__main__":
    print(build(Path(sys.argv[1])))
