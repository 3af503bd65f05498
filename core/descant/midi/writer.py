"""A Clip to a MIDI file. What was read goes back to its own track, tick and order."""

import io
from collections.abc import Iterable

import mido
from mido.midifiles.meta import encode_variable_int

from descant.errors import DescantError
from descant.music.clip import Clip, Track
from descant.music.events import END_OF_TRACK, FIRST, LAST, META, NOTE_OFF, NOTE_ON, PROGRAM, SYSEX, TRACK_NAME, Event

_Listed = tuple[int, int, bytes]  # tick, order, data


def write_midi(clip: Clip) -> bytes:
    chunks = [_listed(events, clip.resolution) for events in clip.chunks]
    for track in clip.tracks:
        if track.chunk is None:
            chunks.append(_listed(_set_up(track), clip.resolution))
        chunks[-1 if track.chunk is None else track.chunk] += _played(track, clip.resolution)
    file = mido.MidiFile(type=clip.file_type if len(chunks) == 1 else 1, ticks_per_beat=clip.resolution)
    file.tracks += map(_messages, chunks)
    buffer = io.BytesIO()
    file.save(file=buffer)
    return buffer.getvalue()


def _listed(events: Iterable[Event], resolution: int) -> list[_Listed]:
    return [(round(beat * resolution), order, data) for beat, order, data in events]


def _set_up(track: Track) -> list[Event]:
    program = b"" if track.program is None else bytes((PROGRAM | track.channel, track.program))
    opening = filter(None, (TRACK_NAME + track.name.encode(), track.port, program))
    return [Event(0, FIRST - 4 + order, data) for order, data in enumerate(opening)]


def _played(track: Track, resolution: int) -> list[_Listed]:
    listed = _listed(track.events, resolution)
    on_status, off_status = NOTE_ON | track.channel, NOTE_OFF | track.channel
    previous, twin = None, 0
    for note in track.notes:
        onset, duration, pitch, velocity = note
        if not (onset >= 0 and duration >= 0 and 0 <= pitch < 128 and 0 < velocity < 128):
            raise DescantError(f"{track.label}: {note} cannot be written as MIDI")
        start, end = round(onset * resolution), round((onset + duration) * resolution)
        previous, twin = note, twin + 1 if note == previous else 0
        if twin < len(spellings := track.spellings.get(note, ())):
            on_order, off_order, off = spellings[twin]
        else:
            on_order, off_order = LAST + 1, FIRST - 1 if end > start else LAST + 2
            off = bytes((off_status, pitch, 64))
        listed += (start, on_order, bytes((on_status, pitch, velocity))), (end, off_order, off)
    return listed


def _messages(listed: list[_Listed]) -> list[object]:
    listed.sort()
    messages: list[object] = []
    now = 0
    for tick, _, data in listed:
        if data != END_OF_TRACK:
            messages.append(_Verbatim(tick - now, data))
            now = tick
    return [*messages, mido.MetaMessage("end_of_track", time=listed[-1][0] - now if listed else 0)]


class _Verbatim:
    """A message that mido writes as it is. Its own classes re-encode text and refuse unusual system-exclusives."""

    __slots__ = ("_data", "is_meta", "time")
    type = "verbatim"
    is_realtime = False

    def __init__(self, delta: int, data: bytes) -> None:
        self.time, self.is_meta = delta, data[0] >= SYSEX
        if self.is_meta:
            kind = 2 if data[0] == META else 1
            data = data[:kind] + bytes(encode_variable_int(len(data) - kind)) + data[kind:]
        self._data = data

    def bytes(self) -> bytes:
        return self._data
