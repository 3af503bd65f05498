"""Which of a part's existing notes are drawn again, and in what way."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from descant.model.fields import GridNote
from descant.model.head import DURATION, OFFSET, PITCH, VELOCITY
from descant.model.stream import Bar
from descant.writing.plan import Draft, Strike
from descant.writing.turns import multiples, span
from descant.writing.view import Part

_KEPT = frozenset[int]()
_WHOLE_BARS_FROM = 0.6  # the amount at which bars begin to be written afresh


def humanizing(slot: int, part: Part, bars: Sequence[Bar], _: np.random.Generator) -> list[list[Strike]]:
    feel = frozenset((VELOCITY, OFFSET))
    return [[_strike(chord, at, feel) for at, chord in _chords(slot, part, bar)] for bar in bars]


def varying(
    amount: float, keep: str | None, slot: int, part: Part, bars: Sequence[Bar], rng: np.random.Generator
) -> list[list[Strike] | None]:
    """With one seed, a larger amount changes all that a smaller one does, and more."""
    chords = [list(_chords(slot, part, bar)) for bar in bars]
    count = sum(map(len, chords))
    chosen = iter((rng.permutation(count) < math.ceil(amount * count)).tolist())
    moves = iter((rng.random(count) < {"rhythm": 0, "pitches": 1, None: 0.4}[keep]).tolist())
    keeps_bars = keep or part.role == "drums"  # a beat written afresh comes out much as it was
    afresh = (1 - rng.random(len(bars))) <= (0 if keeps_bars else (amount - _WHOLE_BARS_FROM) / (1 - _WHOLE_BARS_FROM))

    cells: list[list[Strike] | None] = []
    for bar, inside, anew in zip(bars, chords, afresh, strict=True):
        strikes = []
        places = [-1, *(at for at, _ in inside), bar.fields.ticks]
        for (at, chord), before, after in zip(inside, places, places[2:], strict=False):
            changed, moved = next(chosen), next(moves)
            if not changed:
                strikes.append(_strike(chord, at, _KEPT))
            elif moved and (at or part.role == "melody" or keep):  # the others hold the downbeat
                fields = (DURATION,) if keep == "pitches" else (PITCH, DURATION)
                elsewhere = span(before + 1, after - 1) & multiples(4 if at % 3 else 3) & ~(1 << at)
                strikes.append(_strike(chord, at, frozenset(fields), elsewhere))
            else:
                strikes.append(_strike(chord, at, frozenset((PITCH,))))
        cells.append(None if anew and inside else strikes)
    return cells


def _chords(slot: int, part: Part, bar: Bar) -> Iterator[tuple[int, list[Draft]]]:
    """The positions at which a part strikes in a bar, each with its notes."""
    rows = part.between(bar.start, bar.start + bar.fields.ticks).tolist()
    drafts = [Draft(GridNote(row[0], slot, *row[1:5]), (row[5], row[6]), _KEPT) for row in rows]
    for tick, chord in groupby(drafts, lambda draft: draft.note.tick):
        yield tick - bar.start, list(chord)


def _strike(chord: list[Draft], position: int, redrawn: frozenset[int], elsewhere: int = 0) -> Strike:
    return Strike(position, elsewhere, [draft._replace(redrawn=redrawn) for draft in chord] if redrawn else chord)
