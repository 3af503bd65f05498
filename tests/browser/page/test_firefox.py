"""Playwright cannot drive a stock Firefox, so this speaks WebDriver BiDi to it."""

import json
import os
import subprocess
import time
from itertools import count

import pytest
from websockets.sync.client import connect

import descant
from support import EXAMPLES, need

DUET = EXAMPLES / "duet.mid"
PATIENCE = 200  # seconds


class Firefox:
    def __init__(self, socket):
        self.socket, self.ids = socket, count()
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        answer = json.loads(self.socket.recv(timeout=PATIENCE))
        assert answer["type"] == "success", answer
        return answer["result"]

    def until(self, expression):
        """Waits for a JavaScript expression to be true, and returns it."""
        pause = "await new Promise((go) => setTimeout(go, 50))"
        polling = f"(async () => {{ while (!({expression})) {pause}; return {expression}; }})()"
        target = {"context": self.context}
        return self.call("script.evaluate", expression=polling, target=target, awaitPromise=True)["result"]

    def click(self, selector):
        origin = {"type": "element", "element": self.until(f"document.querySelector({selector!r})")}
        steps = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.call(
            "input.performActions", context=self.context, actions=[{"type": "pointer", "id": "mouse", "actions": steps}]
        )


@pytest.fixture
def firefox(tmp_path):
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')  # so that it cannot call home
    command = [need("firefox-esr"), "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"HOME": str(tmp_path)}
    ) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
            with connect(f"{address}/session", max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_firefox_continues_a_clip_in_the_tab(firefox, site_url, tmp_path):
    saving = {"type": "allowed", "destinationFolder": str(tmp_path)}
    firefox.call("browser.setDownloadBehavior", downloadBehavior=saving)
    firefox.call("browsingContext.navigate", context=firefox.context, url=site_url, wait="complete")
    picker = firefox.until("document.querySelector('[type=file]')")
    firefox.call("input.setFiles", context=firefox.context, element=picker, files=[str(DUET)])
    firefox.until("document.querySelector('.summary').textContent.includes('80 notes')")
    firefox.click(".go")
    firefox.until("document.querySelector('.go').textContent === 'More takes'")
    firefox.click("[aria-label=Download]")

    saved, deadline = tmp_path / "duet-descant.mid", time.monotonic() + PATIENCE
    while not (saved.exists() and saved.stat().st_size) and time.monotonic() < deadline:
        time.sleep(0.05)
    for own, track in zip(descant.load(DUET).tracks, descant.load(saved).tracks, strict=True):
        assert track.notes[: len(own.notes)] == own.notes
        assert len(track.notes) > len(own.notes)
