"""Reads a packed corpus shard: songs already on the model's grid, stored as compressed columns."""

import io
import json
import lzma
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from descant import Clip, DescantError, Note, Track
from descant.arrays import Ints
from descant.model.fields import BEAT, DRUMS, DURATIONS, FINE, MELODY, ON_GRID, BarFields, PartFields, tempo_field
from descant.model.stream import Bar
from descant.music.events import meter_event, tempo_event
from descant.music.roles import DRUM_CHANNEL
from descant.writing.view import notes_by_bar


@dataclass(frozen=True)
class Song:
    source: str
    instruments: list[int]
    tracks: list[Ints]  # rows of tick, pitch, duration bin, velocity bin and offset bin
    bars: Ints  # rows of ticks, compound and beats a minute

    @property
    def lines(self) -> Ints:
        return np.cumsum(np.r_[0, self.bars[:, 0]], dtype=np.int64)

    def passage(self, first: int, last: int) -> list[Bar]:
        """Some bars, with no control set but instruments, meter and tempo."""
        lines = self.lines[first : last + 1]
        shift = [lines[0], 0, 0, 0, 0]
        inside = [rows[(rows[:, 0] >= lines[0]) & (rows[:, 0] < lines[-1])] - shift for rows in self.tracks]
        starts = (lines - lines[0]).tolist()
        parts = [PartFields(1 + instrument) for instrument in self.instruments]
        frames = zip(
            starts, self.bars[first:last].tolist(), notes_by_bar(list(enumerate(inside)), starts), strict=False
        )
        return [
            Bar(start, BarFields(ticks, compound, tempo_field(bpm)), parts, notes)
            for start, (ticks, compound, bpm), notes in frames
        ]

    def clip(self) -> Clip:
        channels = [channel for channel in range(16) if channel != DRUM_CHANNEL]
        tracks = []
        for index, (instrument, rows) in enumerate(zip(self.instruments, self.tracks, strict=True)):
            onsets = np.maximum(rows[:, 0] + (rows[:, 4] - ON_GRID) / FINE, 0) / BEAT
            columns = (onsets, DURATIONS[rows[:, 2]], rows[:, 1], rows[:, 3] * 4 + 2)
            notes = list(map(Note, *(column.tolist() for column in columns)))
            if instrument == DRUMS:
                tracks.append(Track(notes, "Drums", channel=DRUM_CHANNEL))
            else:
                name, program = ("Melody", None) if instrument == MELODY else ("", instrument)
                tracks.append(Track(notes, name, program, channels[index % len(channels)]))

        events, previous = [], (0, 0, 0)
        for line, (ticks, compound, bpm) in zip(self.lines.tolist(), self.bars.tolist(), strict=False):
            if (ticks, compound) != previous[:2]:
                unit = next((u for u in (4, 8, 16)[compound:] if ticks * u % (4 * BEAT) == 0), 64)
                events.append(meter_event(line / BEAT, (max(round(ticks * unit / (4 * BEAT)), 1), unit)))
            if bpm != previous[2]:
                events.append(tempo_event(line / BEAT, bpm))
            previous = ticks, compound, bpm
        return replace(Clip.of(tracks), chunks=(tuple(events),))


def read_shard(path: Path) -> list[Song]:
    try:
        with np.load(io.BytesIO(lzma.decompress(path.read_bytes()))) as data:
            index, columns, bars = json.loads(data["index"].tobytes()), data["notes"], data["bars"].astype(np.int64)
    except OSError as error:
        raise DescantError(f"{path}: cannot read: {error.strerror}") from error
    except (lzma.LZMAError, zipfile.BadZipFile, ValueError, KeyError) as error:
        raise DescantError(f"{path}: not a packed corpus shard") from error

    songs, note_at, bar_at = [], 0, 0
    for entry in index:
        tracks = []
        for _, count in entry["tracks"]:
            high, low, *rest = columns[:, note_at : note_at + count].astype(np.int64)
            tracks.append(np.column_stack([np.cumsum(high * 256 + low), *rest]))
            note_at += count
        instruments = [instrument for instrument, _ in entry["tracks"]]
        songs.append(Song(entry["source"], instruments, tracks, bars[:, bar_at : bar_at + entry["bars"]].T))
        bar_at += entry["bars"]
    return songs
