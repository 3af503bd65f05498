"""Whole-clip edits: adding tracks, naming roles, and cutting pieces out."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from descant.errors import DescantError, blaming
from descant.music.clip import Clip, Track
from descant.music.events import (
    CONTROL,
    DATA_ENTRY,
    DEVICE_NAME,
    END_OF_TRACK,
    INSTRUMENT_NAME,
    KEY_SIGNATURE,
    LAST,
    METER,
    NOTE_ON,
    NRPN,
    PORT,
    RPN,
    SYSEX,
    TEMPO,
    TRACK_NAME,
    Event,
    setting_of,
)
from descant.music.parts import NewPart
from descant.music.roles import DRUM_CHANNEL

_LASTING = (TRACK_NAME, INSTRUMENT_NAME, PORT, DEVICE_NAME, TEMPO, METER, KEY_SIGNATURE)
_PARAMETER_CONTROLS = (*RPN, *NRPN, *DATA_ENTRY)  # these only make sense in their sequence


def find_tracks(clip: Clip, wanted: str) -> list[int]:
    """The indices of the tracks that numbers (from 1), a name, a role or an instrument stand for."""
    if (numbers := _numbers(wanted)) and min(numbers) >= 1 and max(numbers) <= len(clip.tracks):
        return [number - 1 for number in numbers]
    names = [(track.name, track.role, track.instrument or "") for track in clip.tracks]
    if found := [index for index, known in enumerate(names) if wanted.casefold() in map(str.casefold, known)]:
        return found
    listed = ", ".join(f"{number} {track.label}" for number, track in enumerate(clip.tracks[:20], 1))
    raise DescantError(f"there is no track {wanted!r}; the tracks are {listed}")


def _numbers(text: str) -> Sequence[int]:
    """Of "2", "1 3" or "1-3"."""
    if ends := re.fullmatch(r"(\d{1,4}) ?[-–] ?(\d{1,4})", text):
        return range(int(ends[1]), int(ends[2]) + 1)
    return list(map(int, text.split())) if re.fullmatch(r"\d{1,4}( +\d{1,4})*", text) else ()


def with_roles(clip: Clip, roles: Mapping[str, str]) -> Clip:
    """`roles` is keyed as `find_tracks` expects; the key "" stands for every track."""
    tracks = list(clip.tracks)
    for wanted, role in sorted(roles.items()):
        with blaming("role"):
            indices = find_tracks(clip, wanted) if wanted else range(len(tracks))
        for index in indices:
            tracks[index] = replace(tracks[index], role=role)
    return replace(clip, tracks=tuple(tracks))


def with_parts(clip: Clip, parts: Sequence[NewPart]) -> Clip:
    """The clip with an empty track for each part, on a channel that nothing else uses."""
    for part in parts:
        names = {track.name for track in clip.tracks}
        name = next(n for n in (f"{part.name} {i}".removesuffix(" 1") for i in range(1, 9999)) if n not in names)
        port, channel = _route(clip, part.role, part.program, part.name)
        kit = next((track.program for track in clip.tracks if track.channel == DRUM_CHANNEL and not track.port), 0)
        program = (kit or 0) if part.role == "drums" else part.program
        clip = replace(clip, tracks=(*clip.tracks, Track((), name, program, channel, part.role, port=port)))
        if port and part.role != "drums":
            remark = f"all 16 channels are taken, so {name} is on a further MIDI port, which simple players ignore"
            clip = replace(clip, remarks=(*clip.remarks, remark))
    return clip


def with_tracks(clip: Clip, tracks: Sequence[tuple[Track, bool]]) -> Clip:
    """The clip with other tracks, each with whether it is yet to be given a free channel."""
    routed = _keeping(clip, [track for track, unrouted in tracks if not unrouted])
    placed, ordered = iter(routed.tracks), []
    for track, unrouted in tracks:
        if unrouted:
            port, channel = _route(routed, track.role, track.program, track.label)
            events = [e._replace(data=bytes([e.data[0] & 0xF0 | channel]) + e.data[1:]) for e in track.events]
            track = replace(track, port=port, channel=channel, events=events)
            routed = replace(routed, tracks=(*routed.tracks, track))
        ordered.append(track if unrouted else next(placed))
    return replace(routed, tracks=tuple(ordered))


def with_events(clip: Clip, kind: bytes, events: Sequence[Event]) -> Clip:
    """The clip with another tempo map or meter map."""
    first, *rest = ([event for event in chunk if not event.data.startswith(kind)] for chunk in clip.chunks)
    return replace(clip, chunks=((*events, *first), *rest))


def with_resumed_meter(clip: Clip, events: Sequence[Event]) -> Clip:
    """The clip with a grid's `resumed_meter`, for music that goes on past its end."""
    return replace(clip, chunks=((*clip.chunks[0], *events), *clip.chunks[1:])) if events else clip


def only_new(clip: Clip) -> Clip:
    """The notes that the latest task wrote, with their first bar at beat 0."""
    start, end = clip.written or (0, 0)
    tracks = [replace(track, notes=[note for note in track.notes if note in track.new]) for track in clip.tracks]
    return excerpt(_keeping(clip, [track for track in tracks if track.notes]), start, end, early=start)


def split(clip: Clip) -> list[Clip]:
    """A clip for each track."""
    return [_keeping(clip, [track]) for track in clip.tracks if track.notes]


def excerpt(clip: Clip, start: float, end: float, early: float = 0) -> Clip:
    """The notes that begin from `start` to `end`, moved to beat 0, with the settings that were in force there.

    Notes up to `early` beats before `start` are taken too, and begin at 0.
    """

    def cut(track: Track) -> Track:
        notes = [note for note in track.notes if start - early <= note.onset < end]
        moved = {note: note._replace(onset=max(note.onset - start, 0.0)) for note in notes}
        return replace(
            track,
            notes=[moved[note] for note in notes],
            events=_events_between(track.events, start, end),
            new=frozenset(moved[note] for note in track.new if note in moved),
            spellings=None,
        )

    closing = Event(end - start, LAST, END_OF_TRACK)
    chunks = tuple((*_events_between(events, start, end), closing) for events in clip.chunks)
    length = clip.length and end - start
    written = clip.written and (max(clip.written[0] - start, 0), min(clip.written[1], end) - start)
    return replace(clip, tracks=tuple(map(cut, clip.tracks)), chunks=chunks, written=written, length=length)


def _events_between(events: Iterable[Event], start: float, end: float) -> tuple[Event, ...]:
    settings: dict[object, Event] = {}
    inside = []
    for event in sorted(events):
        data = event.data
        if event.beat <= start and (NOTE_ON + 15 < data[0] <= SYSEX or data[:2] in _LASTING):
            in_sequence = data[0] == SYSEX or (data[0] & 0xF0 == CONTROL and data[1] in _PARAMETER_CONTROLS)
            settings[event if in_sequence else setting_of(event)] = event._replace(beat=0.0)
        elif start <= event.beat <= end and data != END_OF_TRACK:
            inside.append(event._replace(beat=event.beat - start))
    return (*settings.values(), *inside)


def _keeping(clip: Clip, tracks: Sequence[Track]) -> Clip:
    """The clip with only these tracks, and without the file tracks that the others leave empty."""
    abandoned = {track.chunk for track in clip.tracks} - {track.chunk for track in tracks}
    moved = {old: new for new, old in enumerate(i for i in range(len(clip.chunks)) if not i or i not in abandoned)}
    chunks = [list(clip.chunks[old]) for old in moved]
    if 0 in abandoned:
        chunks[0] = [event for event in chunks[0] if event.data[:2] not in (TRACK_NAME, INSTRUMENT_NAME)]
    for old in sorted(set(range(len(clip.chunks))) - set(moved)):
        chunks[0] += (event for event in clip.chunks[old] if event.data[:2] in (TEMPO, METER))
    kept = tuple(replace(track, chunk=None if track.chunk is None else moved[track.chunk]) for track in tracks)
    return replace(clip, tracks=kept, chunks=tuple(map(tuple, chunks)))


def _route(clip: Clip, role: str, program: int | None, name: str) -> tuple[bytes, int]:
    """A free port and channel for a part."""
    taken = {(track.port, track.channel) for track in clip.tracks}
    taken |= {(track.port, event.data[0] & 0x0F) for track in clip.tracks for event in track.events}  # by MPE
    programs = {track.channel: track.program for track in clip.tracks if not track.port}
    loose = Counter(event.data[0] & 0x0F for events in clip.chunks for event in events if event.data[0] < SYSEX)
    channels = [DRUM_CHANNEL] if role == "drums" else [c for c in range(16) if c != DRUM_CHANNEL]
    # A player that ignores ports shares the channel, so prefer one that already plays this program.
    channels.sort(key=lambda channel: (programs.get(channel, program) != program, loose[channel]))
    ports = [b"", *(PORT + bytes([number]) for number in range(1, 128))]
    if not (route := next(((port, c) for port in ports for c in channels if (port, c) not in taken), None)):
        raise DescantError(f"no channel is free for {name}")
    return route
