"""Real servers and commands, killed in mid-phrase and mid-write. tests/bridge/ports does that with MIDI ports open."""

import base64
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from websockets import ConnectionClosedError
from websockets.sync.client import connect

from arena_rig import arena
from descant_bridge.arena.votes import Votes
from served import ask, receive, send, serving, until
from support import EXAMPLES

MELODY = (EXAMPLES / "melody.mid").read_bytes()


def kill_in_a_write(process, path, begin):
    """A reader keeps the write from ending, so the kill is sure to meet it half done."""
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM sqlite_master").fetchall()
        begin()
        while not path.with_name(f"{path.name}-journal").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
        process.wait()


def test_a_bridge_that_is_killed_while_it_writes_starts_again_on_its_port_with_every_kept_take(tmp_path, tiny):
    environment = os.environ | {"DESCANT_DATA": str(tmp_path)}
    keep = {"type": "library.keep", "midi": base64.b64encode(MELODY).decode()}
    phrase = {"type": "generate", "options": {"bars": 2000, "parts": "bass", "takes": 32}}
    with (
        serving("--model", tiny, env=environment) as served,
        connect(served.url) as keeper,
        connect(served.url, max_queue=None) as listener,
    ):
        number = ask(keeper, **keep, name="kept")[-1]["take"]["number"]
        send(listener, **phrase)
        until(listener, lambda event: event["event"] == "bar")
        kill_in_a_write(served.process, tmp_path / "library.sqlite3", lambda: send(keeper, **keep, name="cut off"))
        with pytest.raises(ConnectionClosedError):  # neither client is left waiting, or told that it is done
            until(listener, lambda event: event["event"] == "done")
        with pytest.raises(ConnectionClosedError):
            receive(keeper)

    port = served.url.rstrip("/").rpartition(":")[2]
    with serving("--model", tiny, "--port", port, env=environment) as again, connect(again.url) as socket:
        assert again.url == served.url
        assert [take["name"] for take in ask(socket, type="library.list")[-1]["takes"]] == ["kept"]
        assert ask(socket, type="library.get", number=number)[-1]["midi"] == keep["midi"]
        assert ask(socket, **keep)[-1]["event"] == "done"


def test_an_arena_that_is_killed_in_a_vote_keeps_the_votes_before_it(tmp_path, tiny):
    with arena(tmp_path, tiny, f"{tiny} --mood calm", "--bars", 4) as served, connect(served.url) as socket:
        first, second = ({"type": "arena.vote", "match": ask(socket, type="arena.match")[0]["match"]} for _ in "ab")
        (verdict,) = ask(socket, **first, choice="a")
        kill_in_a_write(served.process, tmp_path / "arena.sqlite3", lambda: send(socket, **second, choice="b"))
    assert Votes(tmp_path).standings()["ratings"] == verdict["ratings"]


def test_a_command_that_dies_with_half_its_file_written_leaves_the_old_file_whole(tmp_path, tiny):
    (out := tmp_path / "out.mid").write_bytes(MELODY)
    program = """if True:
        import resource, signal
        from descant_cli.main import main
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        main()
    """
    command = [sys.executable, "-B", "-c", program, "generate", "--bars", "1", "--model", tiny, "-o", out]
    assert subprocess.run(command, capture_output=True).returncode == -signal.SIGXFSZ
    assert out.read_bytes() == MELODY
    assert [path.stat().st_size for path in tmp_path.iterdir() if path != out] == [40]
    assert list(tmp_path.glob("*.mid")) == [out]
