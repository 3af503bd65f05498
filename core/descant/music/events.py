"""Notes, and the other MIDI events that travel with them. All times are in beats (quarter notes)."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from descant.arrays import Doubles, Ints

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, PRESSURE, BEND, SYSEX, META = 0x80, 0x90, 0xB0, 0xC0, 0xD0, 0xE0, 0xF0, 0xFF
TRACK_NAME, INSTRUMENT_NAME, DEVICE_NAME, PORT = b"\xff\x03", b"\xff\x04", b"\xff\x09", b"\xff\x21"
END_OF_TRACK, TEMPO, METER, KEY_SIGNATURE = b"\xff\x2f", b"\xff\x51", b"\xff\x58", b"\xff\x59"
BANK, VOLUME, EXPRESSION, SUSTAIN, SOSTENUTO = 0, 7, 11, 64, 66
# Controllers that choose a parameter, such as the bend's range, and that then set it. Each pair is coarse, then fine.
RPN, NRPN, DATA_ENTRY = (101, 100), (99, 98), (6, 38)

# Events of one tick keep their order in the file. Added ones go before or after all of those.
FIRST, LAST = -1, 1 << 40

Meter = tuple[int, int]


class Note(NamedTuple):
    onset: float
    duration: float  # while the key is down; the pedal is an event
    pitch: int  # 60 is middle C, written C4
    velocity: int = 96

    @property
    def end(self) -> float:
        return self.onset + self.duration


class Event(NamedTuple):
    beat: float
    order: int
    data: bytes  # as in a file, less the length that meta and system-exclusive events carry there


class Spellings(NamedTuple):
    """How notes stood in their file, so that they can be written back the same way."""

    notes: Sequence[Note]  # in order
    rows: Ints  # for each: the orders of its note-on and its note-off, and the note-off's status and velocity

    @property
    def channels(self) -> dict[Note, int]:
        """Each note of an MPE track has one of its own, and bends with that."""
        return dict(zip(self.notes, (self.rows[:, 2] & 0x0F).tolist(), strict=True))


def note_table(notes: Iterable[Note]) -> Doubles:
    """Notes as rows of onset, duration, pitch and velocity."""
    return np.fromiter(chain.from_iterable(notes), float).reshape(-1, 4)


def tempo_event(beat: float, bpm: float) -> Event:
    return Event(beat, FIRST, TEMPO + round(60e6 / bpm).to_bytes(3))


def meter_event(beat: float, meter: Meter) -> Event:
    return Event(beat, FIRST, METER + bytes([meter[0], meter[1].bit_length() - 1, 24, 8]))


def setting_of(event: Event) -> bytes:
    """What an event sets: a later event with the same answer replaces it."""
    return event.data[: 1 if event.data[0] & 0xF0 in (PROGRAM, PRESSURE, BEND) else 2]


def port_of(events: Iterable[Event]) -> bytes:
    """The event that routes a file track to a port or device. Empty for the first port."""
    port = next((event.data for event in events if event.data[:2] in (PORT, DEVICE_NAME)), b"")
    return b"" if port == PORT + b"\0" else port


def bar_length(meter: Meter) -> float:
    """In quarter notes."""
    return 4 * meter[0] / meter[1]
