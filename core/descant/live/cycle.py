"""Bars that repeat without end."""

from collections.abc import Sequence
from dataclasses import replace

from descant.model.stream import Bar


class Cycle:
    def __init__(self, bars: Sequence[Bar]) -> None:
        """`bars` are one round, from tick 0."""
        self._bars, self._ticks = bars, bars[-1].start + bars[-1].fields.ticks

    def bar(self, number: int) -> Bar:
        """Counted from the first of the first round."""
        rounds, index = divmod(number, len(self._bars))
        bar, shift = self._bars[index], rounds * self._ticks
        return replace(bar, start=bar.start + shift, given=[n._replace(tick=n.tick + shift) for n in bar.given])

    def number_at(self, tick: int) -> int:
        rounds, inside = divmod(tick, self._ticks)
        return rounds * len(self._bars) + sum(bar.start <= inside for bar in self._bars) - 1
