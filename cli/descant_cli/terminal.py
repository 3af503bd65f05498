"""What `serve` and `jam` share: their MIDI port options, and a terminal that takes lines while they run."""

import asyncio
import shlex
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import FileIO
from threading import Thread
from typing import NoReturn

from descant import DescantError
from descant.protocol.handler import Event
from descant_cli.text import plain


class LineParser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise DescantError(message)


def add_port_arguments(add: Callable[..., object]) -> None:
    add("--in", metavar="NAME", help="listen on this port in place of a virtual one; part of its name is enough")
    add("--out", metavar="NAME", help="play on this port in place of a virtual one")
    add("--jack", action="store_true", help="use JACK's MIDI ports")
    add("--list-ports", action="store_true", help="show the MIDI ports and exit")


def show_ports(names: Event) -> None:
    for side in ("inputs", "outputs"):
        say(f"{side.capitalize()}:", *(f"  {name}" for name in names[side] or ["none"]))


def parts_by_channel(tracks: Iterable[Event]) -> str:
    return ", ".join(f"{track['name'] or track['role']} on channel {track['channel']}" for track in tracks)


def words_of(line: str) -> list[str]:
    """A backslash escapes, as in a shell, except on Windows, whose paths are full of them."""
    try:
        return shlex.split(line.replace("\\", "\\\\") if sys.platform == "win32" else line)
    except ValueError:
        raise DescantError("a quotation mark is not closed") from None


def read_lines(obey: Callable[[str], object]) -> None:
    """Hands each line that is typed to the running loop."""

    def read(loop: asyncio.AbstractEventLoop) -> None:
        # Unbuffered, because Python cannot exit while a thread holds the lock of sys.stdin.
        with suppress(OSError, RuntimeError), FileIO(0, closefd=False) as keyboard:
            for line in keyboard:
                loop.call_soon_threadsafe(obey, line.decode(errors="replace").strip())

    Thread(target=read, args=[asyncio.get_running_loop()], daemon=True).start()


def on_signal(number: int, act: Callable[[], object]) -> None:
    """As the loop's own `add_signal_handler`, which Windows lacks."""
    loop = asyncio.get_running_loop()
    signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(act))


def say(*lines: str) -> None:
    print(*map(plain, lines), sep="\n", flush=True)
