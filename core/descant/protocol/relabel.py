"""Carries a track's new name or instrument into the events of the file that it came from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from descant.music.clip import Clip, Track
from descant.music.events import FIRST, PROGRAM, TRACK_NAME, Event, port_of


def relabelled(clip: Clip, tracks: Sequence[tuple[Track, Track | None, bool]]) -> tuple[Clip, list[tuple[Track, bool]]]:
    """From each track with its source and whether it needs a channel, the arguments of `with_tracks`."""
    chunks, placed = list(clip.chunks), []
    for track, source, unrouted in tracks:
        if source and (track.name, track.program) != (source.name, source.program):
            others = [other for other in clip.tracks if other is not source]
            if track.program != source.program:
                change = bytes((PROGRAM | track.channel, track.program or 0))
                # On a shared channel, the other track would change its sound too.
                unrouted = not track.drums and any((o.port, o.channel) == (track.port, track.channel) for o in others)
                track = replace(track, events=_with_program(track.events, change))
                if not any(event.data == change for event in track.events):
                    track = replace(track, events=[Event(0, FIRST, change), *track.events])
                if not unrouted:
                    chunks = [
                        _with_program(chunk, change) if port_of(chunk) == track.port else chunk for chunk in chunks
                    ]
            if unrouted or (track.name != source.name and any(other.chunk == source.chunk for other in others)):
                track = replace(track, chunk=None, spellings=None if unrouted else track.spellings)
            elif track.name != source.name and track.chunk is not None:
                kept = [event for event in chunks[track.chunk] if not event.data.startswith(TRACK_NAME)]
                chunks[track.chunk] = [Event(0, FIRST, TRACK_NAME + track.name.encode()), *kept]
        placed.append((track, unrouted))
    return replace(clip, chunks=tuple(chunks)), placed


def _with_program(events: Iterable[Event], change: bytes) -> list[Event]:
    return [event._replace(data=change) if event.data[0] == change[0] else event for event in events]
