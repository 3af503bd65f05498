"""A clip as a song on the model's grid, seen just as core sees the clips that it continues."""

import numpy as np

from descant import Clip, DescantError
from descant.model.fields import BEAT, SLOTS
from descant.music.grid import Grid
from descant.music.timing import Hints
from descant.writing.ruler import Ruler
from descant.writing.view import TRACK, is_effect, view_parts
from descant_exporters.shard import LONGEST_SONG, Song

FEWEST_NOTES = 8  # in a part


def song_of(clip: Clip, name: str = "", source: str = "") -> Song:
    """Its fullest parts in the file's order, less sound effects and parts that only double another."""
    ruler = Ruler(Grid(clip, Hints()), straighten=False)
    end = int(ruler.lines[ruler.grid.bars])
    if end > LONGEST_SONG:
        raise DescantError(f"it lasts {end // BEAT:,} beats, and the limit for training is {LONGEST_SONG // BEAT:,}")

    heard = [index for index, track in enumerate(clip.tracks) if not is_effect(track)]
    parts = [(part.instrument - 1, part.between(0, end)[:, :TRACK]) for part in view_parts(clip, ruler, heard)]
    distinct = {parts[at][1][:, :2].tobytes(): at for at in reversed(range(len(parts)))}
    fullest = sorted(distinct.values(), key=lambda at: -len(parts[at][1]))[:SLOTS]
    kept = [parts[at] for at in sorted(fullest) if len(parts[at][1]) >= FEWEST_NOTES]
    if not kept:
        raise DescantError(f"no part has {FEWEST_NOTES} notes")

    frames = ruler.bars(0, ruler.grid.bars)
    tempos = clip.bpm_at(ruler.beats([start + bar.ticks / 2 for start, bar in frames]))
    bars = np.column_stack([[bar[:2] for _, bar in frames], np.rint(tempos).clip(30, 255)]).astype(np.int64)
    return Song(source, [instrument for instrument, _ in kept], [rows.copy() for _, rows in kept], bars, name)
