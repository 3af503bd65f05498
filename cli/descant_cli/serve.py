"""`descant serve`: the bridge to DAWs, the plugin and the page."""

import asyncio
import os
import re
import secrets
import signal
import socket
from argparse import ArgumentParser, Namespace
from contextlib import AbstractAsyncContextManager, nullcontext
from ipaddress import ip_address
from typing import Any
from urllib.parse import quote

from descant import DescantError, values
from descant.errors import blaming
from descant.model.network import load_network
from descant.model.weights import DEFAULT_MODEL, find_weights, shipped_models
from descant.options import parse_options
from descant.protocol.clips import read_field
from descant.protocol.handler import Handler
from descant_bridge.access import Access
from descant_bridge.library.store import Library
from descant_bridge.osc import server as osc
from descant_bridge.page import page_files
from descant_bridge.ports.performer import Performer
from descant_bridge.ports.service import Ports, read_bpm
from descant_bridge.server import DEFAULT_HOST, DEFAULT_PORT, Bridge
from descant_bridge.shelf import Shelf
from descant_bridge.turns import tune_process
from descant_cli import prompt, terminal
from descant_cli.engines import add_engine_argument, engine_named
from descant_cli.text import plain, remark
from descant_site import PAGE

_TOKEN_VARIABLE = "DESCANT_TOKEN"
_SHORTEST_TOKEN = 12
_PORT = values.whole(0, 65535)
_OSC_OPTIONS = ("osc", "osc_port", "osc_reply_port", "osc_bpm")
_PORT_OPTIONS = ("ports", "in", "out", "bpm", "meter", "trigger", "jack")  # each of them opens the ports


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", default=DEFAULT_PORT, metavar="N", help=f"0 picks a free one (default: {DEFAULT_PORT})")
    add("--model", metavar="NAME|PATH", help="the model for requests that name none")
    add("--style", metavar="NAME|PATH[:STRENGTH]", help="the style for requests that name no style or model")
    add_engine_argument(parser)
    add("--idle-exit", metavar="SECONDS", help="end once no client has been connected for this long")

    add = parser.add_argument_group("MIDI ports").add_argument
    add("--ports", action="store_true", help="open MIDI ports, and take tasks from this terminal")
    add("--bpm", metavar="N", help="keep this tempo in place of following MIDI clock")
    add("--meter", metavar="N/D", help="the meter, which MIDI clock does not tell (default: 4/4)")
    add("--trigger", metavar="KEY|ccN", help="a key or controller, such as C2 or cc64, that asks for a phrase")
    terminal.add_port_arguments(add)

    add = parser.add_argument_group("OSC").add_argument
    add("--osc", action="store_true", help="answer Notochord's OSC messages, on loopback")
    add("--osc-port", metavar="N", help=f"0 picks a free one (default: {osc.DEFAULT_PORT})")
    add("--osc-reply-port", metavar="N", help="reply to this port in place of the sender's")
    add("--osc-bpm", metavar="N", help="the tempo of the inner grid (default: 120)")

    add = parser.add_argument_group("Beyond this computer", "These clients need a token.").add_argument
    add("--host", default=DEFAULT_HOST, metavar="ADDRESS", help="listen on this interface; 0.0.0.0 is all of them")
    add("--allow-origin", action="append", default=[], metavar="URL", help="let pages from this site connect")
    add("--token", default=os.environ.get(_TOKEN_VARIABLE), help=f"default: ${_TOKEN_VARIABLE}, or a new one")
    add("--share-library", action="store_true", help="let them use your library of kept takes too")


def run(arguments: Namespace) -> None:
    if arguments.list_ports:
        terminal.show_ports(asyncio.run(Ports(arguments.jack).names()))
    else:
        asyncio.run(_serve(vars(arguments)))


async def _serve(given: dict[str, Any]) -> None:
    port = read_field(given, "port", _PORT) or 0
    idle_seconds = read_field(given, "idle_exit", values.number(0, 1e9))
    read_field(given, "bpm", read_bpm), read_field(given, "meter", values.meter)
    trigger = read_field(given, "trigger", prompt.read_trigger)
    host = read_field(given, "host", _address) or DEFAULT_HOST
    access, ports = _access(given, host), Ports(given["jack"])
    handler = _handler(given["model"], given["style"], given["engine"])
    bridge = Bridge(handler, page_files(PAGE), access, ports, Library())

    terminal.on_signal(signal.SIGTERM, bridge.end)
    async with bridge.listening(host, port) as port, _osc(given) as osc_port:
        try:
            address = f"{_name_of(host)}:{port}/" + (f"?token={quote(access.token)}" if access.token else "")
            print(f"Page:      http://{address}\nWebsocket: ws://{address}", flush=True)
            if osc_port:
                print(f"OSC:       udp://{osc.HOST}:{osc_port}", flush=True)
            if any(given[option] for option in _PORT_OPTIONS) and await _open_ports(ports, given, trigger):
                prompt.Prompt(Performer(handler, ports, bridge.seat()), ports).start()
            await bridge.run(idle_seconds)
        finally:
            ports.listeners.clear()
            await ports.close()


def _osc(given: dict[str, Any]) -> AbstractAsyncContextManager[int | None]:
    if not any(given[option] for option in _OSC_OPTIONS):
        return nullcontext()
    if given["idle_exit"]:
        raise DescantError("cannot go with OSC, whose clients have no connection to wait for", "idle_exit")
    port = read_field(given, "osc_port", _PORT)
    return osc.listening(
        osc.DEFAULT_PORT if port is None else port,
        reply_port=read_field(given, "osc_reply_port", _PORT),
        complain=remark,
        bpm=read_field(given, "osc_bpm", read_bpm),
        model=given["model"],
        style=given["style"],
    )


def _address(text: object) -> str:
    try:
        return str(ip_address(DEFAULT_HOST if text == "localhost" else str(text).strip("[]")))
    except ValueError:
        raise DescantError(f"must be an address of this computer, such as 0.0.0.0, not {text!r}") from None


def _name_of(host: str) -> str:
    """As another computer's browser would take it."""
    return socket.gethostname() if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host


def _access(given: dict[str, Any], host: str) -> Access:
    with blaming("allow_origin"):
        origins = frozenset(map(_origin, given["allow_origin"]))
    remote = not ip_address(host).is_loopback
    if not origins and not remote:
        return Access()
    if len(token := given["token"] or secrets.token_urlsafe(18)) < _SHORTEST_TOKEN:
        raise DescantError(f"must have at least {_SHORTEST_TOKEN} characters", "token")
    return Access(token, origins, remote, given["share_library"])


def _origin(url: object) -> str:
    """As a browser would send it, from an address as it may be pasted."""
    if not (found := re.match(r"(https?)://([\w.\-]+|\[[\da-f:]+\])(:\d+)?(?:[/?#]|$)", str(url).strip().lower())):
        raise DescantError(f"must be a site's address, such as https://example.org, not {url!r}")
    scheme, name, port = found.groups("")
    return f"{scheme}://{name}{port if port != {'http': ':80', 'https': ':443'}[scheme] else ''}"


def _handler(model: str | None, style: str | None, engine: str) -> Handler:
    """Ready to answer, so that the first request is as quick as the rest."""
    models = {name: str(path) for name, path in shipped_models().items()}
    options = parse_options("generate", {"model": model, "style": style})
    load_network(options.model, options.style)  # refuses a style that does not fit
    path = find_weights(options.model)
    models[path.stem] = str(path)
    default = path.stem if model else DEFAULT_MODEL
    named = {style.name: style.folder / f"{style.name}.npz" for style, _ in options.style if style.folder}
    handler = Handler(models, engine_named(engine), default, Shelf(named), options.style)
    if (last := [*handler.events({"type": "generate", "options": {"bars": 1}})][-1])["event"] == "error":
        raise DescantError(last["message"].partition(": ")[2])
    tune_process()
    return handler


async def _open_ports(ports: Ports, given: dict[str, Any], trigger: tuple[int, int] | None) -> bool:
    """Without a MIDI system the rest of the bridge still serves. A wrong name is the user's to correct."""
    try:
        await ports.open(given)
    except DescantError as error:
        if error.field:
            raise
        remark(error)
        return False
    if trigger:
        await ports.link.ask("trigger", kind=trigger[0], number=trigger[1])
    status = await ports.set_clock(given)
    clock = f"{status['bpm']:g} BPM" if given["bpm"] else "follows the MIDI clock on that input"
    print(plain(f"MIDI in:   {status['in']}"), plain(f"MIDI out:  {status['out']}"), sep="\n")
    print(f"Clock:     {clock}, in {'{}/{}'.format(*status['meter'])}\n\n{prompt.HELP}", flush=True)
    return True
