"""A clip's tracks as the model sees them: quantised, pedalled, and without the notes that are not music."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from descant.arrays import Doubles, Ints
from descant.model.fields import (
    BEAT,
    DRUM_DURATION,
    DRUM_PITCHES,
    DRUMS,
    DURATIONS,
    FINE,
    MELODY,
    ON_GRID,
    GridNote,
    duration_bins,
)
from descant.music.clip import Clip, Track
from descant.music.instruments import SOUND_EFFECTS
from descant.music.roles import names_melody
from descant.writing.ruler import Ruler

TICK, PITCH, DURATION, VELOCITY, OFFSET, TRACK, NOTE = range(7)  # the columns of Part.rows
_FINGERED_BASS = 33


@dataclass(frozen=True, eq=False)
class Part:
    """What fills one of the model's slots: a track, or all the drum tracks."""

    tracks: Sequence[int]  # indices into the clip's tracks
    role: str
    instrument: int  # as a step numbers it
    rows: Ints  # in order of tick, then pitch; TRACK and NOTE say where each came from
    with_doubles: Ints  # also the notes that repeat a pitch on a tick, which the model cannot show

    def between(self, start: int, end: int, doubles: bool = False) -> Ints:
        rows = self.with_doubles if doubles else self.rows
        first, last = np.searchsorted(rows[:, TICK], (start, end))
        return rows[first:last]


def is_effect(track: Track) -> bool:
    return not track.drums and track.program in SOUND_EFFECTS


def end_ticks(rows: Ints) -> Ints:
    return np.asarray(rows[:, TICK] + np.rint(DURATIONS[rows[:, DURATION]] * BEAT), np.int64)


def view_parts(clip: Clip, ruler: Ruler, indices: Sequence[int]) -> list[Part]:
    """The parts for some tracks. Drum tracks that have notes form one part, the last."""
    kit = [index for index in indices if clip.tracks[index].drums and clip.tracks[index].notes]
    groups = [[index] for index in indices if index not in kit] + [kit] * bool(kit)
    return [_part(clip, ruler, group) for group in groups]


def notes_by_bar(slots: Sequence[tuple[int, Ints]], lines: Sequence[int]) -> list[list[GridNote]]:
    """Rows, each set with its slot, as the notes between successive `lines`, in stream order."""
    columns = [np.insert(rows[:, :TRACK], 1, slot, axis=1) for slot, rows in slots]
    table = np.concatenate([np.empty((0, 6), np.int64), *columns])
    table = table[np.lexsort(table.T[2::-1])]
    notes = list(map(GridNote._make, table.tolist()))
    return [notes[first:last] for first, last in pairwise(np.searchsorted(table[:, 0], lines).tolist())]


def _part(clip: Clip, ruler: Ruler, indices: Sequence[int]) -> Part:
    track = clip.tracks[indices[0]]
    rows = np.concatenate([_rows(clip, ruler, index) for index in indices])
    if track.drums:
        rows[:, PITCH] = _onto_kit(rows[:, PITCH])
    keys = rows[:, TICK] * 128 + rows[:, PITCH]
    order = np.argsort(keys, kind="stable")
    rows = np.asfortranarray(rows[order])  # so that searching the ticks copies nothing
    distinct = np.diff(keys[order], prepend=-1) > 0
    return Part(indices, track.role, _instrument(track), np.asfortranarray(rows[distinct]), rows)


def _instrument(track: Track) -> int:
    if track.drums:
        return 1 + DRUMS
    if track.role == "melody" and names_melody(track.name):
        return 1 + MELODY
    if track.role == "bass" and not track.program:
        return 1 + _FINGERED_BASS
    return 0 if track.program is None or is_effect(track) else 1 + track.program


def _rows(clip: Clip, ruler: Ruler, index: int) -> Ints:
    track = clip.tracks[index]
    notes = track.table
    onsets = ruler.ticks(notes[:, 0])
    ticks, offsets = np.divmod(np.rint(onsets * FINE).astype(np.int64) + ON_GRID, FINE)
    rows = np.empty((len(notes), 7), np.int64)
    rows[:, TICK], rows[:, OFFSET], rows[:, TRACK], rows[:, NOTE] = ticks, offsets, index, np.arange(len(notes))
    rows[:, PITCH], rows[:, VELOCITY] = notes[:, 2], notes[:, 3] // 4
    if track.drums:
        rows[:, DURATION] = DRUM_DURATION
        return rows
    rows[:, DURATION] = duration_bins((ruler.ticks(_pedalled_ends(clip, track)) - onsets) / BEAT)
    return rows[track.audible]


def _pedalled_ends(clip: Clip, track: Track) -> Doubles:
    """When each note stops: at the pedal's release, unless its pitch is struck again first."""
    notes = track.table
    ends = notes[:, 0] + notes[:, 1]
    if not (pedal := clip.pedal(track)):
        return ends
    beats, down = np.array([(-np.inf, False), *pedal]).T
    latest = np.searchsorted(beats, ends, "right") - 1
    releases = np.r_[beats[down == 0], np.inf]
    released = releases[np.searchsorted(releases, ends, "right")]
    order = np.lexsort((notes[:, 0], notes[:, 2]))
    struck_again = np.full(len(notes), np.inf)
    struck_again[order[:-1]] = np.where(np.diff(notes[order, 2]) == 0, notes[order[1:], 0], np.inf)
    # A pedal that is never released says nothing about the notes under it.
    pedalled = (down[latest] == 1) & np.isfinite(released)
    return np.where(pedalled, np.maximum(ends, np.minimum(released, struck_again)), ends)


def _onto_kit(pads: Ints) -> Ints:
    """Pads outside the General MIDI kit borrow unused pitches inside it, hand percussion first."""
    used = set(pads.tolist())
    spare = [pitch for pitch in sorted(DRUM_PITCHES, key=lambda pitch: abs(pitch - 64)) if pitch not in used]
    borrowed = np.arange(128).clip(DRUM_PITCHES[0], DRUM_PITCHES[-1])
    for pad, pitch in zip(sorted(used - set(DRUM_PITCHES)), spare, strict=False):
        borrowed[pad] = pitch
    return borrowed[pads]
