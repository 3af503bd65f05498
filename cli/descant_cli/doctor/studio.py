"""Checks of what Descant works with. All of it is optional."""

import asyncio
import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from websockets import WebSocketException

from descant import DescantError
from descant.protocol.handler import VERSION
from descant_bridge.audio.speaker import open_speaker
from descant_bridge.ports.service import Ports
from descant_bridge.server import DEFAULT_HOST, DEFAULT_PORT
from descant_cli.connection import connect_to_bridge
from descant_cli.doctor.finding import ADVICE, OK, Finding, Findings
from descant_cli.extras import install_line, is_installed
from descant_cli.install import DAWS, Files
from descant_cli.text import counted

_BRIDGE_SECONDS, _PORTS_SECONDS = 3, 20


def speaker() -> Findings:
    try:
        with open_speaker() as device:
            yield Finding(OK, f"the default device opens, through {device.backend}")
    except DescantError as error:
        yield Finding(
            ADVICE,
            error.cause.removeprefix("cannot play: "),
            "For --play, connect speakers or headphones. descant render needs none",
        )


def ports() -> Findings:
    if not is_installed("ports"):
        yield Finding(ADVICE, "python-rtmidi is not installed", f"For jam and serve --ports, {install_line('ports')}")
        return
    causes = []
    for jack in (False, True) if sys.platform == "linux" else (False,):
        try:
            names = asyncio.run(asyncio.wait_for(Ports(jack).names(), _PORTS_SECONDS))
        except (DescantError, TimeoutError) as error:
            causes.append(str(error).partition("; ")[0] or "the system's MIDI driver does not answer")
            continue
        found = f"{counted(len(names['inputs']), 'input')} and {counted(len(names['outputs']), 'output')}"
        yield Finding(OK, found + " with --jack" * jack + f"; descant jam --list-ports{' --jack' * jack} names them")
        return
    linux = "Load ALSA's sequencer (sudo modprobe snd-seq), or start JACK and add --jack"
    yield Finding(ADVICE, causes[0], linux if sys.platform == "linux" else "Unplug the MIDI devices, and try again")


def bridge(port: int) -> Findings:
    try:
        with connect_to_bridge(port, _BRIDGE_SECONDS) as link:
            link.send(json.dumps({"type": "describe"}))
            protocol = json.loads(link.recv(_BRIDGE_SECONDS))["version"]
    except ConnectionRefusedError:
        remedy = "For the page, run: descant serve. The plugin and --daw start it themselves"
        yield Finding(ADVICE, f"none is running on port {port}", remedy)
    except (OSError, WebSocketException, ValueError, LookupError, TypeError):
        remedy = "End that program, or choose another port with serve --port, install --port and $DESCANT_PORT"
        yield Finding(ADVICE, f"a program holds port {port}, but does not answer as the bridge does", remedy)
    else:
        if protocol == VERSION:
            yield Finding(OK, f"it answers at http://{DEFAULT_HOST}:{port}/")
        else:
            yield Finding(ADVICE, f"another version of it runs on port {port}", "End it, and run: descant serve")


def plugin() -> Findings:
    if not (found := [path for folder in _plugin_folders() for path in sorted(folder.glob("Descant.*"))]):
        how = "run bridge/plugin/install.sh in your checkout" if sys.platform == "linux" else "see docs/plugin.md"
        yield Finding(ADVICE, "it is not in the usual plugin folders", f"To use Descant as a plugin, {how}")
        return
    yield Finding(OK, ", ".join(map(str, found)))
    note, noted = Path.home() / ".config/descant/command", ""
    with suppress(OSError):
        noted = note.read_text("utf-8", "replace").partition("\n")[0].strip()
    # As the plugin looks for it, but for PATH, which a DAW seldom shares with this shell.
    usual = [noted, str(Path.home() / ".local/bin/descant"), "/opt/homebrew/bin/descant", "/usr/local/bin/descant"]
    if not any(map(os.path.isfile, [chosen] if (chosen := os.environ.get("DESCANT_COMMAND")) else usual)):
        command = shutil.which("descant") or "the descant command's full path"
        remedy = "Correct or unset $DESCANT_COMMAND" if chosen else f"Write {command} into the file {note}"
        yield Finding(ADVICE, "it cannot find the descant command, and so cannot start the bridge", remedy)


def _plugin_folders() -> list[Path]:
    if sys.platform == "darwin":
        roots = [root / "Library/Audio/Plug-Ins" for root in (Path.home(), Path("/"))]
        return [root / name for root in roots for name in ("LV2", "VST3", "CLAP", "Components")]
    if sys.platform == "win32":
        places = ("%COMMONPROGRAMFILES%", r"%LOCALAPPDATA%\Programs\Common", "%APPDATA%")
        return [Path(os.path.expandvars(place), name) for place in places for name in ("LV2", "VST3", "CLAP")]
    places = ("~/.", "/usr/local/lib/", "/usr/lib/")
    return [Path(place + name).expanduser() for place in places for name in ("lv2", "vst3", "clap")]


def scripts() -> Findings:
    homes = [(name, folder) for name, daw in DAWS.items() for folder in daw.usual_folders() if folder.is_dir()]
    if not homes:
        remedy = f"Start the DAW once, then run: descant install {'|'.join(DAWS)}"
        yield Finding(ADVICE, "no DAW that has a clip script was found in its usual folder", remedy)
    for name, folder in homes:
        port = _port_in(DAWS[name].files(folder, DEFAULT_PORT))
        files = DAWS[name].files(folder, port)
        remedy = f"Run: descant install {name}" + f" --port {port}" * (port != DEFAULT_PORT)
        if not any(os.path.isfile(path) for path in files if path.is_relative_to(folder)):  # noqa: PTH113
            yield Finding(ADVICE, f"{name}: not installed in {folder}", remedy)
        elif any(_contents(path) != data for path, data in files.items()):
            yield Finding(ADVICE, f"{name}: changed, or put there by another version or install of Descant", remedy)
        else:
            yield Finding(OK, f"{name}: current, in {folder}")


def _contents(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _port_in(files: Files) -> int:
    """The one that the installed script was given."""
    settings = next(path for path in files if path.name == "settings.json")
    try:
        return int(json.loads(_contents(settings))["port"])
    except (ValueError, LookupError, TypeError):
        return DEFAULT_PORT
