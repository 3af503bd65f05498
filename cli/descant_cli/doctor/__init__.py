"""`descant doctor`: checks each part of an install, and says how to mend it."""

import os
import platform
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable
from functools import partial
from importlib.metadata import version

from descant import DescantError
from descant_bridge.server import DEFAULT_PORT
from descant_cli.connection import read_port
from descant_cli.doctor import shipped, studio
from descant_cli.doctor.finding import FAILED, Findings
from descant_cli.text import counted, plain

_TOPIC, _VERDICT = 12, 8  # columns


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", metavar="N", help=f"the bridge's (default: $DESCANT_PORT, or {DEFAULT_PORT})")


def run(arguments: Namespace) -> None:
    port = read_port(arguments.port or os.environ.get("DESCANT_PORT"))
    checks: dict[str, Callable[[], Findings]] = {
        "Files": shipped.files,
        "Weights": shipped.weights,
        "Styles": shipped.styles,
        "Sound": shipped.sound,
        "Speaker": studio.speaker,
        "MIDI ports": studio.ports,
        "Bridge": partial(studio.bridge, port),
        "Plugin": studio.plugin,
        "DAW scripts": studio.scripts,
        "Extras": shipped.extras,
    }
    print(plain(f"Descant {version('descant')}, Python {platform.python_version()} at {sys.executable}"), end="\n\n")
    verdicts = Counter[str]()
    for topic, check in checks.items():
        for number, (verdict, seen, remedy) in enumerate(check()):
            verdicts[verdict] += 1
            print(f"{'' if number else topic:{_TOPIC}} {verdict:{_VERDICT}} {plain(seen)}", flush=True)
            if remedy:
                print(" " * (_TOPIC + _VERDICT + 1), plain(remedy))
    if verdicts[FAILED]:
        raise DescantError(f"{counted(verdicts[FAILED], 'check')} failed")
    print("\nDescant works. Any advice above is about parts that you can do without.")
