"""A MIDI file to a Clip: its notes, parted into tracks by channel, and every other event beside them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from descant import limits
from descant.arrays import Ints
from descant.errors import DescantError
from descant.files import PathLike
from descant.midi.channels import Channels
from descant.midi.pairing import pair, pressed
from descant.midi.smf import ORDER, PITCH, STATUS, TICK, TOO_MANY_TRACKS, VELOCITY, Listed, RawFile, RawTrack, split
from descant.music.clip import Clip, Track
from descant.music.events import (
    BEND,
    DEVICE_NAME,
    END_OF_TRACK,
    INSTRUMENT_NAME,
    PORT,
    PRESSURE,
    PROGRAM,
    SYSEX,
    TEMPO,
    TRACK_NAME,
    Event,
    Note,
    Spellings,
    port_of,
)
from descant.music.roles import infer_role

_FINEST_NEEDED = 96  # ticks a beat that new notes need
_SMPTE_RESOLUTION = 9600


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
    notes = [int(pressed(track.keys).sum()) for track in file.tracks]
    if not sum(notes):
        raise DescantError(file.remarks[0].partition(";")[0] if file.remarks else "the file has no notes")
    if sum(notes) > limits.NOTES:
        raise DescantError(f"the file has {sum(notes):,} notes; the limit is {limits.NOTES:,}")
    if file.file_type == 2:
        file = _end_to_end(file)
    if file.division < 0:
        file = _in_beats(file)

    chunks = []
    for routed in (routed for track in file.tracks for routed in _by_port(track)):
        chunks.append(_Chunk(routed, file.division))
        if len(chunks) > limits.TRACKS:
            raise DescantError(TOO_MANY_TRACKS)
    if sum(len(chunk.parts) for chunk in chunks) > limits.TRACKS:
        raise DescantError(TOO_MANY_TRACKS)
    channels = Channels((chunk.port, events) for chunk in chunks for events in (chunk.events, *chunk.parts.values()))
    return Clip(
        tracks=tuple(track for index, chunk in enumerate(chunks) for track in chunk.tracks(index, channels)),
        chunks=tuple(tuple(chunk.events) for chunk in chunks),
        resolution=file.division * -(-_FINEST_NEEDED // file.division),
        file_type=file.file_type,
        remarks=tuple(file.remarks),
    )


def _end_to_end(file: RawFile) -> RawFile:
    """The tracks of a type 2 file are patterns, played one after another."""
    keys, events, start = [], [], 0
    for track in file.tracks:
        *others, (length, last, _) = track.events
        keys.append(track.keys + np.array([start, 0, 0, 0, 0]))
        events += [(start + tick, order, data) for tick, order, data in others]
        start += length
    return replace(file, file_type=0, tracks=[RawTrack(np.concatenate(keys), [*events, (start, last, END_OF_TRACK)])])


def _in_beats(file: RawFile) -> RawFile:
    """SMPTE ticks are fractions of a second; the file's tempos turn them into beats."""
    frames = -(file.division >> 8)
    microseconds = 1e6 / (29.97 if frames == 29 else frames) / (file.division & 0xFF)
    events = [event for track in file.tracks for event in track.events]
    tempos = {0: 500_000} | {tick: int.from_bytes(data[2:5]) for tick, _, data in events if data[:2] == TEMPO}
    changes, lengths = np.array(sorted(tempos.items()), np.int64).T
    changes = np.r_[changes, max(events)[0] + 1]
    beats = np.r_[0, np.cumsum(np.diff(changes) * microseconds / lengths)]
    if beats[-1] > limits.CLIP_BEATS:
        raise DescantError(f"the clip lasts {beats[-1]:,.0f} beats; the limit is {limits.CLIP_BEATS:,}")

    def moved(ticks: Ints) -> Ints:
        return np.rint(np.interp(ticks, changes, beats) * _SMPTE_RESOLUTION).astype(np.int64)

    tracks = []
    for keys, others in file.tracks:
        ticks, *rest = zip(*others, strict=True)
        others = list(zip(moved(np.array(ticks)).tolist(), *rest, strict=True))
        tracks.append(RawTrack(np.column_stack([moved(keys[:, TICK]), keys[:, ORDER:]]), others))
    return replace(file, division=_SMPTE_RESOLUTION, tracks=tracks)


def _by_port(track: RawTrack) -> list[RawTrack]:
    """A track that switches ports holds several instruments, so it becomes one track a port."""
    switches = [(order, data) for _, order, data in track.events if data[:2] in (PORT, DEVICE_NAME)]
    routes = dict.fromkeys(data for _, data in switches)
    if len(routes) == len({data[:2] for data in routes}):
        return [track]
    if len(routes) > limits.TRACKS:
        raise DescantError(TOO_MANY_TRACKS)
    numbers = {data: number for number, data in enumerate(routes)}
    ports = np.array([0, *(numbers[data] for _, data in switches)])  # what comes before any switch joins the first

    def ports_at(orders: np.typing.ArrayLike) -> Ints:
        return ports[np.searchsorted([order for order, _ in switches], orders, "right")]

    *others, closing = track.events
    events: list[list[Listed]] = [[] for _ in routes]
    for port, event in zip(ports_at([order for _, order, _ in others]).tolist(), others, strict=True):
        events[port].append(event)
    key_ports = ports_at(track.keys[:, ORDER])
    return [RawTrack(track.keys[key_ports == port], [*listed, closing]) for port, listed in enumerate(events)]


class _Chunk:
    """One track of the file, sorted into a part for each channel with notes, and the remaining events."""

    def __init__(self, track: RawTrack, division: int) -> None:
        self._division = division
        self._ons, self._offs, strays = pair(track)
        self._channels = self._ons[:, STATUS] & 0x0F
        counts = Counter(self._channels.tolist())
        self._mpe = _is_mpe(counts, track.events)
        if self._mpe:  # new notes go on the manager channel, which has the pedal and no note's bend
            self._channels[:] = 0

        self.parts: dict[int, list[Event]] = {channel: [] for channel in ([0] if self._mpe else counts)}
        self.events: list[Event] = []
        homes = [self.parts.get(0 if self._mpe else status & 0x0F, self.events) for status in range(SYSEX)]
        homes += [self.events] * (256 - SYSEX)
        unpaired = [(tick, order, bytes(data)) for tick, order, *data in strays.tolist()]
        for tick, order, data in sorted(track.events + unpaired):
            homes[data[0]].append(Event(tick / division, order, data))
        self.port = port_of(self.events)

    def tracks(self, index: int, channels: Channels) -> Iterator[Track]:
        names = self._text(TRACK_NAME), self._text(INSTRUMENT_NAME)
        if not index and len(self.parts) > 1:  # that is the title of the piece, and says nothing about any one channel
            names = "", ""
        for channel, events in self.parts.items():
            ons, offs = (keys[self._channels == channel] for keys in (self._ons, self._offs))
            ticks = np.column_stack([ons[:, TICK], offs[:, TICK] - ons[:, TICK], ons[:, PITCH:]])
            order = np.lexsort(ticks.T[::-1])
            table = ticks[order] / [self._division, self._division, 1, 1]
            notes = tuple(map(Note._make, zip(*table.T[:2].tolist(), *ticks[order, 2:].T.tolist(), strict=True)))
            spellings = Spellings(notes, np.column_stack([ons[:, ORDER], offs[:, [ORDER, STATUS, VELOCITY]]])[order])

            program = channels.program(self.port, channel, notes[0].onset, events)
            role = infer_role(table, " ".join(names), program, channels.is_kit(self.port, channel, notes[0].onset))
            yield Track(
                notes, names[0] or names[1], program, channel, role, tuple(events),
                port=self.port, chunk=index, spellings=spellings,
            )  # fmt: skip

    def _text(self, kind: bytes) -> str:
        data = next((event.data[2:] for event in self.events if event.data.startswith(kind)), b"")
        return data.decode("utf-8-sig", "replace").partition("\0")[0].strip()


def _is_mpe(notes: Counter[int], events: list[Listed]) -> bool:
    """Whether one instrument is spread over channels so that each note can bend alone. `notes` counts by channel."""
    if len(members := notes.keys() - {0}) < 3:
        return False
    gestures = Counter(data[0] & 0x0F for _, _, data in events if data[0] & 0xF0 in (BEND, PRESSURE))
    programs = {data[1] for _, _, data in events if data[0] & 0xF0 == PROGRAM}
    return len(programs) < 2 and all(gestures[channel] >= notes[channel] for channel in members)
