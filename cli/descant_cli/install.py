"""`descant install DAW`: puts the clip script where the DAW looks for it."""

import json
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import platformdirs

import descant_daws
from descant import DescantError
from descant.files import write_whole
from descant.moods import MOODS
from descant.options import WRITING, Options, declared_for
from descant_bridge.server import DEFAULT_PORT
from descant_cli.connection import read_port
from descant_cli.text import plain

_SCRIPTS = Path(descant_daws.__file__).parent
_FIRST_ARDOUR = 7
# The options in a DAW's dialog, by label, under the headings that Ardour shows.
_DIALOG = {
    "Continue, generate": {"bars": "Bars", "parts": "Parts to generate"},
    "Accompany": {"add": "Parts to add"},
    "Fill, vary, humanize": {"range": "Range in the clip (as 5-6)", "amount": "Amount to vary (0 to 1)"},
    "Optional": {
        "chords": "Chords",
        "key": "Key",
        "mood": "Mood",
        "style": "Style (as bach:0.7)",
        "creativity": "Creativity (0 to 1)",
        "seed": "Seed",
    },
}
Files = dict[Path, bytes]


class Daw(NamedTuple):
    wanted: str  # the folder of its own that the DAW makes
    usual_folders: Callable[[], list[Path]]
    files: Callable[[Path, int], Files]
    next_steps: str


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("daw", type=lambda name: name.lower().replace("ableton", "live"), choices=DAWS)
    wanted = "; ".join(daw.wanted for daw in DAWS.values())
    parser.add_argument("--folder", type=Path, metavar="DIR", help=f"if it is not in the usual place: {wanted}")
    parser.add_argument("--port", metavar="N", help=f"the bridge's (default: {DEFAULT_PORT})")


def run(arguments: Namespace) -> None:
    daw, port = DAWS[arguments.daw], read_port(arguments.port)
    candidates = [arguments.folder.expanduser().absolute()] if arguments.folder else daw.usual_folders()
    if not (folders := [folder for folder in candidates if folder.is_dir()]):
        where = "".join(f" at {folder}" for folder in candidates)
        raise DescantError(f"cannot find {daw.wanted}{where}; start the DAW once, or name the folder with --folder")
    files = {path: data for folder in folders for path, data in daw.files(folder, port).items()}
    try:
        for path in files:
            path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DescantError(f"{error.filename}: cannot write: {error.strerror}") from None
    write_whole(files)
    for place in dict.fromkeys(path.parent for path in files if any(map(path.is_relative_to, folders))):
        print(plain(f"Installed in {place}"))
    print(daw.next_steps)


def own_command() -> list[str]:
    """Runs this installation of Descant from any folder, whatever the PATH."""
    return [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", "descant_cli"]


def _ardour_folders() -> list[Path]:
    """One for each major version that has been run."""
    home = Path.home() / "Library/Preferences" if sys.platform == "darwin" else platformdirs.user_config_path()
    named = ((re.fullmatch(r"[Aa]rdour(\d+)", path.name), path) for path in sorted(home.glob("*")))
    return [path for found, path in named if found and int(found[1]) >= _FIRST_ARDOUR]


def _live_folders() -> list[Path]:
    home = platformdirs.user_documents_path() if sys.platform == "win32" else platformdirs.user_music_path()
    return [home / "Ableton/User Library"]


def _ardour_files(folder: Path, port: int) -> Files:
    entries = {"descant.lua": ("ardour_action", ""), "descant_link.lua": ("ardour_link", "")}
    return _lua_files("ardour", folder / "scripts", entries, port)


def _reaper_files(folder: Path, port: int) -> Files:
    entries = {f"Descant {task}.lua": ("reaper_action", task) for task in WRITING}
    return _lua_files("reaper", folder / "Scripts/Descant", entries | {"Descant link.lua": ("reaper_link", "")}, port)


def _live_files(folder: Path, port: int) -> Files:
    files = {path.name: path.read_bytes() for path in (_SCRIPTS / "live").glob("*.py")}
    files["settings.json"] = json.dumps({"port": port}).encode()
    return {folder / "Remote Scripts/Descant" / name: data for name, data in files.items()}


def _lua_files(daw: str, scripts: Path, entries: dict[str, tuple[str, str]], port: int) -> Files:
    """The DAW gets only short entries, for Ardour keeps its own copy of them. The code stays with Descant's data."""
    home = platformdirs.user_data_path("descant", appauthor=False) / daw
    files = {home / path.name: path.read_bytes() for path in (_SCRIPTS / "lua").glob("*.lua")}
    files[home / "settings.json"] = json.dumps(_lua_settings(port), ensure_ascii=False).encode(errors="surrogateescape")
    files[home / "messages/README"] = b"The DAW's script and Descant leave their messages for each other here.\n"
    in_lua = re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):03}", str(home))
    for name, (entry, task) in entries.items():
        text = Template((_SCRIPTS / f"entries/{entry}.lua").read_text(encoding="utf-8"))
        files[scripts / name] = text.substitute(folder=in_lua, task=task).encode(errors="surrogateescape")
    return files


def _lua_settings(port: int) -> dict[str, Any]:
    program, *rest = own_command()
    fields = [{"name": "task", "label": "Task", "default": WRITING[0], "choices": WRITING, "tasks": {}}]
    for heading, labels in _DIALOG.items():
        first, *others = (_field(name, label) for name, label in labels.items())
        fields += [first | {"heading": heading}, *others]
    return {
        "command": [program.replace("python.exe", "pythonw.exe"), *rest],  # which opens no console window
        "windows": sys.platform == "win32",
        "port": port,
        "usual_bars": Options.bars,
        "fields": fields,
    }


def _field(name: str, label: str) -> dict[str, Any]:
    tasks = [task for task in WRITING if name in declared_for(task)]
    default = declared_for(tasks[0])[name].default
    field = {"name": name, "label": label, "default": str(default or ""), "tasks": dict.fromkeys(tasks, True)}
    return field | ({"choices": ["any", *MOODS], "default": "any", "unset": "any"} if name == "mood" else {})


DAWS = {
    "ardour": Daw(
        f"the configuration folder of Ardour {_FIRST_ARDOUR} or later",
        _ardour_folders,
        _ardour_files,
        """In Ardour, open Edit > Lua Scripts > Script Manager.
  1. Select a free action, press Add/Set, and choose Descant (press Refresh if it is not listed).
  2. For --daw and the page: under Action Hooks, press New Hook and choose Descant link.
Then select a MIDI region and choose Edit > Lua Scripts > Descant.""",
    ),
    "reaper": Daw(
        "REAPER's resource folder",
        lambda: [platformdirs.user_config_path("REAPER", appauthor=False, roaming=True)],
        _reaper_files,
        """In REAPER, open Actions > Show action list.
  1. Press New action > Load ReaScript, and load every file in that folder.
  2. For --daw and the page: run Descant link, once each time REAPER starts.
Then select a MIDI item and run Descant continue, or another of the actions.""",
    ),
    "live": Daw(
        "Live's User Library",
        _live_folders,
        _live_files,
        """Restart Live, and open Settings (Preferences in Live 11) > Link, Tempo & MIDI.
  Choose Descant as a Control Surface, and leave its Input and Output at None.
Then select a MIDI clip and run: descant continue --daw""",
    ),
}
