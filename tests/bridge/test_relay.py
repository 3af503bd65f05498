import asyncio
import json
from contextlib import contextmanager

import pytest
from websockets.asyncio import client as later
from websockets.sync.client import connect

from descant.protocol.handler import Handler
from descant_bridge import limits
from descant_bridge.access import Access
from descant_bridge.ports.service import Ports
from descant_bridge.server import Bridge
from served import ask, receive, send, serving

CLIP = {"tracks": [{"notes": [[0, 1, 60, 90]], "added": True}], "beats": 4}


@pytest.fixture(scope="module")
def shared_bridge():
    """Not the session's, where other tests expect no DAW."""
    with serving() as served:
        yield served


@pytest.fixture
def daw(shared_bridge, socket):
    @contextmanager
    def connected(name):
        with connect(shared_bridge.url) as script:
            ask(script, type="daw.register", name=name)
            yield script
        while name in ask(socket, type="describe")[-1]["daws"]:
            pass

    return connected


def test_a_clip_goes_each_way(socket, daw):
    with daw("Live") as live:
        send(socket, type="daw.get", id=1)
        call = receive(live)
        send(live, type="daw.reply", call=call["call"], clip=CLIP)
        assert call["event"] == "daw.get"
        assert receive(socket) == {"event": "done", "id": 1, "daw": "Live", "clip": CLIP}

        send(socket, type="daw.put", id=2, clip=CLIP, at=4, name="Bass")
        call = receive(live)
        assert call.items() >= {"event": "daw.put", "clip": CLIP, "at": 4, "name": "Bass"}.items()
        send(live, type="daw.reply", call=call["call"], error="the track is frozen")
        assert receive(socket)["message"] == "Live: the track is frozen"


def test_the_daw_is_the_one_named_or_the_latest_and_only_it_may_reply(socket, daw):
    with daw("Live") as live, daw("REAPER") as reaper:
        for name, script, other in [(None, reaper, live), ("live", live, reaper)]:
            send(socket, type="daw.get", daw=name)
            number = receive(script)["call"]
            send(other, type="daw.reply", call=number, error="not mine")
            ask(other, type="cancel")
            send(script, type="daw.reply", call=number, clip=CLIP)
            assert receive(socket)["clip"] == CLIP
        [error] = ask(socket, type="daw.get", daw="Logic")
        assert error["field"] == "daw" and "Live, REAPER" in error["message"]


def test_without_a_daw_or_with_a_lost_one_the_error_says_what_to_do(socket, daw):
    assert "descant install" in ask(socket, type="daw.get")[-1]["message"]
    with daw("Live") as live:
        send(socket, type="daw.get")
        receive(live)
        live.close()
        assert "lost" in receive(socket)["message"]


def test_a_watcher_hears_daws_come_and_go(shared_bridge, daw):
    with connect(shared_bridge.url) as watcher:
        assert ask(watcher, type="daw.watch")[0] == {"event": "daws", "daws": []}
        with daw("Live"):
            assert receive(watcher)["daws"] == ["Live"]
        assert receive(watcher)["daws"] == []


def test_a_silent_daw_gives_an_error(monkeypatch):
    async def ask_oneself():
        bridge = Bridge(Handler(), {}, Access(), Ports())
        async with bridge.listening(port=0) as port, later.connect(f"ws://127.0.0.1:{port}") as script:
            await script.send('{"type": "daw.register", "name": "Live"}')
            await script.send('{"type": "daw.get"}')
            return [json.loads(await script.recv()) for _ in range(3)][-1]

    monkeypatch.setattr(limits, "DAW_SECONDS", 0.01)
    assert "Live did not answer" in asyncio.run(ask_oneself())["message"]
