"""Cuts passages out of whole songs, to be continued and judged."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from descant.arrays import Doubles
from descant.music.clip import Clip, Track
from descant.music.editing import excerpt
from descant.music.grid import EARLY, Grid
from descant.music.roles import mean_voices, names_melody
from descant.music.timing import Hints

_PHRASE_BARS = 8  # a stretch has at least these, and sounds in the first and the last of them


def stretches(clip: Clip, tracks: Sequence[Track], bars: int) -> Iterator[tuple[Clip, Doubles]]:
    """Runs of whole bars in one meter in which all of `tracks` play nearly throughout, and their bar lines."""
    grid = Grid(clip, Hints())
    if grid.free:
        return
    sounds = np.min([np.isin(np.arange(grid.bars), grid.bars_of(track.table[:, 0])) for track in tracks], 0)
    bar = grid.first_full_bar
    while bar + bars <= grid.bars:
        here, lines = sounds[bar : bar + bars], grid.lines[bar : bar + bars + 1]
        if (
            here[0]
            and here[_PHRASE_BARS - 1]
            and here.mean() >= 0.8
            and np.ptp(np.diff(lines)) == 0
            and lines[1] - lines[0] >= 3
        ):
            start, end = lines[[0, -1]].tolist()
            yield until(excerpt(replace(clip, tracks=tracks), start, end, EARLY), end - start), lines - start
            bar += bars
        else:
            bar += 1


def lead_track(clip: Clip) -> Track | None:
    """The track named as the melody, or else the longest single line in a singer's range."""
    lines = [
        track
        for track in clip.tracks
        if track.role == "melody" and mean_voices(track.table) < 1.2 and 55 <= np.median(track.table[:, 2]) <= 84
    ]
    return max(lines, key=lambda track: (names_melody(track.name), len(track.notes)), default=None)


def until(clip: Clip, end: float) -> Clip:
    def cut(track: Track) -> Track:
        inside = (note for note in track.notes if note.onset < end - EARLY)
        notes = [note._replace(duration=min(note.duration, end - note.onset)) for note in inside]
        return replace(track, notes=notes, events=[event for event in track.events if event.beat <= end])

    return replace(clip, tracks=tuple(map(cut, clip.tracks)))
