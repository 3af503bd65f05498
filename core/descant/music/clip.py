"""The musician's music, exactly as they made it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from descant.arrays import Doubles, Flags
from descant.errors import DescantError
from descant.files import PathLike, write_whole
from descant.music.events import (
    CONTROL,
    METER,
    SUSTAIN,
    SYSEX,
    TEMPO,
    Event,
    Meter,
    Note,
    Spellings,
    meter_event,
    note_table,
    port_of,
    tempo_event,
)
from descant.music.instruments import PROGRAM_NAMES
from descant.music.roles import DRUM_CHANNEL, infer_role, keyswitches

DEFAULT_BPM, SLOWEST_BPM, FASTEST_BPM = 120.0, 20, 400
DEFAULT_METER = (4, 4)


@dataclass(frozen=True)
class Track:
    """One part: the notes of one channel in one track of a file, or of all its channels if it is MPE."""

    notes: Sequence[Note] = field(repr=False)
    name: str = ""
    program: int | None = None  # General MIDI, from 0
    channel: int = 0  # from 0
    role: str = ""  # melody, bass, chords or drums; inferred when left empty
    events: Sequence[Event] = field(default=(), repr=False)  # its channel's other events
    new: frozenset[Note] = field(default=frozenset(), repr=False, compare=False)  # written by the latest task
    port: bytes = field(default=b"", repr=False)  # the event that routes it; empty for the first port
    chunk: int | None = field(default=None, repr=False)  # its index in Clip.chunks; None gets a file track of its own
    spellings: Spellings | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", tuple(sorted(self.notes)))
        if not self.role:
            role = infer_role(self.table, self.name, self.program, self.channel == DRUM_CHANNEL)
            object.__setattr__(self, "role", role)

    @cached_property
    def table(self) -> Doubles:
        return note_table(self.notes)

    @cached_property
    def audible(self) -> Flags:
        """Which notes make a sound: all but a pitched track's keyswitches."""
        return np.ones(len(self.notes), bool) if self.drums else ~keyswitches(self.table, self.program)

    @property
    def drums(self) -> bool:
        return self.role == "drums"

    @property
    def instrument(self) -> str | None:
        return "Drums" if self.drums else None if self.program is None else PROGRAM_NAMES[self.program]

    @property
    def label(self) -> str:
        return self.name or self.instrument or self.role


@dataclass(frozen=True)
class Clip:
    tracks: Sequence[Track]
    chunks: Sequence[Sequence[Event]] = field(default=(), repr=False)  # by file track, the events of no Track
    resolution: int = 480  # ticks a beat, when saved
    file_type: int = 1
    # In beats, as a DAW states it: the bars end here, whatever the notes do, and the grid is trusted.
    length: float | None = None
    written: tuple[float, float] | None = field(default=None, compare=False)  # the latest task's first and last beat
    remarks: tuple[str, ...] = field(default=(), compare=False)  # what the musician should know about it

    @classmethod
    def of(cls, tracks: Sequence[Track] = (), bpm: float = DEFAULT_BPM, meter: Meter = DEFAULT_METER) -> "Clip":
        return cls(tuple(tracks), ((tempo_event(0, bpm), meter_event(0, meter)),))

    @cached_property
    def tempos(self) -> Mapping[float, float]:
        """Beats a minute, from each beat where it is set."""
        return {event.beat: 60e6 / int.from_bytes(event.data[2:5]) for event in self._global(TEMPO)}

    @cached_property
    def meters(self) -> Mapping[float, Meter]:
        return {event.beat: (event.data[2], 1 << event.data[3]) for event in self._global(METER)}

    def bpm_at(self, beats: np.typing.ArrayLike) -> Doubles:
        changes = np.searchsorted(list(self.tempos), np.asarray(beats), "right")
        return np.array([DEFAULT_BPM, *self.tempos.values()])[changes]

    def controls(self, track: Track) -> list[Event]:
        """The events on a track's channel, with those that the file keeps on a track of their own."""
        return sorted([*track.events, *self._detached.get((track.port, track.channel), ())])

    def pedal(self, track: Track) -> list[tuple[float, bool]]:
        """The beats at which a track's sustain pedal is set, and whether it is down from each."""
        sustain = bytes((CONTROL | track.channel, SUSTAIN))
        return [(event.beat, event.data[2] >= 64) for event in self.controls(track) if event.data[:2] == sustain]

    def to_bytes(self) -> bytes:
        """The clip as a standard MIDI file."""
        from descant.midi.writer import write_midi  # it imports this module

        return write_midi(self)

    def save(self, path: PathLike) -> None:
        write_whole({Path(path): self.to_bytes()})

    def require_notes(self) -> None:
        if not any(track.notes for track in self.tracks):
            raise DescantError("the clip has no notes")

    def _global(self, kind: bytes) -> list[Event]:
        found = (event for chunk in self.chunks for event in chunk if event.data.startswith(kind))
        return sorted(found, key=lambda event: event.beat)

    @cached_property
    def _detached(self) -> Mapping[tuple[bytes, int], list[Event]]:
        found: dict[tuple[bytes, int], list[Event]] = {}
        for chunk in self.chunks:
            port = port_of(chunk)
            for event in chunk:
                if event.data[0] < SYSEX:
                    found.setdefault((port, event.data[0] & 0x0F), []).append(event)
        return found


def nearest_bpm(bpm: float) -> float:
    """A file or a DAW may have a tempo that the `bpm` option refuses."""
    return min(max(bpm, SLOWEST_BPM), FASTEST_BPM)
