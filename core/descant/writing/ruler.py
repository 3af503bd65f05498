"""The model's time: ticks and bars of well-trained lengths, laid over a clip's grid with its swing straightened."""

import numpy as np
from numpy.typing import ArrayLike

from descant.arrays import Doubles
from descant.model.fields import BEAT, BarFields, tempo_field
from descant.music.grid import Grid

_KEPT_WHOLE = (72, 54)  # 6/4 or 12/8, and 9/8


class Ruler:
    def __init__(self, grid: Grid, straighten: bool = True) -> None:
        self.grid = grid
        self.swing = grid.swing if straighten else None
        lengths = np.maximum(np.rint(np.diff(grid.lines) * BEAT), 1)
        self.lines = np.r_[0, np.cumsum(lengths)].astype(np.int64)  # the tick at which each of the grid's bars begins

    def ticks(self, beats: ArrayLike) -> Doubles:
        ticks = np.interp(self.grid.quarters(beats), self.grid.lines, self.lines)
        return _moved(ticks, self.swing[0], self.swing[1], 0.5) if self.swing else ticks

    def beats(self, ticks: ArrayLike) -> Doubles:
        ticks = np.asarray(ticks, float)
        swung = _moved(ticks, self.swing[0], 0.5, self.swing[1]) if self.swing else ticks
        return self.grid.beats(np.interp(swung, self.lines, self.grid.lines))

    def bars(self, first: int, last: int) -> list[tuple[int, BarFields]]:
        """The start and fields of the model's bars for the grid's bars `first` up to `last`. 5/4 becomes 3 + 2."""
        lines = self.grid.lines[first : last + 1]
        tempos = self.grid.bpm((lines[:-1] + lines[1:]) / 2).tolist()
        ticks = self.lines[first : last + 1].tolist()
        bars = []
        for at, bpm in enumerate(tempos):
            start, compound = ticks[at], int(self.grid.meters[first + at, 1] >= 8)
            while left := ticks[at + 1] - start:
                length = left if left <= 48 or left in _KEPT_WHOLE else 36 if left < 72 else 48
                bars.append((start, BarFields(length, compound, tempo_field(bpm))))
                start += length
        return bars


def _moved(ticks: Doubles, pair: float, old: float, new: float) -> Doubles:
    """Move the point at share `old` of every `pair` beats to share `new`."""
    pairs, place = np.divmod(ticks / (pair * BEAT), 1)
    return (pairs + np.interp(place, (0, old, 1), (0, new, 1))) * pair * BEAT
