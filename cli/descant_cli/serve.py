"""`descant serve`: the bridge."""

import asyncio
from argparse import ArgumentParser, Namespace

from descant.protocol.handler import Handler
from descant_bridge.access import Access
from descant_bridge.page import page_files
from descant_bridge.server import DEFAULT_HOST, DEFAULT_PORT, Bridge
from descant_site import PAGE


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, metavar="N", help="0 picks a free one")
    parser.add_argument("--idle-exit", type=float, metavar="SECONDS", help="end after this long without a client")


def run(arguments: Namespace) -> None:
    asyncio.run(_serve(arguments))


async def _serve(arguments: Namespace) -> None:
    bridge = Bridge(Handler(), page_files(PAGE), Access())
    async with bridge.listening(DEFAULT_HOST, arguments.port) as port:
        print(f"Page:      http://{DEFAULT_HOST}:{port}/\nWebsocket: ws://{DEFAULT_HOST}:{port}/", flush=True)
        await bridge.idle(arguments.idle_exit)
