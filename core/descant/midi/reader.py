"""A MIDI file to a Clip: pairs notes, and parts them into tracks by channel."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from descant import limits
from descant.errors import DescantError
from descant.files import PathLike
from descant.midi.channels import Channels
from descant.midi.smf import RawFile, Timed, split
from descant.music.clip import Clip, Track
from descant.music.events import (
    DEVICE_NAME,
    END_OF_TRACK,
    INSTRUMENT_NAME,
    LAST,
    NOTE_OFF,
    NOTE_ON,
    PORT,
    SYSEX,
    TEMPO,
    TRACK_NAME,
    Event,
    Note,
    Spelling,
    note_table,
    port_of,
)
from descant.music.roles import infer_role

_FINEST_NEEDED = 96  # ticks a beat that new notes need
_SMPTE_RESOLUTION = 9600

_Listed = tuple[int, int, bytes]  # tick, order in the file track, data


def load(path: PathLike) -> Clip:
    """Read a MIDI file."""
    try:
        with Path(path).open("rb") as file:
            return from_bytes(file.read(limits.FILE_BYTES + 1))
    except OSError as error:
        raise DescantError(f"{path}: cannot read: {error.strerror}") from error
    except DescantError as error:
        raise DescantError(f"{path}: {error}") from None


def from_bytes(data: bytes) -> Clip:
    """Read the contents of a MIDI file."""
    if len(data) > limits.FILE_BYTES:
        raise DescantError(f"the file is larger than {limits.FILE_BYTES:,} bytes, the limit")
    file = split(data)
    if file.file_type == 2:
        file = _end_to_end(file)
    if file.division < 0:
        file = _in_beats(file)
    notes = sum(data[0] & 0xF0 == NOTE_ON and data[2] > 0 for track in file.tracks for _, data in track)
    if not notes:
        raise DescantError(file.remarks[0].partition(";")[0] if file.remarks else "the file has no notes")
    if notes > limits.NOTES:
        raise DescantError(f"the file has {notes:,} notes; the limit is {limits.NOTES:,}")

    chunks = [_Chunk(events, file.division) for track in file.tracks for events in _by_port(track)]
    if sum(len(chunk.parts) for chunk in chunks) > limits.TRACKS:
        raise DescantError(f"the file has more than {limits.TRACKS:,} tracks, the limit")
    channels = Channels()
    for chunk in chunks:
        for events in (chunk.events, *(part.events for part in chunk.parts.values())):
            channels.add(chunk.port, events)
    return Clip(
        tracks=tuple(track for index, chunk in enumerate(chunks) for track in chunk.tracks(index, channels)),
        chunks=tuple(tuple(chunk.events) for chunk in chunks),
        resolution=file.division * -(-_FINEST_NEEDED // file.division),
        file_type=file.file_type,
        remarks=tuple(file.remarks),
    )


def _end_to_end(file: RawFile) -> RawFile:
    """The tracks of a type 2 file are patterns, played one after another."""
    joined: list[Timed] = []
    start = 0
    for track in file.tracks:
        joined += [(start + tick, data) for tick, data in track[:-1]]
        start += track[-1][0]
    return replace(file, file_type=0, tracks=[[*joined, (start, END_OF_TRACK)]])


def _in_beats(file: RawFile) -> RawFile:
    """SMPTE ticks are fractions of a second; the file's tempos turn them into beats."""
    frames = -(file.division >> 8)
    microseconds = 1e6 / (29.97 if frames == 29 else frames) / (file.division & 0xFF)
    tempos = {tick: int.from_bytes(data[2:5]) for track in file.tracks for tick, data in track if data[:2] == TEMPO}
    moved, beat, previous, tempo = {}, 0.0, 0, 500_000
    for tick in sorted({tick for track in file.tracks for tick, _ in track}):
        beat += (tick - previous) * microseconds / tempo
        moved[tick], previous, tempo = round(beat * _SMPTE_RESOLUTION), tick, tempos.get(tick, tempo)
    tracks = [[(moved[tick], data) for tick, data in track] for track in file.tracks]
    return replace(file, division=_SMPTE_RESOLUTION, tracks=tracks)


def _by_port(track: list[Timed]) -> list[list[Timed]]:
    """A track that switches ports holds several instruments, so it becomes one track a port."""
    routing = {data for _, data in track if data[:2] in (PORT, DEVICE_NAME)}
    if len(routing) == len({data[:2] for data in routing}):
        return [track]
    routed: dict[bytes, list[Timed]] = defaultdict(list)
    port = b""
    for event in track[:-1]:
        port = event[1] if event[1] in routing else port
        routed[port].append(event)
    return [[*events, track[-1]] for events in routed.values()]


@dataclass
class _Part:
    spellings: dict[Note, list[Spelling]] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)


class _Chunk:
    """One track of the file, sorted into a part for each channel with notes, and the remaining events."""

    def __init__(self, timed: list[Timed], division: int) -> None:
        ons: dict[int, list[_Listed]] = defaultdict(list)  # by channel and pitch
        offs: dict[int, list[_Listed]] = defaultdict(list)
        others: list[_Listed] = []
        for order, (tick, data) in enumerate(timed):
            if (status := data[0]) >= 0xA0:
                others.append((tick, order, data))
            else:
                (ons if status >= NOTE_ON and data[2] else offs)[status << 7 & 0x780 | data[1]].append(
                    (tick, order, data)
                )

        self.parts: dict[int, _Part] = defaultdict(_Part)
        for key in sorted(ons):
            spellings = self.parts[key >> 7].spellings
            unreleased = (timed[-1][0], LAST, bytes((NOTE_OFF | key >> 7, key & 0x7F, 64)))
            for (start, on_order, on), (end, off_order, off) in _pairs(ons[key], offs.pop(key, []), unreleased, others):
                note = Note(start / division, (end - start) / division, on[1], on[2])
                spellings.setdefault(note, []).append(Spelling(on_order, off_order, off))
        others += [stray for strays in offs.values() for stray in strays]

        self.events: list[Event] = []
        for tick, order, data in sorted(others):
            part = self.parts.get(data[0] & 0x0F) if data[0] < SYSEX else None
            (part or self).events.append(Event(tick / division, order, data))
        self.port = port_of(self.events)

    def tracks(self, index: int, channels: Channels) -> Iterator[Track]:
        name = self._text(TRACK_NAME) or self._text(INSTRUMENT_NAME)
        # A name over several channels is the title of the piece, and says nothing about any one of them.
        alone = len(self.parts) == 1
        hint = f"{name} {self._text(INSTRUMENT_NAME)}" if alone else ""
        for channel, part in self.parts.items():
            notes = sorted(note for note, spellings in part.spellings.items() for _ in spellings)
            program = channels.program(self.port, channel, notes[0].onset, part.events)
            role = infer_role(note_table(notes), hint, program, channels.is_kit(self.port, channel, notes[0].onset))
            yield Track(
                notes, name if alone else "", program, channel, role, tuple(part.events),
                port=self.port, chunk=index, spellings=part.spellings,
            )  # fmt: skip

    def _text(self, kind: bytes) -> str:
        data = next((event.data[2:] for event in self.events if event.data.startswith(kind)), b"")
        return data.decode(errors="replace").partition("\0")[0].strip()


def _pairs(
    ons: list[_Listed], offs: list[_Listed], unreleased: _Listed, strays: list[_Listed]
) -> Iterator[tuple[_Listed, _Listed]]:
    """One pitch's note-ons with their note-offs, first with first. Offs that end nothing go to `strays`."""
    at = 0
    for index, on in enumerate(ons):
        # An off listed just before its on is a note of no length, unless there are offs to spare.
        while at < len(offs) and offs[at] < on and (offs[at][0] < on[0] or len(offs) - at > len(ons) - index):
            strays.append(offs[at])
            at += 1
        yield on, offs[at] if at < len(offs) else unreleased
        at += 1
    strays += offs[at:]
