"""The notes that a predictor has been fed, as a stream that can be tried out further and rolled back."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from descant.arrays import Floats
from descant.live.cycle import Cycle
from descant.model.engine import BLOCK, Engine
from descant.model.fields import GridNote
from descant.model.network import Network
from descant.model.stream import NO_REPORT, Step, Stream
from descant.writing.take import HORIZON

_LONGEST_SILENCE = 4  # bars; the model is shown no more of one


class Context:
    def __init__(self, network: Network, cycle: Cycle) -> None:
        self._network, self._engine = network, Engine(network)
        self._engine.warm_up()
        self._cycle = cycle
        self._stream, self._openings = Stream(()), deque[int](maxlen=HORIZON)
        self._told, self._state = NO_REPORT, np.zeros(network.width, np.float32)
        self._number, self._trying = -1, False
        # The step last tried and its state, since the note that a query gave is often fed next.
        self._tried: tuple[int, list[Step], Floats] | None = None
        self.announced: set[int] = set()  # the slots that enter with a cue
        self.bar = self._cycle.bar(0)
        self.tick = 0  # of the latest note, or of the bar line
        self.struck: frozenset[tuple[int, int]] = frozenset()  # the slots and pitches at that tick

    def play(self, note: GridNote) -> None:
        self.reach(note.tick)
        self._stream.stand(self.bar, note.tick, note.slot)
        self._told = self._stream.play(self.bar, note)
        self.struck = (self.struck if note.tick == self.tick else frozenset()) | {(note.slot, note.pitch)}
        self.tick = note.tick
        if len(self._stream.steps) >= BLOCK:
            self.state()

    def reach(self, tick: int) -> None:
        """Open the bars up to the one with this tick."""
        number = self._cycle.number_at(tick)
        self._number = max(self._number, number - _LONGEST_SILENCE)
        while self._number < number:
            self.open_bar()

    def open_bar(self) -> None:
        self._number += 1
        self.bar = self._cycle.bar(self._number)
        if not self._trying:
            self._openings.append(self._engine.cache.counts[0] + len(self._stream.steps))
            self._engine.cache.forget(0, self._openings[0])
        self._stream.begin(self.bar, self.announced)
        self._told, self.tick, self.struck = NO_REPORT, self.bar.start, frozenset()

    def state(self) -> Floats:
        """From which the next note's position is drawn."""
        if steps := self._stream.steps:
            if self._tried and self._tried[:2] == (self._engine.cache.counts[0], steps):
                self._engine.cache.admit([0])  # its keys still lie in the next slot
                state = self._tried[2][0]
            else:
                state = self._engine.run(steps, [0] * len(steps), [len(steps) - 1])[0]
            self._tried = None
            self._state = state + sum(
                table[value] for table, value in zip(self._network.told, self._told[:4], strict=False)
            )
            steps.clear()
        return self._state

    def states_at(self, turns: Sequence[tuple[int, int]]) -> Floats:
        """For each tick and slot in this bar, the state from which the next note's pitch is drawn if it comes there."""
        self.state()
        for tick, slot in turns:
            self._stream.stand(self.bar, tick, slot)
        steps, self._stream.steps = self._stream.steps, []
        with self._engine.cache.alternatives():
            states = self._engine.run(steps, [0] * len(steps), range(len(steps))).copy()
        self._tried = (self._engine.cache.counts[0], steps, states) if len(steps) == 1 else None
        return states

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Bars that are opened meanwhile are undone."""
        if self._number < 0:
            self.open_bar()
        state, count = self.state(), self._engine.cache.counts[0]
        saved = replace(self._stream, steps=[]), self._number, self.bar, self.tick, self.struck
        self._trying = True
        try:
            yield
        finally:
            self._stream, self._number, self.bar, self.tick, self.struck = saved
            self._state, self._trying = state, False
            self._engine.cache.roll_back(count)
