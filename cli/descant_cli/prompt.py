"""The terminal of `descant serve --ports`: a typed line or a pedal launches a phrase."""

import asyncio
import re
import sys

from descant import DescantError, values
from descant.errors import blaming
from descant.music.events import CONTROL, NOTE_ON
from descant.music.keys import parse_pitch
from descant.options import WRITING, parse_options
from descant.protocol.handler import Event
from descant.protocol.styles import styles_json
from descant_bridge.ports.performer import Order, Performer
from descant_bridge.ports.service import USUAL_BARS, Ports, read_bars
from descant_cli import terminal
from descant_cli.flags import add_options, given_options
from descant_cli.terminal import say
from descant_cli.text import remark

HELP = """\
Play something, then type a task with its usual options. Its notes begin on the next bar line.
  continue --bars 4            accompany --add bass,drums --loop            generate --parts drums --loop
Enter gives another take, `stop` stops the phrase, and `continue --help` lists the options."""
_FIRST_LINE = "continue --bars 4"


def read_trigger(text: object) -> tuple[int, int]:
    """ "cc64" or a pitch, as a kind of message and its number."""
    if controller := re.fullmatch(r"cc\s*(\d+)", values.text(text).lower()):
        return CONTROL, values.whole(0, 127)(controller[1])
    return NOTE_ON, parse_pitch(values.text(text))


def read_order(line: str) -> Order:
    words = terminal.words_of(line)
    task, *flags = words[1:] if words[0] == "descant" and words[1:] else words
    if (task := task.lower()) not in WRITING:
        raise DescantError(f"{task!r} is not a task; type {', '.join(WRITING)}, stop or help")
    parser = terminal.LineParser(prog=task, conflict_handler="resolve")
    add_options(parser, task)
    parser.add_argument("--loop", action="store_true", help="play it until it is stopped or replaced")
    parser.add_argument("--listen", metavar="BARS", help=f"how much of your playing to use (default: {USUAL_BARS})")
    typed = parser.parse_args(flags)
    options = {name: value for name, value in given_options(typed, task).items() if name != "loop"}
    styles = parse_options(task, options).style
    options["style"] = options["style"] and styles_json(styles)  # the bridge takes no paths
    with blaming("listen"):
        return Order(task, options, typed.loop, read_bars(typed.listen or USUAL_BARS))


class Prompt:
    def __init__(self, performer: Performer, ports: Ports) -> None:
        self._performer, self._ports = performer, ports
        self._order = read_order(_FIRST_LINE)
        self._writing: asyncio.Task[object] | None = None  # until its phrase is cued
        self._tasks: set[asyncio.Task[object]] = set()

    def start(self) -> None:
        self._ports.listeners.append(self._show)
        terminal.read_lines(self._obey)

    def _obey(self, line: str) -> None:
        if line.lower() in ("help", "?"):
            print(HELP, flush=True)
            return
        stopping = line.lower() == "stop"
        try:
            self._order = self._order if stopping or not line else read_order(line)
        except DescantError as error:
            remark(error)
        except SystemExit:  # --help
            sys.stdout.flush()
        else:
            if self._writing:
                self._writing.cancel()
            work = self._ports.stop() if stopping else self._performer.perform(self._order, self._show)
            self._writing = task = asyncio.create_task(work)
            self._tasks.add(task)
            task.add_done_callback(self._finish)

    def _finish(self, task: asyncio.Task[object]) -> None:
        self._tasks.remove(task)
        try:
            if not task.cancelled():
                task.result()
        except DescantError as error:
            remark(error)

    def _show(self, event: Event) -> None:
        match event:
            case {"event": "trigger"}:
                self._obey("")
            case {"event": "transport", "rolling": rolling}:
                say("The clock is running." if rolling else "The clock has stopped.")
            case {"event": "start", "tracks": tracks, "seed": seed}:
                say(f"Wrote {terminal.parts_by_channel(tracks)} (--seed {seed}).")
            case {"event": "cued", "rolling": rolling}:
                self._writing = None  # from here on it is the next launch that ends it, on a bar line
                if not rolling:
                    say("It waits for the DAW to play and send MIDI clock.")
            case {"event": "launched"}:
                say("Playing.")
            case {"event": "unplugged", "port": name}:
                say(f"Lost {name}; was it unplugged?")
            case {"event": "closed"}:
                say("The MIDI ports are closed.")
