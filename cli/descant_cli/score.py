"""`descant score`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import descant
from descant import Clip, DescantError
from descant.midi.folders import midi_files
from descant.options import parse_options
from descant_cli import inputs, text
from descant_cli.flags import add_options, given_options
from descant_cli.progress import ProgressBar


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", metavar="FILE_OR_DIR")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_options(parser, "score")


def run(arguments: Namespace) -> None:
    options = given_options(arguments, "score")
    parse_options("score", options)
    paths = [(file, file != path) for path in arguments.paths for file in midi_files(path)]
    done, current = 0, None

    def clips() -> Iterator[Clip]:
        nonlocal done, current
        for done, (current, in_folder) in enumerate(paths):  # noqa: B007
            try:
                clip = descant.load(current)
            except DescantError as error:
                if not in_folder:
                    raise
                text.remark(f"skipped {error}")
            else:
                inputs.tell_remarks(current, clip)
                yield clip
        current = None

    with ProgressBar() as bar:
        try:
            result = descant.score(clips(), progress=lambda share: bar.show((done + share) / len(paths)), **options)
        except DescantError as error:
            raise inputs.naming(current, error) from None
    print(json.dumps(result) if arguments.json else _report(result))


def _report(result: Mapping[str, Any]) -> str:
    rows = [(f"{text.counted(result['notes'], 'note')}; nats a note:", "")]
    rows += [(f"  {name}", f"{value:.3f}") for name, value in result["nats_per_note"].items()]
    rows += [("statistics:", "")]
    rows += [
        (f"  {name.replace('_', ' ')}", "-" if v is None else f"{v:.3f}") for name, v in result["statistics"].items()
    ]
    return text.table(rows)
