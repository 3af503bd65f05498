"""`descant request`: answers one request from a clip script that has no sockets, with the clips to put in its DAW."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from descant import Clip, DescantError, values
from descant.errors import blaming
from descant.files import write_whole
from descant.model.engine import Engine, EngineMaker
from descant.music.clip import nearest_bpm
from descant.options import WRITING, declared_for, fresh_seed, parse_options
from descant.protocol.clips import check_object, read_clip, read_field
from descant.protocol.handler import Event, error_event, parse_message
from descant.writing.compose import Progress, compose


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("request", type=Path, metavar="REQUEST.json", help="a writing request of the protocol")
    parser.add_argument("answer", type=Path, metavar="ANSWER.json", help="gets a daw.put event, or an error event")


def run(arguments: Namespace) -> None:
    try:
        request = read_message(arguments.request)
        with blaming("type"):
            task = values.one_of(WRITING)(request.get("type"))
        given = read_field(request, "options", lambda fields: check_object(fields, set(declared_for(task))))
        answer = {"event": "daw.put", **compose_for_daw(task, read_clip(request), given or {})}
    except DescantError as error:
        answer = error_event(None, error)
    write_message(arguments.answer, answer)


def read_message(path: Path) -> dict[str, Any]:
    try:
        return parse_message(path.read_text(encoding="utf-8", errors="replace"))  # a DAW's names may be in any encoding
    except OSError as error:
        raise DescantError(f"{path}: cannot read: {error.strerror}") from None


def write_message(path: Path, message: Mapping[str, Any]) -> None:
    write_whole({path: json.dumps(message, ensure_ascii=False).encode(errors="replace")})


def compose_for_daw(
    task: str, clip: Clip, given: Mapping[str, Any], progress: Progress | None = None, make_engine: EngineMaker = Engine
) -> Event:
    """The fields of a daw.put. `clip` is what daw.get gave: its first track is written, and the others are context."""
    bpm, meter = float(clip.bpm_at(0)), clip.meters[0]
    usual: dict[str, object] = {"tracks": 1, "seed": fresh_seed()}
    if task == "generate":
        usual |= {"bpm": nearest_bpm(bpm), "meter": meter}
    elif not any(track.notes for track in clip.tracks[: None if task == "accompany" else 1]):
        raise DescantError(f"the selected clip has no notes to {task}")
    chosen = {name: value for name, value in usual.items() if name in declared_for(task)}
    chosen |= {name: value for name, value in given.items() if value is not None}
    only_new = chosen.pop("only_new", False) or task == "continue"
    options = parse_options(task, chosen)
    takes = compose(task, None if task == "generate" else clip, options, progress, make_engine)

    start, end = takes[0].written or (0, 0)
    if task in ("fill", "vary", "humanize") and not only_new:
        start, end = 0, max(end, clip.length or 0)
    known = 0 if task == "generate" else len(clip.tracks)
    tracks = [
        {
            "name": track.name,
            "channel": track.channel + 1,
            "drums": track.drums,
            "added": index >= known,
            "muted": number > 0,  # or all the takes would sound at once
            "notes": [
                (max(note.onset - start, 0), *note[1:]) for note in track.notes if note in track.new or not only_new
            ],
        }
        for number, take in enumerate(takes)
        for index, track in enumerate(take.tracks)
        if track.new
    ]
    if not tracks:
        raise DescantError(f"with seed {options.seed} nothing new came out; try again")
    return {
        "clip": {"tracks": tracks, "beats": end - start, "bpm": bpm, "meter": meter},
        "at": start,
        "name": f"Descant {task}, seed {options.seed}",
        "remarks": takes[0].remarks,
    }
