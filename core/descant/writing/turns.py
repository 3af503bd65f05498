"""Whose turn it may be: the positions at which each written part may, and must, begin its next note.

Sets of positions are the bits of an integer, which keeps this out of NumPy and off the profile.
"""

import math
from collections import deque
from functools import cache

from descant.model.fields import BEAT, GridNote
from descant.writing.memory import Memory, Played
from descant.writing.plan import Draft, Plan, Strike

NEVER = 1 << 30


class Turns:
    """One part's progress through one take."""

    def __init__(self, plan: Plan, slot: int) -> None:
        self._plan, self._slot, self.voice = plan, slot, plan.voices[slot]
        self.open = 0  # the positions allowed
        self.deadline = NEVER  # the position by which it must sound; always one of `open`
        self.cued = False  # whether the model must be told that it sounds in this bar
        self.memory = Memory(self.voice)
        pace = self.voice.pace
        self._free_at, self._due_at = plan.opening - pace.slack, plan.opening + pace.slack + pace.longest / 2
        self._start = self._grid = self._stacked = self._rested = self._last_chance = 0
        self._owed = self._reluctant = self.voice.enters
        self._played: list[Played] = []
        self._strikes: deque[Strike] | None = None
        self._strike: deque[Draft] = deque()

    def open_bar(self, index: int, entered: bool) -> bool:
        """Returns whether the part must sound in this bar."""
        plan, voice, bar = self._plan, self.voice, self._plan.bars[index]
        self._start, self._stacked, self._played = bar.start, 0, []
        if (strikes := plan.strikes.get((index, self._slot))) is not None:
            self._strikes = deque(strikes)
            self._await_strike()
            self.cued = bool(strikes)
            return self.cued

        self._strikes = None
        last = min(plan.closing - bar.start, bar.fields.ticks - 1)
        self._grid = _multiples(voice.grid) & span(plan.opening - bar.start, last)
        self._await_onset(0)
        if plan.ends and last == 0:
            self.open, self.deadline = 1, 0
        elif self._grid and (self._owed or self._rested >= voice.rest or (voice.leads and index == plan.last - 1)):
            latest = (self._grid & span(0, last + 1 - BEAT // 2) or self._grid).bit_length() - 1
            if self.open & span(0, latest) or self._owed:
                self.deadline = min(self.deadline, latest)
                self.open |= 1 << self.deadline
        if self.deadline == NEVER and not entered:
            self.open = 0
        # A part that is in full swing gets no cue: the model would take it that the parts without one fall silent.
        self.cued = self.deadline != NEVER and self._reluctant
        self._last_chance = self.deadline
        return self.deadline != NEVER

    @property
    def opens_bar(self) -> bool:
        return not self._played

    def take_draft(self) -> tuple[Draft | None, int]:
        """The note being rewritten at this turn, if any, and the highest pitch that leaves room for its chord."""
        if self._strikes is None:
            return None, 127
        if not self._strike:
            self._strike.extend(self._strikes.popleft().drafts)
        draft = self._strike.popleft()
        return draft, self._strike[0].note.pitch - 1 if self._strike else 127

    def played(self, note: GridNote) -> None:
        position = note.tick - self._start
        again = bool(self._played) and self._played[-1][0] == position
        self._played.append(played := (position, note.pitch))
        self.memory.hear(played)
        self._owed = False
        if self._strike:
            self.open, self.deadline = 1 << position, position
        elif self._strikes is not None:
            self._await_strike()
            self.open &= -2 << position
        else:
            voice = self.voice
            self._stacked = self._stacked + 1 if again else 1
            if not again:
                shortest, longest, slack = voice.pace
                self._free_at = max(self._free_at, note.tick - slack) + shortest
                self._due_at = min(self._due_at, note.tick + slack) + longest
                self._await_onset(position + 1)
            room = self._stacked < voice.stack and note.pitch < voice.top
            self.open = self.open & ~(1 << position) | room << position

    def close_bar(self) -> None:
        self._rested = 0 if self._played else self._rested + 1
        self._reluctant = not self._played or 0 < self._played[0][0] == self._last_chance
        self.memory.close_bar(self._played)

    def _await_strike(self) -> None:
        earliest, latest, _ = self._strikes[0] if self._strikes else (0, NEVER, ())
        self.open, self.deadline = span(earliest, latest) if self._strikes else 0, latest

    def _await_onset(self, earliest: int) -> None:
        self.open = self._grid & -1 << max(earliest, min(math.ceil(self._free_at) - self._start, 128))
        self.deadline = NEVER
        if self._due_at - self._start < self._grid.bit_length():
            # A forced note should at least fall on an eighth, or a sixteenth in a busy part.
            late = self._grid & -1 << max(earliest, math.ceil(self._due_at) - self._start)
            unit = BEAT // 2 if self.voice.pace.longest > BEAT * 0.55 else BEAT // 4
            if late := late & _multiples(unit) if self.voice.grid == 1 else late:
                self.deadline = (late & -late).bit_length() - 1
                self.open |= late & -late


def span(first: int, last: int) -> int:
    """The positions from `first` to `last`."""
    return (2 << last) - 1 & -1 << max(first, 0) if 0 <= last >= first else 0


@cache
def _multiples(unit: int) -> int:
    return sum(1 << position for position in range(0, 96, unit))
