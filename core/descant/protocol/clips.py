"""Clips as they travel in requests and events: as notes, as a MIDI file, or as edits to a MIDI file."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from descant import limits, values
from descant.errors import DescantError, blaming
from descant.midi.reader import from_bytes
from descant.music.clip import DEFAULT_BPM, DEFAULT_METER, Clip, Track
from descant.music.editing import with_events, with_tracks
from descant.music.events import (
    CONTROL,
    EXPRESSION,
    METER,
    SUSTAIN,
    TEMPO,
    VOLUME,
    Event,
    Note,
    meter_event,
    tempo_event,
)
from descant.music.grid import Grid
from descant.music.roles import DRUM_CHANNEL, ROLES
from descant.music.summary import summarise
from descant.music.timing import Hints
from descant.protocol.bends import bends
from descant.protocol.relabel import relabelled

T = TypeVar("T")
_RESOLUTION = 1920
_BEAT, _BPM, _SEVEN_BITS = values.number(0, limits.CLIP_BEATS), values.number(4, 1000), values.whole(0, 127)
_MOST_EVENTS = 100_000
_PAN = 10
_HEARD_CONTROLS = (VOLUME, _PAN, EXPRESSION, SUSTAIN)
# The second set in each is what `inspect` adds, so that its answer can be sent back.
_CLIP_FIELDS = {"tracks", "bpm", "meter", "tempos", "meters", "beats"}
_CLIP_FINDINGS = {"bars", "bar_lines", "key", "first_downbeat", "free_time", "swing", "remarks"}
_TRACK_FIELDS = {"notes", "name", "program", "channel", "role", "drums", "controls", "source"}
_TRACK_FINDINGS = {"instrument", "bends"}


def check_object(value: object, known: set[str], ignored: frozenset[str] | set[str] = frozenset()) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise DescantError("must be a JSON object")
    if unknown := value.keys() - known - ignored:
        raise DescantError(f"is not a field here; these are: {', '.join(sorted(known))}", min(unknown)[:80])
    return value


def read_field(fields: Mapping[str, Any], name: str, parse: values.Parser[T]) -> T | None:
    with blaming(name):
        return None if fields.get(name) is None else parse(fields[name])


def from_base64(value: object, kind: str) -> bytes:
    try:
        data = base64.b64decode(value if isinstance(value, str) else "=")
    except ValueError:
        data = b""
    if not data:
        raise DescantError(f"must be a {kind} file in base64")
    return data


def read_clip(request: Mapping[str, Any]) -> Clip:
    """From a request's `midi`, its `clip`, or both."""
    file = read_field(request, "midi", _file)
    if clip := read_field(request, "clip", lambda fields: _clip(fields, file)) or file:
        return clip
    raise DescantError("is missing; send notes as `clip`, or a MIDI file in base64 as `midi`", "clip")


def clip_json(clip: Clip, hints: Hints) -> dict[str, Any]:
    """As `inspect` gives it. Each track's `source` is its number in the clip's MIDI file."""
    summary = summarise(clip, Grid(clip, hints))
    places = {
        index: (len(clip.chunks) + index if track.chunk is None else track.chunk, track.channel)
        for index, track in enumerate(clip.tracks)
        if track.notes
    }
    numbers = {index: number for number, index in enumerate(sorted(places, key=places.__getitem__), 1)}
    for index, track in enumerate(summary["tracks"]):
        track["source"] = numbers.get(index)
        events = clip.controls(clip.tracks[index])
        track["bends"] = bends(events, clip.tracks[index].channel)
        track["controls"] = [
            [event.beat, *event.data[1:]]
            for event in events
            if event.data[0] & 0xF0 == CONTROL and event.data[1] in _HEARD_CONTROLS
        ]
    return summary | {"beats": clip.length}


def midi_json(clip: Clip) -> str:
    return base64.b64encode(clip.to_bytes()).decode()


def _file(text: object) -> Clip:
    return from_bytes(from_base64(text, "MIDI"))


def _clip(value: object, file: Clip | None) -> Clip:
    fields = check_object(value, _CLIP_FIELDS, _CLIP_FINDINGS)
    bpm, meter = read_field(fields, "bpm", _BPM), read_field(fields, "meter", values.meter)
    clip = file or replace(Clip.of((), bpm or DEFAULT_BPM, meter or DEFAULT_METER), resolution=_RESOLUTION)
    if (tempos := read_field(fields, "tempos", lambda rows: _changes(rows, _BPM))) and tempos != clip.tempos:
        clip = with_events(clip, TEMPO, [tempo_event(*change) for change in tempos.items()])
    if (meters := read_field(fields, "meters", lambda rows: _changes(rows, values.meter))) and meters != clip.meters:
        clip = with_events(clip, METER, [meter_event(*change) for change in meters.items()])
    if not file or "tracks" in fields:
        with blaming("tracks"):
            clip = with_tracks(*relabelled(clip, _tracks(fields.get("tracks"), clip.tracks)))
    return replace(clip, length=read_field(fields, "beats", values.number(0.25, limits.CLIP_BEATS)))


def _rows(value: object, width: int, shape: str) -> list[list[Any]]:
    if not isinstance(value, list) or not all(isinstance(row, list | tuple) and len(row) == width for row in value):
        raise DescantError(f"must be a list of {shape}")
    if len(value) > _MOST_EVENTS:
        raise DescantError(f"has {len(value):,} entries; the limit is {_MOST_EVENTS:,}")
    return value


def _changes(value: object, parse: values.Parser[T]) -> dict[float, T]:
    changes = {_BEAT(beat): parse(setting) for beat, setting in _rows(value, 2, "[beat, value]")}
    return {beat: changes[beat] for beat in sorted(changes)}


def _tracks(value: object, in_file: Sequence[Track]) -> list[tuple[Track, Track | None, bool]]:
    """Each with its source in the file, and whether it still needs a channel."""
    if not isinstance(value, list) or len(value) > limits.TRACKS:
        raise DescantError(f"must be a list of at most {limits.TRACKS:,} tracks")
    tracks, notes, unused = [], 0, dict(enumerate(in_file, 1))
    for index, entry in enumerate(value):
        with blaming(str(index)):
            fields = check_object(entry, _TRACK_FIELDS, _TRACK_FINDINGS)
            number = read_field(fields, "source", values.whole(1, len(in_file))) if in_file else None
            if number and number not in unused:
                raise DescantError("two tracks have the same source", "source")
            source = unused.pop(number) if number else None
            tracks.append((_track(fields, source), source, not source and fields.get("channel") is None))
        if (notes := notes + len(tracks[-1][0].notes)) > limits.NOTES:
            raise DescantError(f"there are more than {limits.NOTES:,} notes, the limit")
    return tracks


def _track(fields: Mapping[str, Any], source: Track | None) -> Track:
    with blaming("notes"):
        notes = source.notes if source and "notes" not in fields else _notes(fields.get("notes"))
    role = read_field(fields, "role", values.one_of(ROLES)) or ""
    role = role or ("drums" if read_field(fields, "drums", values.flag) else "")
    name = (read_field(fields, "name", values.text) or "").encode(errors="replace").decode()
    program = read_field(fields, "program", _SEVEN_BITS)
    if source:
        program = source.program if program is None else program
        return replace(source, notes=notes, name=name or source.name, program=program, role=role or source.role)
    channel = (read_field(fields, "channel", values.whole(1, 16)) or (DRUM_CHANNEL if role == "drums" else 0) + 1) - 1
    events = read_field(fields, "controls", lambda rows: _controls(rows, channel)) or ()
    return Track(notes, name, program, channel, role, events)


def _controls(value: object, channel: int) -> tuple[Event, ...]:
    rows = enumerate(_rows(value, 3, "[beat, controller, value]"))
    return tuple(
        sorted(
            Event(_BEAT(beat), order, bytes((CONTROL | channel, _SEVEN_BITS(number), _SEVEN_BITS(setting))))
            for order, (beat, number, setting) in rows
        )
    )


def _notes(value: object) -> list[Note]:
    try:
        table = np.array(value if value != [] else np.empty((0, 4)))
    except (ValueError, OverflowError):
        table = np.empty(0)
    if table.ndim != 2 or table.shape[1] != 4 or table.dtype.kind not in "iuf":
        raise DescantError("must be a list of [onset, duration, pitch, velocity]")
    if len(table) > limits.NOTES:
        raise DescantError(f"has {len(table):,} notes; the limit is {limits.NOTES:,}")
    low, high = (0, 0, 0, 1), (limits.CLIP_BEATS, limits.CLIP_BEATS, 127, 127)
    for row, column in np.argwhere(~((table >= low) & (table <= high)))[:1]:
        cause = f"the {Note._fields[column]} must be from {low[column]} to {high[column]:,}, not {table[row, column]:g}"
        raise DescantError(cause, str(row))
    return list(map(Note, *table[:, :2].T.astype(float).tolist(), *np.rint(table[:, 2:].T).astype(int).tolist()))
