"""What a part remembers of its own playing: figures worth coming back to, and ruts to get out of."""

import math
from collections import Counter, deque
from collections.abc import Collection, Sequence

import numpy as np

from descant.arrays import Floats
from descant.writing.plan import Voice

Played = tuple[int, int]  # a position in the bar, and a pitch
_RECENT_BARS, _MOST_FIGURES = 16, 400
_RECALL, _REPLAYED, _STUTTER = 2.0, -12.0, -2.5
_UNISONS = 4
_RIFF = 24  # a part that has itself replayed this many notes may go on doing so
_REPLAY, _DEPARTURE = 12, 7  # notes that may go as they did before, and new ones that must then follow
_FEW_CLASSES = 4  # a bar with no more pitch classes than this stands on one chord


class Memory:
    def __init__(self, voice: Voice) -> None:
        self._voice = voice
        self.latest: Played = (-1, -1)
        self.first: int | None = None  # the pitch of its first note
        self.stale: list[Played] = []  # the last notes of overused bars
        self.worn: frozenset[int] = frozenset()  # the pitch classes of a chord that has stood for too long
        self._sequels: dict[tuple[Played, int], set[int]] = {}
        self._bars: deque[tuple[Played, ...]] = deque()
        self._seen: Counter[tuple[Played, ...]] = Counter()
        self._classes, self._standing = frozenset[int](), 0
        self._replayed = self._departing = 0
        self._most_replayed = math.inf
        longest = 0
        self._unisons, self._most_unisons = 0, _UNISONS
        for note in voice.line:
            self.hear(note)
            longest, self._most_unisons = max(longest, self._replayed), max(self._most_unisons, self._unisons)
        self._most_replayed = max(_REPLAY, longest * 3 // 2) if longest < _RIFF else math.inf

    def hear(self, note: Played) -> None:
        if self._voice.sings:
            if len(self._sequels) > _MOST_FIGURES:
                del self._sequels[next(iter(self._sequels))]
            sequels = self._sequels.setdefault((self.latest, note[0]), set())
            self._replayed = self._replayed + 1 if note[1] in sequels else max(self._replayed - 2, 0)
            self._departing -= self._departing > 0
            if self._replayed >= self._most_replayed:
                self._replayed, self._departing = 0, _DEPARTURE
            sequels.add(note[1])
            self._unisons = self._unisons + 1 if note[1] == self.latest[1] else 0
            self.latest = note
            self.first = note[1] if self.first is None else self.first

    @property
    def stutter(self) -> float:
        """The bias on striking the latest pitch yet again."""
        return _STUTTER * max(self._unisons + 1 - self._most_unisons, 0)

    def sequels(self, position: int) -> tuple[Collection[int], float]:
        """The pitches that came at this position when the part was where it is now, and the bias that they get.

        A figure is welcome back, but a musician who asks for more does not want the same bars again.
        """
        return self._sequels.get((self.latest, position), ()), _REPLAYED if self._departing else _RECALL

    def close_bar(self, notes: Sequence[Played]) -> None:
        self._bars.append(played := tuple(notes))
        self._seen[played] += 1
        if len(self._bars) > _RECENT_BARS:
            oldest = self._bars.popleft()
            self._seen[oldest] -= 1
            if not self._seen[oldest]:
                del self._seen[oldest]
        self.stale = [bar[-1] for bar, times in self._seen.items() if bar and times >= self._voice.repeats]

        if classes := frozenset(pitch % 12 for _, pitch in notes):
            few = 3 if self._voice.sings else min(max(len(classes), len(self._classes)), _FEW_CLASSES)
            same = len(classes | self._classes) <= few
            self._classes, self._standing = (classes | self._classes, self._standing + 1) if same else (classes, 1)
        self.worn = self._classes if self._standing >= self._voice.patience else frozenset()


class Restless:
    """Leans away from the values drawn lately. Left alone, the model may settle on one and play like a machine."""

    def __init__(self, size: int, strength: float) -> None:
        self.bias: Floats = np.zeros(size, np.float32)
        self._strength = strength

    def note(self, value: int) -> int:
        self.bias *= 0.9
        self.bias[value] -= self._strength
        return value
