import sys
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest

from descant.model.fields import DRUMS, STILL_HELD, BarFields, GridNote, PartFields
from descant.model.stream import Bar, encode
from support import SHARED


@pytest.fixture(scope="session")
def reference():
    """The modules that define the model."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(SHARED / "model/reference")
        patch.setattr(sys, "dont_write_bytecode", True)
        return SimpleNamespace(**{name: import_module(name) for name in ("stream", "forward", "corpus")})


@pytest.fixture
def passage():
    return _random_passage


def _random_passage(seed, bar_count=8, density=12):
    """Our encoding of a random passage, and the arguments with which the reference encodes the same."""
    rng = np.random.default_rng(seed)
    slots = int(rng.integers(1, 5))
    tracks = rng.integers(0, [128, 11, 5, 13, 5], (slots, bar_count, 5))
    tracks[0, :, 0] = 1 + DRUMS
    frames = rng.integers(0, [1, 2, 25, 25, 9], (bar_count, 5))
    frames[:, 0] = rng.choice([24, 36, 48, 72, 96], bar_count)
    starts = np.r_[0, np.cumsum(frames[:, 0])].tolist()
    notes = rng.integers([0, 27, 0, 0, 0, 0], [starts[-1], 88, 50, 32, 8, slots], (density * bar_count, 6))
    notes = notes[np.unique(notes[:, [0, 5, 1]], axis=0, return_index=True)[1]]
    live = rng.random(slots) < 0.2
    given = (rng.random((slots, bar_count)) < rng.choice([0, 0.4])) & ~live[:, None]
    cued, lookahead = rng.random(given.shape) < 0.3, int(rng.choice([0, 1, 4]))

    def marked(flags):
        return frozenset(np.flatnonzero(flags).tolist())

    bars = []
    for at, frame in enumerate(frames.tolist()):
        inside = [GridNote(t, slot, *rest) for t, *rest, slot in notes.tolist() if starts[at] <= t < starts[at + 1]]
        inside = [note._replace(duration=STILL_HELD) if live[note.slot] else note for note in inside]
        drawn, shown = ([note for note in inside if given[note.slot, at] == flag] for flag in (False, True))
        parts = [PartFields(*fields) for fields in tracks[:, at].tolist()]
        bars.append(Bar(starts[at], BarFields(*frame), parts, drawn, shown, marked(given[:, at]), marked(cued[:, at])))
    return encode(bars, lookahead), (notes, tracks, frames, given, cued, lookahead, live)
