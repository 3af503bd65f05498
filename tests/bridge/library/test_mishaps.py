"""Real processes that are killed, that race, and that run out of disk."""

import os
import random
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from descant_bridge.library.store import Library
from kept_takes import tune
from support import ROOT

# Keeps takes, each with a style of its own, and prints the number of each that it was told is kept.
WRITER = """
import os, resource, signal, sys
from descant import DescantError
from descant_bridge.library.recipe import KeptStyle
from descant_bridge.library.store import Library
from kept_takes import recipe, tune

count, room, when_full = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
signal.signal(signal.SIGXFSZ, getattr(signal, when_full))
print("ready", flush=True)
sys.stdin.read()
try:
    for _ in range(count):
        name = os.urandom(4).hex()
        print(Library().keep(tune(), recipe(KeptStyle("me", 1, name.encode() * 5000)), name)["number"], flush=True)
except DescantError as error:
    sys.exit(f"{error}; {Library().find()[1]} can be listed")
"""


@contextmanager
def writer(folder, count=10**6, room=10**9, when_full="SIG_IGN"):
    """It begins once its input is closed."""
    environment = os.environ | {"DESCANT_DATA": str(folder), "PYTHONPATH": str(ROOT / "tests")}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", WRITER, str(count), str(room), when_full]
    with subprocess.Popen(command, env=environment, text=True, **pipes) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def whole_takes(folder):
    """The numbers in the library, after checking each take and the file."""
    library = Library(folder)
    numbers = [entry["number"] for entry in reversed(library.find()[0])]
    for entry, midi, recipe in map(library.get, numbers):
        assert (midi, recipe.styles[0].data) == (tune().to_bytes(), entry["name"].encode() * 5000)
    with library.database.transaction() as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        assert connection.execute("SELECT count(*) FROM styles").fetchone()[0] == len(numbers)
    return numbers


def kill_in_a_write(process, journal):
    while process.poll() is None:
        if journal.exists():
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            if journal.exists():
                process.kill()
                return process.wait()
            process.send_signal(signal.SIGCONT)
    raise AssertionError(process.stderr.read())


def test_a_kill_during_a_write_loses_nothing_that_was_kept(tmp_path):
    promised = []
    for spared in (0, *random.Random(0).sample(range(1, 8), 3)):  # the first kill meets the making of the file
        with writer(tmp_path) as process:
            process.stdin.close()
            promised += [int(process.stdout.readline()) for _ in range(spared)]
            assert kill_in_a_write(process, tmp_path / "library.sqlite3-journal") == -signal.SIGKILL
            promised += map(int, process.stdout)
        assert whole_takes(tmp_path) == promised


def test_two_processes_write_at_once_from_the_very_first_take(tmp_path):
    with ExitStack() as stack:
        processes = [stack.enter_context(writer(tmp_path, count=20)) for _ in range(2)]
        for process in processes:
            process.stdin.close()
        promised = [int(line) for process in processes for line in process.stdout]
    assert whole_takes(tmp_path) == sorted(promised) == list(range(1, 41))


@pytest.mark.parametrize("when_full", ["SIG_IGN", "SIG_DFL"], ids=["it is refused", "it dies with half a take written"])
def test_a_full_disk_loses_nothing_that_was_kept(tmp_path, when_full):
    with writer(tmp_path, room=250_000, when_full=when_full) as process:
        out, err = process.communicate()
    promised = list(map(int, out.split()))
    if when_full == "SIG_IGN":
        assert "library.sqlite3: cannot write: " in err
        assert err.endswith(f"; {len(promised)} can be listed\n")
    else:
        assert process.returncode == -signal.SIGXFSZ
    assert whole_takes(tmp_path) == promised == [1, 2, 3, 4, 5]
    assert Library(tmp_path).keep(tune())["number"] == 6
