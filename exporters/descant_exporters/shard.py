"""A packed corpus shard: songs already on the model's grid, stored as compressed columns."""

import io
import json
import lzma
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from descant import Clip, DescantError, Note, Track
from descant.arrays import Ints
from descant.model.fields import (
    BEAT,
    DRUMS,
    DURATIONS,
    FINE,
    MELODY,
    ON_GRID,
    VELOCITIES,
    BarFields,
    PartFields,
    tempo_field,
)
from descant.model.stream import Bar
from descant.music.events import meter_event, tempo_event
from descant.music.roles import DRUM_CHANNEL
from descant.writing.view import notes_by_bar

UNKNOWN = -1  # the instrument of a track that has no program
LONGEST_SONG = 2**16  # ticks: the gap between two onsets is stored in two bytes


@dataclass(frozen=True)
class Song:
    source: str
    instruments: list[int]
    tracks: list[Ints]  # rows of tick, pitch, duration bin, velocity bin and offset bin
    bars: Ints  # rows of ticks, compound and beats a minute
    name: str = ""  # its file's path within the corpus
    group: int = 0  # shared by the versions of one piece

    @property
    def lines(self) -> Ints:
        return np.cumsum(np.r_[0, self.bars[:, 0]], dtype=np.int64)

    def excerpt(self, first: int, last: int) -> "Song":
        """Some bars, as a song that begins with them."""
        start, end = self.lines[first : last + 1][[0, -1]]
        inside = [rows[slice(*np.searchsorted(rows[:, 0], (start, end)))] - [start, 0, 0, 0, 0] for rows in self.tracks]
        return replace(self, tracks=inside, bars=self.bars[first:last])

    def passage(self, first: int, last: int) -> list[Bar]:
        """Some bars, with no control set but instruments, meter and tempo."""
        excerpt = self.excerpt(first, last)
        starts = excerpt.lines.tolist()
        parts = [PartFields(1 + instrument) for instrument in self.instruments]
        frames = zip(starts, excerpt.bars.tolist(), notes_by_bar(list(enumerate(excerpt.tracks)), starts), strict=False)
        return [
            Bar(start, BarFields(ticks, compound, tempo_field(bpm)), parts, notes)
            for start, (ticks, compound, bpm), notes in frames
        ]

    def clip(self) -> Clip:
        channels = [channel for channel in range(16) if channel != DRUM_CHANNEL]
        tracks = []
        for index, (instrument, rows) in enumerate(zip(self.instruments, self.tracks, strict=True)):
            onsets = np.maximum(rows[:, 0] + (rows[:, 4] - ON_GRID) / FINE, 0) / BEAT
            columns = (onsets, DURATIONS[rows[:, 2]], rows[:, 1], np.take(VELOCITIES, rows[:, 3]))
            notes = list(map(Note, *(column.tolist() for column in columns)))
            if instrument == DRUMS:
                tracks.append(Track(notes, "Drums", channel=DRUM_CHANNEL))
            else:
                name, program = (
                    ("Melody", None) if instrument == MELODY else ("", None if instrument == UNKNOWN else instrument)
                )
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
        own_bars = bars[:, bar_at : bar_at + entry["bars"]].T
        songs.append(Song(entry["source"], instruments, tracks, own_bars, entry.get("path", ""), entry.get("group", 0)))
        bar_at += entry["bars"]
    return songs


def shard_bytes(songs: Sequence[Song]) -> bytes:
    """Column by column, with the gaps between onsets in place of their ticks, which compresses best."""
    index = [
        {
            "source": song.source,
            "path": song.name,
            "group": song.group,
            "bars": len(song.bars),
            "tracks": [[instrument, len(rows)] for instrument, rows in zip(song.instruments, song.tracks, strict=True)],
        }
        for song in songs
    ]
    columns = [
        np.vstack([*np.divmod(np.diff(rows[:, 0], prepend=0), 256), rows[:, 1:].T]).astype(np.uint8)
        for song in songs
        for rows in song.tracks
    ]
    buffer = io.BytesIO()
    np.savez(
        buffer,
        index=np.frombuffer(json.dumps(index).encode(), np.uint8),
        notes=np.ascontiguousarray(np.hstack(columns)),
        bars=np.hstack([song.bars.T for song in songs]).astype(np.uint8),
    )
    return lzma.compress(buffer.getvalue())
