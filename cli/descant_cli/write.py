"""The writing commands: continue, generate, accompany, fill, vary and humanize."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

import descant
from descant import Clip, DescantError
from descant.files import write_whole
from descant.moods import MOODS, Mood
from descant.options import fresh_seed, parse_options
from descant.writing.compose import compose
from descant_cli import inputs, outputs, text
from descant_cli.engines import add_engine_argument, engine_named
from descant_cli.flags import add_options, given_options
from descant_cli.progress import ProgressBar
from descant_cli.roll import piano_roll


def add_arguments(parser: ArgumentParser) -> None:
    task, add = parser.get_default("command"), parser.add_argument
    parser.epilog = text.table([("moods:", *Mood._fields), *((f"  {name}", *mood) for name, mood in MOODS.items())])
    if task == "generate":
        parser.set_defaults(clip=None)
    else:
        add("clip", type=Path, nargs="?", metavar="CLIP.mid")
    add("-o", "--output", type=Path, metavar="OUT.mid", help="default: a new name beside the clip")
    add("--split", action="store_true", help="write one file for each part")
    add("--play", action="store_true", help="play the result")
    add("-q", "--quiet", action="store_true", help="print only the names of the files written")
    add_engine_argument(parser)
    add("--daw", nargs="?", const="", metavar="NAME", help="use a connected DAW's selected clip")
    add("--port", metavar="N", help="with --daw: the bridge's port (default: 7440)")
    add_options(parser, task)


def run(arguments: Namespace) -> None:
    task, source = arguments.command, arguments.clip
    given = given_options(arguments, task)
    if arguments.daw is not None:
        from descant_cli import daw  # websockets would slow every other start

        daw.write(arguments, given)
        return
    if task != "generate" and not source:
        raise DescantError(f"name the clip, as in: descant {task} idea.mid")
    options = parse_options(task, given | {"seed": given["seed"] or fresh_seed()})
    clip = source and descant.load(source)
    outputs.check(arguments.output, source, task)
    with inputs.about(source), ProgressBar() as bar:
        takes = compose(task, clip, options, bar.show, engine_named(arguments.engine))
    files = outputs.name_files(takes, arguments.output, source, task, arguments.split)
    write_whole({path: piece.to_bytes() for path, piece in files.items()})

    inputs.tell_remarks(source, takes[0])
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
