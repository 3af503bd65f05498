"""The commands that read and write clips."""

import json
import os
import sys
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import descant
from descant import Clip, DescantError
from descant.files import write_whole
from descant.midi.folders import midi_files
from descant.model.engine import Engine, EngineMaker
from descant.options import WRITING, declared_for, parse_options
from descant.writing.compose import compose
from descant_cli import outputs, text
from descant_cli.extras import require
from descant_cli.progress import ProgressBar
from descant_cli.roll import piano_roll


class _Gather(Action):
    """Lets a list be given in pieces: --role 1=bass --role 2=drums."""

    def __call__(self, parser: object, namespace: Namespace, values: object, _: str | None = None) -> None:
        setattr(namespace, self.dest, ",".join(filter(None, [getattr(namespace, self.dest), str(values)])))


def add_arguments(parser: ArgumentParser) -> None:
    command = parser.get_default("command")
    if command == "score":
        parser.add_argument("paths", type=Path, nargs="+", metavar="FILE_OR_DIR")
    elif command != "generate":
        parser.add_argument("clip", type=Path, nargs="?" if command in WRITING else None, metavar="CLIP.mid")

    if command in WRITING:
        parser.epilog = text.mood_table()
        parser.add_argument("-o", "--output", type=Path, metavar="OUT.mid", help="default: a new name beside the clip")
        parser.add_argument("--split", action="store_true", help="write one file for each part")
        parser.add_argument("--play", action="store_true", help="play the result")
        parser.add_argument("-q", "--quiet", action="store_true", help="print only the names of the files written")
        parser.add_argument("--engine", choices=("numpy", "onnx"), default="numpy", help="what runs the model")
        parser.add_argument("--daw", nargs="?", const="", metavar="NAME", help="use a connected DAW's selected clip")
        parser.add_argument("--port", metavar="N", help="with --daw: the bridge's port (default: 7440)")
    else:
        parser.add_argument("--json", action="store_true", help="print JSON")
    add_options(parser, command)


def add_options(parser: ArgumentParser, task: str) -> None:
    for name, (_, metavar, _, about, default, _) in declared_for(task).items():
        flag = "--" + name.replace("_", "-")
        if metavar is None:
            parser.add_argument(flag, action="store_true", help=about)
        else:
            about += "" if default is None else f" (default: {default})"
            is_list = metavar == "LIST" or "=" in metavar or name == "style"
            parser.add_argument(flag, action=_Gather if is_list else "store", metavar=metavar, help=about)


def run(arguments: Namespace) -> None:
    options = {name: getattr(arguments, name) for name in declared_for(arguments.command)}
    {"inspect": _inspect, "score": _score}.get(arguments.command, _write)(arguments, options)


def _write(arguments: Namespace, given: dict[str, Any]) -> None:
    if arguments.daw is not None:
        if arguments.play:
            raise DescantError("--daw sends the result to the DAW, which plays it; leave out --play")
        from descant_cli import daw  # websockets would slow every other start

        daw.write(arguments, given)
        return
    task, source = arguments.command, getattr(arguments, "clip", None)
    if task != "generate" and not source:
        raise DescantError(f"name the clip, as in: descant {task} idea.mid")
    # Always seeded, so that a take one likes can be made again.
    options = parse_options(task, given | {"seed": given["seed"] or int.from_bytes(os.urandom(3))})
    clip = source and descant.load(source)
    outputs.check(arguments.output, source, task)
    with _about(source), ProgressBar() as bar:
        takes = compose(task, clip, options, bar.show, engine_named(arguments.engine))
    files = outputs.name_files(takes, arguments.output, source, task, arguments.split)
    write_whole({path: piece.to_bytes() for path, piece in files.items()})

    _remark(source, takes[0].remarks)
    if arguments.quiet:
        print(*files, sep="\n")
    else:
        print(piano_roll(takes[0], None if options.only_new else options.hints))
        for path, piece in files.items():
            new_notes = sum(len(track.new) for track in piece.tracks)
            print(text.plain(f"Wrote {path}: {text.counted(new_notes, 'new note')}"))
        print(f"To make the same again, add --seed {options.seed}")
    if arguments.play:
        _play(takes, arguments.quiet)


def _play(takes: Sequence[Clip], quiet: bool) -> None:
    from descant_cli.render import play  # the synthesiser would slow every other start

    for number, take in enumerate(takes, 1):
        if len(takes) > 1 and not quiet:
            print(f"Playing take {number}")
        sys.stdout.flush()
        play(take)


def engine_named(name: str) -> EngineMaker:
    if name == "numpy":
        return Engine
    require("onnx")
    from descant_exporters.onnx.engine import OnnxEngine

    return OnnxEngine


def _inspect(arguments: Namespace, options: dict[str, Any]) -> None:
    hints = parse_options("inspect", options).hints
    clip = descant.load(arguments.clip)
    with _about(arguments.clip):
        summary = descant.inspect(clip, **options)
    if arguments.json:
        print(json.dumps(summary))
    else:
        print(text.summary(summary), piano_roll(clip, hints), sep="\n\n")


def _score(arguments: Namespace, options: dict[str, Any]) -> None:
    parse_options("score", options)
    paths = [(file, file != path) for path in arguments.paths for file in midi_files(path)]
    done, current = 0, None

    def clips() -> Iterator[Clip]:
        nonlocal done, current
        for done, (current, in_folder) in enumerate(paths):  # noqa: B007
            try:
                yield descant.load(current)
            except DescantError as error:
                if not in_folder:
                    raise
                print(text.plain(f"descant: skipped {error}"), file=sys.stderr)
        current = None

    with ProgressBar() as bar:
        try:
            result = descant.score(clips(), progress=lambda share: bar.show((done + share) / len(paths)), **options)
        except DescantError as error:
            raise _naming(current, error) from None
    print(json.dumps(result) if arguments.json else text.scores(result))


def _remark(source: Path | None, remarks: tuple[str, ...]) -> None:
    for remark in remarks:
        print(text.plain(f"descant: {source}: {remark}" if source else f"descant: {remark}"), file=sys.stderr)


def _naming(path: Path | None, error: DescantError) -> DescantError:
    return error if path is None or str(error).startswith(f"{path}: ") else DescantError(f"{path}: {error}")


@contextmanager
def _about(path: Path | None) -> Iterator[None]:
    try:
        yield
    except DescantError as error:
        raise _naming(path, error) from None
