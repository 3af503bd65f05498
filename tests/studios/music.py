"""The music that the DAW tests start from, and what the library makes of it."""

import numpy as np
import pytest

from descant.options import parse_options
from descant.protocol.clips import read_clip
from descant.writing.compose import compose

TUNE = [[beat, 0.75, pitch, 80 + beat] for beat, pitch in enumerate([69, 72, 76, 72, 65, 69, 72, 69])]
CHORDS = [[4 * bar, 4, root + step, 70] for bar, root in enumerate([48, 53, 55, 48]) for step in (0, 4, 7)]
NAME = 'Zoë\'s "Keys" & <b> $(exit) 🎹'


def written(task, tracks, /, **options):
    """The tracks of the library's result, for tracks given by name."""
    listed = [{"name": name, "notes": notes, "channel": 1} for name, notes in tracks.items()]
    clip = read_clip({"clip": {"tracks": listed, "beats": 8, "bpm": 100}}) if tracks else None
    return compose(task, clip, parse_options(task, options))[0].tracks


def same_notes(expected, shift=0):
    """Equal, to a tick, to these notes `shift` beats later, as `in_order` gives them."""
    assert len(expected)
    return pytest.approx(in_order(expected) + np.array([shift, 0, 0, 0]), abs=0.002)


def in_order(notes):
    return np.array(sorted(notes, key=lambda note: (round(note[0] * 48 + 0.137), note[2])))
