"""Fits new notes among a track's kept ones, so that no two share a key, which would cut one of them off."""

import math
from bisect import bisect_left, insort
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from descant.music.events import Note


@dataclass(slots=True)
class _Ringing:
    note: Note
    stop: float
    inherited: bool  # its length is the musician's


class Fitting:
    """Walks forward through one track. A new note yields its key to a kept one, and is cut short by any later one."""

    def __init__(self, kept: Sequence[Note], at_once: int, resolution: int) -> None:
        self.kept = list(kept)
        self.settled: list[Note] = []  # new notes that nothing can change any more, in order
        self._resolution, self._slop = resolution, 0.5 / resolution
        self._passed = 0  # how many of `kept` have been struck
        self._held_until = [-math.inf] * 128  # by the musician's notes, or by a new one for the instant of its onset
        self._ringing: deque[_Ringing] = deque()
        self._on_key: dict[int, _Ringing] = {}
        self._latest: deque[_Ringing | None] = deque([None] * at_once, at_once)

    def add(self, notes: Iterable[tuple[Note, Note | None]]) -> None:
        """New notes, none before those already added, each with the note that comes back if it has no room."""
        for note, source in sorted(notes, key=lambda pair: pair[0]):
            self._pass(note.onset + self._slop)
            if note != source and note.onset >= self._held_until[note.pitch]:
                ringing = _Ringing(note, note.end, source is not None and note.duration == source.duration)
                self._strike(note, ringing, note.onset + self._slop)
                self._ringing.append(ringing)
            elif source:
                insort(self.kept, source)
                if source < (note.onset + self._slop,):
                    self._passed += 1
                    self._hold(source)

    def settle(self, until: float) -> float:
        """Given that nothing will be added before `until`, returns the beat before which all new notes are settled."""
        self._pass(until)
        while self._ringing and self._ringing[0].stop <= until:
            ringing = self._ringing.popleft()
            duration = round((ringing.stop - ringing.note.onset) * self._resolution) / self._resolution
            if duration > 0 or not ringing.note.duration:
                self.settled.append(ringing.note._replace(duration=max(duration, 0.0)))
        return self._ringing[0].note.onset if self._ringing else until

    def _pass(self, beat: float) -> None:
        first, self._passed = self._passed, max(bisect_left(self.kept, (beat,)), self._passed)
        for note in self.kept[first : self._passed]:
            self._hold(note)

    def _hold(self, note: Note) -> None:
        self._strike(note, None, max(note.end - self._slop, note.onset + self._slop))

    def _strike(self, note: Note, ringing: _Ringing | None, held_until: float) -> None:
        if before := self._on_key.pop(note.pitch, None):
            before.stop = min(before.stop, note.onset)
        if (oldest := self._latest[0]) and not oldest.inherited:
            oldest.stop = min(oldest.stop, note.onset)
        self._latest.append(ringing)
        self._held_until[note.pitch] = max(self._held_until[note.pitch], held_until)
        if ringing:
            self._on_key[note.pitch] = ringing
