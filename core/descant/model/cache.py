"""Which cached steps each take may see. Pure bookkeeping: the engine owns the keys and values.

All takes append to one pool of slots. A take is a *lane*: a numbering of the slots that are in its own history.
Forking copies that numbering and no keys, and one product attends for every lane at once.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from descant.arrays import Flags, Ints
from descant.model.weights import WINDOW

_UNSEEN = np.iinfo(np.int32).max
_UNDO = 128  # steps kept beyond the window, so that rolling back that far loses nothing
_SLACK = 1040  # slots to fill between compactions; not a power of two, whose strides would collide in CPU caches


class Cache:
    def __init__(self, lanes: int, window: int = WINDOW) -> None:
        self.capacity, self._window = lanes * window + _SLACK, window
        self.end = 0  # the first free slot
        self.counts = [0]  # steps so far, by lane
        self._trying = False
        self._floors = [0]  # the oldest step that each lane has not forgotten
        self._numbers = np.full((lanes, self.capacity), _UNSEEN, np.int32)

    def fork(self) -> None:
        """Start every lane from the history of lane 0."""
        self._numbers[0, : self.end] = np.arange(self.counts[0] - self.end, self.counts[0])
        self._numbers[1:] = self._numbers[0]
        self.counts *= len(self._numbers)
        self._floors *= len(self._numbers)

    def forget(self, lane: int, before: int) -> None:
        """Hide a lane's steps with numbers below `before`, though they are still inside the window."""
        self._floors[lane] = before

    def roll_back(self, count: int) -> None:
        """Go back to when the only lane had this many steps."""
        self.end = max(self.end - (self.counts[0] - count), 0)
        self.counts[0] = count

    @contextmanager
    def alternatives(self) -> Iterator[None]:
        """Meanwhile, each step of the only lane is tried as the next one: none sees another, and none is kept."""
        self._trying = True
        try:
            yield
        finally:
            self._trying = False

    def admit(self, lanes: Sequence[int]) -> tuple[Sequence[int], int, Flags | None]:
        """Give the next slots to new steps of these lanes.

        Returns each step's number in its lane, the first slot worth attending to, and which slots from there on each
        step sees (None for all).
        """
        slot = self.end
        self.end += len(lanes)
        if len(self.counts) == 1:  # one history, in consecutive slots
            number = self.counts[0]
            seen = max(min(number - self._floors[0], self._window - 1, slot), 0)
            if self._trying:
                self.end = slot
                visible = np.hstack([np.ones((len(lanes), seen), bool), np.eye(len(lanes), dtype=bool)])
                return [number] * len(lanes), slot - seen, visible
            self.counts[0] += len(lanes)
            if len(lanes) == 1:
                return (number,), slot - seen, None
            past, own = np.arange(-seen, len(lanes), dtype=np.int16), np.arange(len(lanes), dtype=np.int16)[:, None]
            return range(number, self.counts[0]), slot - seen, (past <= own) & (past > own - self._window)

        numbers, bounds = [], []
        for lane in lanes:
            number = self._numbers[lane, slot] = self.counts[lane]
            numbers.append(number)
            bounds.append((self._oldest(lane), number))
            self.counts[lane] += 1
            slot += 1
        history, between = self._numbers[:, : self.end].take(lanes, 0), np.array(bounds, np.int32)
        return numbers, 0, (history >= between[:, :1]) & (history <= between[:, 1:])

    def parents(self, lanes: Sequence[int]) -> Sequence[int]:
        """For steps that are about to be admitted, the slot of the step before each in its lane, or -1."""
        if len(self.counts) == 1:
            return [self.end - 1] * len(lanes) if self._trying else range(self.end - 1, self.end - 1 + len(lanes))
        is_latest = self._numbers[:, : self.end + 1] == np.array(self.counts)[:, None] - 1
        latest, parents = np.where(is_latest.any(1), is_latest.argmax(1), -1).tolist(), []
        for slot, lane in enumerate(lanes, self.end):
            parents.append(latest[lane])
            latest[lane] = slot
        return parents

    def compact(self) -> Ints:
        """Drop the slots that no lane can see any more. Returns the others, which the engine moves to the front."""
        if len(self.counts) == 1:
            kept = np.arange(max(self.end - (self.counts[0] - self._oldest(0)) - _UNDO, 0), self.end)
        else:
            # A lane's latest step stays in any case, as the parent of its next.
            oldest = np.array([min(self._oldest(lane), count - 1) for lane, count in enumerate(self.counts)])
            kept = np.flatnonzero(((self._numbers >= oldest[:, None]) & (self._numbers != _UNSEEN)).any(0))
            self._numbers[:, : len(kept)] = self._numbers[:, kept]
            self._numbers[:, len(kept) :] = _UNSEEN
        self.end = len(kept)
        return kept

    def _oldest(self, lane: int) -> int:
        return max(self._floors[lane], self.counts[lane] - self._window + 1)
