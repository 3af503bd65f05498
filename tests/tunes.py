"""Random tunes, to make small corpora of."""

import numpy as np

from descant import Clip, Note, Track

_SCALE = [60, 62, 64, 65, 67, 69, 71, 72, 74, 76]


def tune(seed, bars=24, shift=0, start=0):
    """Quarter notes in C major."""
    pitches = np.random.default_rng(seed).choice(_SCALE, 4 * bars).tolist()
    return [Note(start + beat, 1, pitch + shift) for beat, pitch in enumerate(pitches)]


def write_tunes(folder, files):
    """`files` has the notes of each, by its path."""
    for name, notes in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Clip.of([Track(notes, "Melody")]).save(folder / name)
    return folder
