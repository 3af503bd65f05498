"""`descant arena`: blind listening, and the ratings that come of it."""

import asyncio
import json
import signal
import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path
from threading import Thread

from descant import DescantError, values
from descant.midi.folders import midi_files
from descant.protocol.clips import read_field
from descant.protocol.handler import Event
from descant_bridge.arena.contestants import enter
from descant_bridge.arena.server import DEFAULT_PORT, Arena
from descant_bridge.arena.votes import Votes
from descant_bridge.page import page_files
from descant_bridge.server import DEFAULT_HOST
from descant_bridge.storage import data_folder
from descant_cli import terminal, text
from descant_site import PAGE

_EXAMPLES = """\
examples:
  descant arena                                the shipped models and styles
  descant arena me.npz                         your style or model, among those
  descant arena small "small --mood calm"      two settings; quote each contestant
  descant arena bach:0.7 real --midi chorales  a style against what really followed"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog, add = _EXAMPLES, parser.add_argument
    add(
        "contestants", nargs="*", metavar="CONTESTANT", help="a model or a style, with any options of continue; or real"
    )
    add("--midi", type=Path, metavar="DIR", help="take the briefs from these files, in place of Descant's own")
    add("--bars", default=8, metavar="N", help="the length of an answer, from 4 to 32 (default: 8)")
    add("--port", default=DEFAULT_PORT, metavar="N", help=f"0 picks a free one (default: {DEFAULT_PORT})")
    add("--no-browser", action="store_true", help="only print the page's address")
    add("--ratings", action="store_true", help="print the ratings and exit")
    add("--json", action="store_true", help="print the ratings as JSON and exit")


def run(arguments: Namespace) -> None:
    votes = Votes(data_folder())
    if arguments.json or arguments.ratings:
        print((json.dumps if arguments.json else _table)(votes.standings()))
        return
    port = read_field(vars(arguments), "port", values.whole(0, 65535)) or 0
    bars = read_field(vars(arguments), "bars", values.whole(4, 32, "bars")) or 0
    midi = arguments.midi and arguments.midi.expanduser()
    if midi and not midi.exists():
        raise DescantError(f"{midi}: no such folder")
    files = midi_files(midi) if midi else ()
    field = enter(arguments.contestants, midi)
    asyncio.run(_serve(Arena(page_files(PAGE), votes, field, bars, files), port, not arguments.no_browser))


async def _serve(arena: Arena, port: int, opens: bool) -> None:
    terminal.on_signal(signal.SIGTERM, arena.end)
    async with arena.listening(DEFAULT_HOST, port) as port, asyncio.TaskGroup() as tasks:
        stocking = tasks.create_task(arena.keep_stocked())
        terminal.say(f"Arena: {(address := f'http://{DEFAULT_HOST}:{port}/')}", "Ctrl-C ends it. Every vote is saved.")
        if opens:  # on a thread, as some browsers do not return until they are closed
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        await arena.run()
        stocking.cancel()


def _table(standings: Event) -> str:
    if not standings["votes"]:
        return "There are no votes yet. Run descant arena, and listen."
    rows = [
        (row["name"], round(row["elo"]), f"±{row['margin']:.0f}", row["votes"], "provisional" * row["provisional"])
        for row in standings["ratings"]
    ]
    summary = f"From {text.counted(standings['votes'], 'vote')}. {standings['caveat'] or ''}".strip()
    return f"{text.table([('contestant', 'Elo', '95%', 'votes', ''), *rows])}\n\n{summary}"
