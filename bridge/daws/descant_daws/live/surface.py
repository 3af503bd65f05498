"""Keeps Live connected to the bridge, and answers its calls. Threads would hang Live, so all happens on its tick."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from _Framework.ControlSurface import ControlSurface  # type: ignore[import-not-found]

from . import clips
from .websocket import WebSocket


class Descant(ControlSurface):  # type: ignore[misc]
    def __init__(self, c_instance: object) -> None:
        super().__init__(c_instance)
        self._port: int = json.loads(Path(__file__).with_name("settings.json").read_text(encoding="utf-8"))["port"]
        self._bridge: WebSocket | None = None

    def update_display(self) -> None:
        """Live calls this ten times a second."""
        super().update_display()
        try:
            if self._bridge is None:
                self._bridge = WebSocket(self._port)
                self._bridge.send(json.dumps({"type": "daw.register", "id": "register", "name": "Live"}))
                return  # the connection has until the next tick to open
            for message in map(json.loads, self._bridge.receive()):
                if "call" in message:
                    self._bridge.send(
                        json.dumps({"type": "daw.reply", "call": message["call"], **self._answer(message)})
                    )
            self._bridge.flush()
        except OSError:
            self._hang_up()

    def disconnect(self) -> None:
        self._hang_up()
        super().disconnect()

    def _answer(self, call: dict[str, Any]) -> dict[str, Any]:
        try:
            if call["event"] == "daw.get":
                return clips.get(self.song(), call)
            reply = clips.put(self.song(), call)
        except Exception as error:  # Live refuses much, such as a frozen track, and the asker should hear why
            return {"error": str(error) or repr(error)}
        self.show_message(f"Descant wrote on {', '.join(reply['tracks'])}")
        return reply

    def _hang_up(self) -> None:
        if self._bridge is not None:
            self._bridge.close()
        self._bridge = None
