"""The bundle's program. With arguments it is the `descant` command; double-clicked, it serves and opens the page."""

import multiprocessing
import os
import socket
import sys
import threading
import time
import webbrowser
from pathlib import Path

from descant_cli.main import main

_IDLE_SECONDS = 600  # there may be no window to close
_PATIENCE_SECONDS = 30


def double_clicked() -> int:
    from descant_bridge.server import DEFAULT_PORT

    port = os.environ.get("DESCANT_PORT", str(DEFAULT_PORT))
    _tell_the_plugin_where_we_are()
    # If a bridge is running already, `serve` ends at once, and this opens that one's page.
    threading.Thread(target=_open_page, args=[int(port)]).start()
    return main(["serve", "--port", port, "--idle-exit", str(_IDLE_SECONDS)])


def _tell_the_plugin_where_we_are() -> None:
    note = Path.home() / ".config" / "descant" / "command"
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text(f"{sys.executable}\n", encoding="utf-8")


def _open_page(port: int) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with socket.socket() as probe:
            listening = probe.connect_ex(("127.0.0.1", port)) == 0
        if listening:
            # PyInstaller points this at the bundle's libraries, which would break the browser.
            os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
            webbrowser.open(f"http://127.0.0.1:{port}/")
            return
        time.sleep(0.05)


if __name__ == "__main__":
    multiprocessing.freeze_support()
    sys.exit(main() if sys.argv[1:] else double_clicked())
