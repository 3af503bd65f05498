"""Turns notes into MIDI messages, sees to it that each one ends, and keeps a record of the jam."""

import math
from array import array
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from descant import limits
from descant.music.clip import Track
from descant.music.events import CONTROL, NOTE_OFF, NOTE_ON, PROGRAM, SUSTAIN, Event, Note

_ALL_NOTES_OFF = 123


class Message(NamedTuple):
    beat: float
    data: bytes  # a MIDI message


class _Sounding(NamedTuple):
    track: str
    onset: float
    end: float
    velocity: int


class Hands:
    def __init__(self) -> None:
        self.messages: list[Message] = []  # for the caller to take
        self.sounding: dict[tuple[int, int], _Sounding] = {}  # by channel and pitch
        self._tracks: dict[str, Track] = {}
        self._notes: dict[str, array[float]] = {}  # four numbers a note, since a jam may go on for hours
        self._pedal: list[Event] = []
        self._count = 0

    @property
    def next_end(self) -> float:
        return min((note.end for note in self.sounding.values()), default=math.inf)

    def set_up(self, track: Track, beat: float) -> None:
        self.enrol(track)
        self.messages.append(Message(beat, bytes((PROGRAM | track.channel, track.program or 0))))

    def enrol(self, track: Track) -> None:
        self._tracks.setdefault(track.name, track)
        self._notes.setdefault(track.name, array("d"))

    def strike(self, track: Track, note: Note, at_once: int = 128) -> None:
        self.release_due(note.onset)
        self.release([(track.channel, note.pitch)], note.onset)
        held = [key for key in self.sounding if key[0] == track.channel]
        self.release(held[: max(len(held) + 1 - at_once, 0)], note.onset)
        self.sounding[track.channel, note.pitch] = _Sounding(track.name, note.onset, note.end, note.velocity)
        self.messages.append(Message(note.onset, bytes((NOTE_ON | track.channel, note.pitch, note.velocity))))

    def release(self, keys: Iterable[tuple[int, int]], beat: float) -> None:
        for channel, pitch in keys:
            if note := self.sounding.pop((channel, pitch), None):
                end = max(beat, note.onset)
                self.messages.append(Message(end, bytes((NOTE_OFF | channel, pitch, 64))))
                self.record(note.track, Note(note.onset, end - note.onset, pitch, note.velocity))

    def release_due(self, beat: float) -> None:
        for end, key in sorted((note.end, key) for key, note in self.sounding.items() if note.end <= beat):
            self.release([key], end)

    def panic(self, beat: float) -> None:
        self.release(list(self.sounding), beat)
        for channel in range(16):
            self.messages += (Message(beat, bytes((CONTROL | channel, kind, 0))) for kind in (SUSTAIN, _ALL_NOTES_OFF))

    def record(self, track: str, note: Note) -> None:
        if note.end > 0 and track in self._notes and self._count < limits.NOTES:
            self._notes[track].extend(_from_the_start(note))
            self._count += 1

    def record_pedal(self, beat: float, down: bool) -> None:
        if len(self._pedal) < limits.NOTES:
            self._pedal.append(Event(max(beat, 0.0), len(self._pedal), bytes((CONTROL, SUSTAIN, 127 * down))))

    def recorded(self, unfinished: Iterable[tuple[str, Note]], beat: float) -> list[Track]:
        """The tracks that have played, the musician's first. Notes that still sound end at `beat`."""
        notes = {
            name: [Note(onset, length, int(pitch), int(velocity)) for onset, length, pitch, velocity in rows]
            for name, numbers in self._notes.items()
            for rows in [zip(*[iter(numbers)] * 4, strict=True)]
        }
        ours = [(n.track, Note(n.onset, beat - n.onset, pitch, n.velocity)) for (_, pitch), n in self.sounding.items()]
        for name, note in (*unfinished, *ours):
            if name in notes and note.duration > 0 and note.end > 0:
                notes[name].append(_from_the_start(note))
        return [
            replace(track, notes=notes[name], events=() if number else tuple(self._pedal))
            for number, (name, track) in enumerate(self._tracks.items())
            if notes[name]
        ]


def _from_the_start(note: Note) -> Note:
    """A note struck during the count-in is saved from the first downbeat."""
    return note._replace(onset=0.0, duration=note.end) if note.onset < 0 else note
