"""What `inspect` says about a clip."""

import math
from typing import Any

import numpy as np

from descant.arrays import Doubles
from descant.music.clip import Clip, Track
from descant.music.grid import EARLY, Grid
from descant.music.keys import Key, class_weights, estimate_key


def pitched_notes(clip: Clip) -> Doubles:
    """A table of the notes that have a pitch to be heard."""
    tables = [track.table[track.audible] for track in clip.tracks if not track.drums]
    return np.concatenate([np.empty((0, 4)), *tables])


def key_of(clip: Clip, start: float = 0, end: float = math.inf) -> Key | None:
    """The key of the notes between two beats. None if there are only drums."""
    notes = pitched_notes(clip)
    return estimate_key(class_weights(notes[(notes[:, 0] >= start) & (notes[:, 0] < end)]))


def summarise(clip: Clip, grid: Grid) -> dict[str, Any]:
    bar, key = grid.first_full_bar, key_of(clip)
    first_tempo = min(clip.tempos, default=0)  # sequencers may put it a few ticks in
    return {
        "bpm": round(float(grid.bpm(max(grid.lines[bar] + 1 / 48, min(first_tempo, EARLY)))), 2),
        "meter": list(grid.meter(bar)),
        "bars": grid.bars,
        "key": key and str(key),
        "first_downbeat": grid.start(bar),
        "free_time": grid.free is not None,
        "swing": grid.swing and {"note": round(8 / grid.swing[0]), "percent": round(100 * grid.swing[1])},
        "remarks": [*clip.remarks, *grid.remarks],
        "tempos": list(map(list, clip.tempos.items())),
        "meters": [[beat, list(meter)] for beat, meter in clip.meters.items()],
        "bar_lines": grid.beats(grid.lines[: grid.bars + 1]).tolist(),
        "tracks": [describe_track(track) | {"notes": list(map(list, track.notes))} for track in clip.tracks],
    }


def describe_track(track: Track) -> dict[str, Any]:
    return {
        "name": track.name,
        "instrument": track.instrument,
        "program": track.program,
        "channel": track.channel + 1,
        "role": track.role,
        "drums": track.drums,
    }
