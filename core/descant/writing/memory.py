"""What a part remembers of its own playing: figures worth coming back to, and ruts to get out of."""

from collections import Counter, deque
from collections.abc import Sequence

from descant.writing.plan import Voice

Played = tuple[int, int]  # a position in the bar, and a pitch
_RECENT_BARS = 16
_FEW_CLASSES = 4  # a bar with no more pitch classes than this stands on one chord


class Memory:
    __slots__ = ("_bars", "_classes", "_seen", "_sequels", "_standing", "_voice", "latest", "stale", "worn")

    def __init__(self, voice: Voice) -> None:
        self._voice = voice
        self.latest: Played = (-1, -1)
        self.stale: dict[int, int] = {}  # by position, a pitch that would repeat an overused bar
        self.worn: frozenset[int] = frozenset()  # the pitch classes of a chord that has stood for too long
        self._sequels: dict[tuple[Played, int], int] = {}
        self._bars: deque[tuple[Played, ...]] = deque()
        self._seen: Counter[tuple[Played, ...]] = Counter()
        self._classes, self._standing = frozenset[int](), 0
        for note in voice.line:
            self.hear(note)

    def hear(self, note: Played) -> None:
        self._sequels[self.latest, note[0]] = note[1]
        self.latest = note

    def sequel(self, position: int) -> int | None:
        """The pitch that came at this position the last time that the part was where it is now."""
        return self._sequels.get((self.latest, position))

    def close_bar(self, notes: Sequence[Played]) -> None:
        self._bars.append(played := tuple(notes))
        self._seen[played] += 1
        if len(self._bars) > _RECENT_BARS:
            oldest = self._bars.popleft()
            self._seen[oldest] -= 1
            if not self._seen[oldest]:
                del self._seen[oldest]
        self.stale = dict(bar[-1] for bar, times in self._seen.items() if bar and times >= self._voice.repeats)

        if classes := frozenset(pitch % 12 for _, pitch in notes):
            same = len(classes | self._classes) <= min(max(len(classes), len(self._classes)), _FEW_CLASSES)
            self._classes, self._standing = (classes | self._classes, self._standing + 1) if same else (classes, 1)
        self.worn = self._classes if self._standing >= self._voice.patience else frozenset()
