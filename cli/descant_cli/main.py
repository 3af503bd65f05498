"""Parses the command line and hands over. A refusal is one line on standard error."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from descant import DescantError
from descant_cli.text import plain, remark

# Each command's module, which has `add_arguments` and `run`, and what it does.
COMMANDS = {
    "inspect": ("inspect", "show a clip's tempo, meter, key and tracks"),
    "continue": ("write", "write the bars that follow a clip"),
    "generate": ("write", "write music from nothing"),
    "accompany": ("write", "add parts to a clip"),
    "fill": ("write", "rewrite some bars so that they join both sides"),
    "vary": ("write", "write a variation of a clip"),
    "humanize": ("write", "give a clip a player's velocities and timing"),
    "score": ("score", "measure how well the model predicts some files, and their musical statistics"),
    "render": ("render", "turn a clip into audio"),
    "library": ("library", "list, play, export and remake the takes that you kept"),
    "learn": ("learn", "learn a style from a folder of your music"),
    "blend": ("blend", "add styles up into one"),
    "tune": ("tune", "make a style by rewarding harmony, scale, rhythm, diversity and density"),
    "arena": ("arena", "judge models, styles and settings blind"),
    "doctor": ("doctor", "check the install, and say how to mend it"),
    "serve": ("serve", "run the bridge to DAWs, the plugin and the page"),
    "jam": ("jam", "play live with Descant, through MIDI ports"),
    "install": ("install", "put the clip script into a DAW"),
    "request": ("request", "answer one request from a DAW's clip script, through files"),
    "link": ("link", "connect a DAW's clip script to the bridge, through files"),
    "site": ("site", "build the static site that runs Descant in a browser tab"),
    "train": ("train", "train a model on a folder of MIDI"),
    "export": ("export", "turn a trained checkpoint into a weights file"),
}
_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {plain(message)} (see --help)\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("descant", version("descant"))
        parser.exit()


def build_parser(wanted: Sequence[str] = tuple(COMMANDS)) -> argparse.ArgumentParser:
    """Only the `wanted` commands are imported and get their arguments, which saves start-up time."""
    parser = _Parser(prog="descant", description="A MIDI co-writer.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, (home, summary) in COMMANDS.items():
        description, layout = f"{summary[0].upper()}{summary[1:]}.", argparse.RawDescriptionHelpFormatter
        command = subparsers.add_parser(name, help=summary, description=description, formatter_class=layout)
        if name in wanted:
            module = import_module(f"descant_cli.{home}")
            command.set_defaults(command=name, run=module.run)
            module.add_arguments(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a track's name may be beyond the terminal's encoding
    parser = build_parser(argv[:1])
    arguments = parser.parse_args(argv)
    if not arguments.command:
        parser.print_help()
        return 0
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except DescantError as error:
        remark(error)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
