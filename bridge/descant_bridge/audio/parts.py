"""A clip as its instruments hear it: in seconds, with the pedals worked into the lengths of the notes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from descant.arrays import Doubles
from descant.music.clip import Clip, Track
from descant.music.events import (
    BANK,
    BEND,
    CONTROL,
    DATA_ENTRY,
    NRPN,
    PROGRAM,
    RPN,
    SOSTENUTO,
    SUSTAIN,
    Event,
    note_table,
)

LONGEST_NOTE = 300  # seconds
_SHORTEST_NOTE = 0.02
_FAR = 1e13  # beats; the last tempo holds until here
_LAST_CHORD = 4  # seconds that a pedal which is never lifted holds the last notes
_RESET = 121  # the controller that resets the others
_MPE_BEND_RANGE = (101, 0), (100, 0), (6, 48)


class Setting(NamedTuple):
    second: float
    name: bytes  # a later setting of the same name replaces it
    messages: tuple[bytes, ...]  # on the first channel


class Part(NamedTuple):
    drums: bool
    notes: Doubles  # rows of start, end, pitch and velocity, by start; no two of one pitch overlap
    settings: list[Setting]  # in order


def parts_of(clip: Clip) -> list[Part]:
    beats = np.array([0, *clip.tempos, _FAR])
    seconds = partial(np.interp, xp=beats, fp=np.r_[0, np.cumsum(np.diff(beats) * 60 / clip.bpm_at(beats[:-1]))])
    parts = []
    for track, table, events in _instruments(clip):
        notes = np.column_stack([seconds(table[:, 0]), seconds(table[:, 0] + table[:, 1]), table[:, 2:]])
        times = np.ravel(seconds([event.beat for event in events])).tolist()
        settings = [Setting(0, bytes([PROGRAM]), (bytes([PROGRAM, track.program or 0]),))]
        settings += _settings(times, events, track.drums)
        held = [_held(notes, settings, pedal) for pedal in (SUSTAIN, SOSTENUTO)]
        notes[:, 1] = np.clip(np.maximum(*held), notes[:, 0] + _SHORTEST_NOTE, notes[:, 0] + LONGEST_NOTE)
        played = [setting for setting in settings if setting.name not in (_control(SUSTAIN), _control(SOSTENUTO))]
        parts.append(Part(track.drums, _restruck(notes), played))
    return parts


def duration(parts: Iterable[Part]) -> float:
    """In seconds, to the end of the last note."""
    return max(float(part.notes[:, 1].max()) for part in parts)


def _instruments(clip: Clip) -> Iterator[tuple[Track, Doubles, list[Event]]]:
    """Tracks with one channel and one stated program are one instrument, as a piano's two staves are."""
    groups = defaultdict(list)
    for index, track in enumerate(clip.tracks):
        if track.notes:
            instrument = index if track.program is None else (track.port, track.channel, track.program, track.drums)
            groups[instrument].append(track)
    for tracks in groups.values():
        first = tracks[0]
        events = sorted({event for track in tracks for event in clip.controls(track)})
        channels = defaultdict(list)
        for track in tracks:
            own = track.spellings.channels if track.spellings else {}
            for note in track.notes:
                channels[own.get(note, track.channel)].append(note)
        for channel, notes in channels.items():
            yield first, note_table(notes), _heard_on(channel, first.channel, events)


def _heard_on(channel: int, manager: int, events: Sequence[Event]) -> list[Event]:
    """An MPE member also follows the manager channel's pedals, volume and program, but has its own bend."""

    def is_shared(data: bytes) -> bool:
        return data[0] == PROGRAM | manager or (data[0] == CONTROL | manager and data[1] not in (*DATA_ENTRY, *RPN))

    opening = [Event(0, 0, _control(*pair)) for pair in _MPE_BEND_RANGE] * (channel != manager)
    return opening + [event for event in events if event.data[0] & 0x0F == channel or is_shared(event.data)]


def _settings(times: Sequence[float], events: Sequence[Event], drums: bool) -> Iterator[Setting]:
    """Each stands alone, so that playing can begin anywhere: a data entry carries the parameter that it is for."""
    parameter = dict.fromkeys(RPN, 127)
    for second, event in zip(times, events, strict=True):
        kind, *values = event.data
        message = bytes([kind & 0xF0, *(min(value, 127) for value in values)])
        if message[0] in (PROGRAM, BEND):
            yield Setting(second, message[:1], (message,))
        elif message[0] != CONTROL or (drums and message[1] == BANK):
            continue
        elif message[1] in RPN:
            parameter[message[1]] = message[2]
        elif message[1] in DATA_ENTRY:
            chosen = tuple(_control(*pair) for pair in parameter.items())
            yield Setting(second, b"".join([*chosen, message[:2]]), (*chosen, message))
        else:
            if message[1] in (*NRPN, _RESET):
                parameter = dict.fromkeys(RPN, 127)
            yield Setting(second, message[:2], (message,))


def _held(notes: Doubles, settings: Sequence[Setting], pedal: int) -> Doubles:
    """When each note ends under one pedal. The sostenuto holds only the keys that were down when it was pressed."""
    starts, ends = notes[:, 0], notes[:, 1]
    changes, down = [], False
    for second, name, messages in settings:
        if name in (_control(pedal), _control(_RESET)) and down != (name[1] == pedal and messages[0][2] >= 64):
            changes.append(second)
            down = not down
    changes += [max(changes[-1], ends.max()) + _LAST_CHORD] if down else []
    pressed, lifted = np.array([-1, -1, *changes]).reshape(-1, 2).T
    latest = np.searchsorted(pressed, ends) - 1
    caught = starts <= pressed[latest] if pedal == SOSTENUTO else True
    return np.where(caught, np.maximum(ends, lifted[latest]), ends)


def _restruck(notes: Doubles) -> Doubles:
    """A key that is struck while it sounds starts afresh, and lasts as long as either note would have."""
    notes = notes[np.lexsort((notes[:, 3], notes[:, 0], notes[:, 2]))]
    for key in np.split(notes, np.flatnonzero(np.diff(notes[:, 2])) + 1):
        key[:, 1] = np.minimum(np.maximum.accumulate(key[:, 1]), np.r_[key[1:, 0], np.inf])
    notes = notes[notes[:, 1] - notes[:, 0] > _SHORTEST_NOTE / 10]
    return notes[np.argsort(notes[:, 0], kind="stable")]


def _control(*values: int) -> bytes:
    return bytes([CONTROL, *values])
