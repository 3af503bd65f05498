"""`descant jam`: play live, through MIDI ports."""

import asyncio
import base64
import os
import signal
from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path
from typing import Any

from descant import DescantError
from descant.files import check_writable, write_whole
from descant.options import parse_options
from descant.protocol.handler import Event
from descant_bridge.ports.link import Link
from descant_bridge.ports.service import Ports
from descant_cli import terminal
from descant_cli.flags import add_options, given_options
from descant_cli.terminal import say
from descant_cli.text import remark

_HELP = (
    "Steer with the same options:  --density dense   --key Am   --mode trade --turn 2   --add bass   --key default",
    "Enter is a panic, `save FILE` saves the jam so far, and `quit` or Ctrl-C ends it.",
)
_ENDINGS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def add_arguments(parser: ArgumentParser) -> None:
    terminal.add_port_arguments(parser.add_argument)
    parser.add_argument("--follow", action="store_true", help="follow the MIDI clock on the input, in place of our own")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.mid", help="save the jam here when it ends")
    add_options(parser, "jam")


def run(arguments: Namespace) -> None:
    options = given_options(arguments, "jam")
    if parse_options("jam", options).count_in and arguments.follow:
        raise DescantError("is for our own clock; with --follow, use the DAW's", "count_in")
    if not arguments.follow and options["mode"] not in ("solo", "harmonize"):
        options["count_in"] = options["count_in"] or 1
    if arguments.output:
        check_writable(arguments.output)
    asyncio.run(_jam(vars(arguments), options))


async def _jam(given: dict[str, Any], options: dict[str, Any]) -> None:
    ports, lines = Ports(given["jack"]), asyncio.Queue[str | None]()  # None ends the jam
    if given["list_ports"] or not (given["in"] and given["out"]):
        terminal.show_ports(names := await ports.names())
        if given["list_ports"]:
            return
        _advise(given, names)
    unplugged: list[str] = []

    def on_event(event: Event) -> None:
        if event["event"] in ("unplugged", "closed"):
            unplugged.append(event.get("port", "the MIDI system"))
            lines.put_nowait(None)

    try:
        status = await ports.open(given)
        ports.listeners.append(on_event)
        for ending in _ENDINGS:
            terminal.on_signal(ending, lambda: lines.put_nowait(None))
        lineup = await ports.link.ask("jam", options=options, follow=given["follow"])
        clock = "the MIDI clock on that input; start the DAW" if given["follow"] else f"{lineup['bpm']:g} BPM"
        say(f"MIDI in:   {status['in']}", f"MIDI out:  {status['out']}", f"Clock:     {clock}", _parts(lineup), *_HELP)
        terminal.read_lines(lines.put_nowait)
        while (line := await lines.get()) not in (None, "quit"):
            try:
                await _obey(ports.link, line or "panic")
            except DescantError as error:
                remark(error)
        if given["output"]:
            await _save(ports.link, given["output"])
        if unplugged:
            raise DescantError(f"lost {unplugged[0]}; was it unplugged?")
    finally:
        await ports.close()


def _advise(given: dict[str, Any], names: Event) -> None:
    if not given["in"]:
        choose = "choose an input with --in" if names["inputs"] else "plug in a keyboard and start again"
        say(f"To be heard, {choose}, or route your playing to the virtual port below.")
    if not given["out"]:
        choose = "choose an output with --out" if names["outputs"] else "start a synth or a DAW"
        say(f"Descant makes no sound itself: {choose}, or connect one to the virtual port below.")
    say("")


async def _obey(link: Link, line: str) -> None:
    word, _, rest = line.partition(" ")
    if word == "panic":
        await link.ask("panic")
        say("Silenced.")
    elif word == "save":
        await _save(link, Path(rest.strip().strip("\"'") or _fresh_name()).expanduser())
    elif word in ("help", "?", "--help", "-h"):
        say(*_HELP, "`descant jam --help` lists the options.")
    else:
        parser = terminal.LineParser(add_help=False)
        add_options(parser, "jam")
        typed = vars(parser.parse_args(terminal.words_of(line if line.startswith("-") else f"--{line}")))
        options = {name: None if value == "default" else value for name, value in typed.items() if value}
        say(_parts(await link.ask("steer", options=options)))


def _fresh_name() -> str:
    return next(name for number in count(1) if not os.path.lexists(name := f"jam-{number}.mid"))


async def _save(link: Link, path: Path) -> None:
    write_whole({path: base64.b64decode((await link.ask("save"))["midi"])})
    say(f"Wrote {path}")


def _parts(lineup: Event) -> str:
    return f"Playing:   {terminal.parts_by_channel(lineup['tracks'])}"
