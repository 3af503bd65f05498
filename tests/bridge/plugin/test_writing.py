"""The plugin with a real bridge."""

import os
import signal
import socket
import time
from contextlib import contextmanager, suppress

import pytest

from ardour import wait_until
from bridge.plugin.library import MELODY, assert_same, written
from bridge.plugin.plugin_host import OFFLINE, PARTS, READY, TASKS, WRITING, Host, project_of, take_of
from served import serving
from support import DESCANT

GENERATE = TASKS.index("generate")


@pytest.mark.parametrize(
    ("task", "parameters", "options", "span"),
    [
        ("continue", {"bars": 4, "creativity": 0.7}, {"bars": 4, "creativity": 0.7}, (24, 40)),
        ("accompany", {"part": PARTS.index("bass"), "key": 22}, {"add": "bass", "key": "A minor"}, (8, 24)),
        ("fill", {"from": 4, "bars": 2}, {"range": "2-3"}, (12, 20)),
        ("vary", {"amount": 0.4}, {"amount": 0.4}, (8, 24)),
        ("humanize", {}, {}, (8, 24)),
    ],
)
def test_each_task_gives_the_librarys_notes_for_a_clip_heard_at_bar_3(online, task, parameters, options, span):
    online.set(task=TASKS.index(task), **parameters)
    online.play(0, 28, [[onset + 8, *rest] for onset, *rest in MELODY], bpm=97)
    take = online.write(bpm=97)
    assert (take["task"], take["bpm"], take["start"], take["end"]) == (task, 97, *span)
    assert_same(take["notes"], written(take, MELODY, 8, **options))


def test_a_generated_phrase_begins_at_the_playheads_bar_and_is_played(online):
    online.load_project(project_of() | {"chords": "Am F"})
    online.set(task=GENERATE, part=PARTS.index("chords"), bars=2)
    take = online.write(beat=7, meter=(6, 8))
    assert (take["start"], take["end"]) == (6, 12)
    assert_same(take["notes"], written(take, origin=6, parts="chords", bars=2, chords="Am F", bpm=120, meter="6/8"))

    began = online.frame
    online.play(5, 13)
    assert online.onsets() == [(began + round((onset - 5) * 24000), pitch) for onset, _, pitch, *_ in take["notes"]]


def test_next_take_writes_another_and_keeps_the_first(online):
    online.set(task=GENERATE, bars=2)
    takes = [online.write(), online.write("next")]
    assert takes[0]["seed"] == 5 != takes[1]["seed"]
    assert (online.project()["takes"], online.project()["current"]) == (takes, 1)


def test_a_project_saved_with_go_switched_on_opens_as_it_was(build, online, bridge_port):
    online.set(task=GENERATE, bars=2)
    online.write()
    state = online.save()
    with Host(build, online.home, bridge_port) as reopened:
        reopened.wait_for(READY)
        reopened.stop()
        reopened.load(state)
        for _ in range(3):
            reopened.stop()
        assert (reopened.save(), reopened.get("status")) == (state, READY)


def test_a_killed_bridge_leaves_no_note_stuck_and_the_next_one_is_found(build, tmp_path, dead_port):
    with Host(build, tmp_path, dead_port) as host:
        host.load_project(project_of(take_of([[0, 2, 60, 90]])))
        host.set(task=GENERATE, bars=2)
        with serving("--port", dead_port) as served:
            host.wait_for(READY)
            served.process.send_signal(signal.SIGSTOP)
            host.press("go")
            host.wait_for(WRITING)
            host.play(0, 1)
            served.process.kill()
        host.wait_for(OFFLINE)
        assert host.sounding() == {60}
        host.play(1, 3)
        assert host.sounding() == set()

        host.press("go")  # it waits for a bridge
        with serving("--port", dead_port):
            wait_until(lambda: len(host.project()["takes"]) == 2, "the take")


def test_a_server_that_never_answers_does_not_hold_up_the_host(build, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server, Host(build, tmp_path, server.getsockname()[1]) as host:
        connection, _ = server.accept()
        host.load_project(project_of(take_of([[0, 2, 60, 90]])))
        host.play(0, 1)
        assert (host.sounding(), host.get("status")) == ({60}, OFFLINE)
    connection.close()


@contextmanager
def installed(home, place):
    """A `descant` command. Gives a function that lists the arguments of each bridge started with it."""
    (command := home / place).parent.mkdir(parents=True)
    command.write_text(f'#!/bin/sh\necho $$ "$@" >> ~/started\nexec "{DESCANT}" "$@"\n')
    command.chmod(0o755)
    (log := home / "started").touch()
    try:
        yield lambda: [line.split()[1:] for line in log.read_text().splitlines()]
    finally:
        for line in log.read_text().splitlines():
            with suppress(ProcessLookupError):
                os.kill(int(line.split()[0]), signal.SIGTERM)


@pytest.mark.parametrize("place", [".local/bin/descant", "a folder's $name/descant"])
def test_it_starts_a_bridge_that_is_not_on_the_hosts_path(build, tmp_path, dead_port, place):
    if not place.startswith(".local"):
        (tmp_path / ".config/descant").mkdir(parents=True)
        (tmp_path / ".config/descant/command").write_text(f"{tmp_path / place}\n")
    of_a_daw = {"DESCANT_COMMAND": "", "PATH": tmp_path / "empty", "PYTHONHOME": tmp_path / "its own Python"}
    with installed(tmp_path, place) as started, Host(build, tmp_path, dead_port, **of_a_daw) as host:
        host.wait_for(READY)
        assert started()[0] == ["serve", "--port", str(dead_port), "--idle-exit", "60"]


def test_a_bridge_that_was_ended_is_started_again_by_go(build, tmp_path, dead_port):
    with (
        installed(tmp_path, "bin/descant") as started,
        serving("--port", dead_port) as served,
        Host(build, tmp_path, dead_port, DESCANT_COMMAND=tmp_path / "bin/descant") as host,
    ):
        host.wait_for(READY)
        served.process.terminate()
        served.process.wait()
        host.wait_for(OFFLINE)
        time.sleep(0.6)  # three tries to connect
        assert started() == []
        host.set(task=GENERATE, bars=2)
        assert host.write()["task"] == "generate"
