"""`descant inspect`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import descant
from descant.music.keys import pitch_name
from descant.options import parse_options
from descant_cli import inputs, text
from descant_cli.flags import add_options, given_options
from descant_cli.roll import piano_roll


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("clip", type=Path, metavar="CLIP.mid")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_options(parser, "inspect")


def run(arguments: Namespace) -> None:
    options = given_options(arguments, "inspect")
    hints = parse_options("inspect", options).hints
    clip = descant.load(arguments.clip)
    with inputs.about(arguments.clip):
        summary = descant.inspect(clip, **options)
    if arguments.json:
        print(json.dumps(summary))
    else:
        print(_report(summary), piano_roll(clip, hints), sep="\n\n")


def _report(clip: Mapping[str, Any]) -> str:
    facts = [text.counted(clip["bars"], "bar"), "{}/{}".format(*clip["meter"]), f"{clip['bpm']:g} BPM", clip["key"]]
    if clip["first_downbeat"] and not clip["free_time"]:
        facts.append(f"bar 1 is a pickup of {clip['first_downbeat']:g} quarter notes")
    if clip["swing"]:
        facts.append("{note}ths swung at {percent}%".format(**clip["swing"]))
    rows: list[Sequence[object]] = [("track", "name", "instrument", "role", "channel", "notes", "range")]
    for number, track in enumerate(clip["tracks"], 1):
        pitches = [note[2] for note in track["notes"]]
        compass = f"{pitch_name(min(pitches))}-{pitch_name(max(pitches))}"
        name, instrument = track["name"][:32] or "-", track["instrument"] or "-"
        rows.append((number, name, instrument, track["role"], track["channel"], len(pitches), compass))
    return "\n".join(
        [", ".join(filter(None, facts)), *(f"Note: {remark}." for remark in clip["remarks"]), "", text.table(rows)]
    )
