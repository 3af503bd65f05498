"""A Clip to a MIDI file. What was read goes back to its own track, tick and order."""

import io
from collections.abc import Iterator, Sequence
from itertools import chain, repeat

import mido
import numpy as np
from mido.midifiles.meta import encode_variable_int

from descant.arrays import Ints
from descant.errors import DescantError
from descant.midi.smf import LONGEST_DELTA
from descant.music.clip import Clip, Track
from descant.music.events import END_OF_TRACK, FIRST, LAST, META, NOTE_OFF, NOTE_ON, PROGRAM, SYSEX, TRACK_NAME, Event

_LATEST = 1e12  # beats; ticks stay exact far past any real music


def write_midi(clip: Clip) -> bytes:
    chunks: list[tuple[Sequence[Event], list[Track]]] = [(events, []) for events in clip.chunks]
    for track in clip.tracks:
        if track.chunk is None:
            chunks.append((_set_up(track), []))
        chunks[-1 if track.chunk is None else track.chunk][1].append(track)
    file = mido.MidiFile(type=clip.file_type if len(chunks) == 1 else 1, ticks_per_beat=clip.resolution)
    file.tracks += (_messages(events, tracks, clip.resolution) for events, tracks in chunks)
    buffer = io.BytesIO()
    file.save(file=buffer)
    return buffer.getvalue()


def _set_up(track: Track) -> list[Event]:
    program = b"" if track.program is None else bytes((PROGRAM | track.channel, track.program))
    opening = filter(None, (TRACK_NAME + track.name.encode(errors="replace"), track.port, program))
    return [Event(0, FIRST - 4 + order, data) for order, data in enumerate(opening)]


def _messages(loose: Sequence[Event], tracks: Sequence[Track], resolution: int) -> Iterator[object]:
    """One track of the file. Made as mido asks for them, so that they never all exist at once."""
    every = [*loose, *chain.from_iterable(track.events for track in tracks)]
    events = [event for event in every if event.data != END_OF_TRACK]
    keys = np.concatenate([np.empty((0, 5), np.int64), *(_keys(track, resolution) for track in tracks)])
    ticks = np.r_[np.array([round(event.beat * resolution) for event in events], np.int64), keys[:, 0]]
    # Added keys that tie on both tick and order stay in the order of their notes.
    order = np.lexsort((np.r_[np.array([event.order for event in events], np.int64), keys[:, 1]], ticks))
    end = max(ticks.max(initial=0), round(max((event.beat for event in every), default=0) * resolution))
    *deltas, rest = np.diff(ticks[order], prepend=0, append=end).tolist()
    if max(deltas, default=0) > LONGEST_DELTA:
        raise DescantError("the clip has a rest longer than a MIDI file can hold")

    data = [_framed(event.data) for event in events] + keys[:, 2:].astype(np.uint8, order="C").view("V3")[:, 0].tolist()
    yield from map(_Verbatim, deltas, map(data.__getitem__, order.tolist()))
    yield mido.MetaMessage("end_of_track", time=min(rest, LONGEST_DELTA))


def _keys(track: Track, resolution: int) -> Ints:
    """Rows of tick, order, status, pitch and velocity: a track's note-ons, then its note-offs."""
    table = track.table
    if not (possible := ((table >= (0, 0, 0, 1)) & (table <= (_LATEST, _LATEST, 127, 127))).all(1)).all():
        raise DescantError(f"{track.label}: {track.notes[int(possible.argmin())]} cannot be written as MIDI")
    starts, ends = np.rint(np.cumsum(table[:, :2], 1) * resolution).astype(np.int64).T
    pitches, velocities = table[:, 2:].astype(np.int64).T

    # An added note ends before all else on its tick and starts after it, so it cuts no other short.
    rows = np.empty((len(table), 4), np.int64)
    rows[:] = LAST + 1, FIRST - 1, NOTE_OFF | track.channel, 64
    rows[ends == starts, 1] = LAST + 2
    if track.spellings:
        sources = _sources(track.notes, track.spellings.notes)
        rows[sources >= 0] = track.spellings.rows[sources[sources >= 0]]
    on_orders, off_orders, off_statuses, off_velocities = rows.T
    ons = np.column_stack([starts, on_orders, NOTE_ON | off_statuses & 0x0F, pitches, velocities])
    return np.concatenate([ons, np.column_stack([ends, off_orders, off_statuses, pitches, off_velocities])])


def _sources(notes: Sequence[object], originals: Sequence[object]) -> Ints:
    """Each note's index among the originals, or -1. Both are in order, and each original is taken once."""
    firsts = dict(zip(reversed(originals), range(len(originals) - 1, -1, -1), strict=True))
    sources = np.fromiter(map(firsts.get, notes, repeat(-1)), np.int64, len(notes))
    for twin in (np.flatnonzero((np.diff(sources) == 0) & (sources[1:] >= 0)) + 1).tolist():
        following = int(sources[twin - 1]) + 1
        sources[twin] = following if 0 < following < len(originals) and originals[following] == notes[twin] else -1
    return sources


def _framed(data: bytes) -> bytes:
    """With the length that meta and system-exclusive events carry in a file."""
    if data[0] < SYSEX:
        return data
    kind = 2 if data[0] == META else 1
    return data[:kind] + bytes(encode_variable_int(len(data) - kind)) + data[kind:]


class _Verbatim:
    """A message that mido writes as it is. Its own classes re-encode text and refuse unusual system-exclusives."""

    __slots__ = ("_data", "time")
    type = "verbatim"
    is_realtime = is_meta = False

    def __init__(self, delta: int, data: bytes) -> None:
        self.time, self._data = delta, data

    def bytes(self) -> bytes:
        return self._data
