"""Whose turn it may be: the positions at which each written part may, and must, begin its next note.

Sets of positions are the bits of an integer, which keeps this out of NumPy and off the profile.
"""

import math
from collections import deque
from copy import copy
from functools import cache

from descant.model.fields import BEAT, DRAWN_FIELDS, GridNote
from descant.writing.memory import Memory, Played, Restless
from descant.writing.plan import Draft, Pace, Plan, Strike

_SETTLING_BARS, _WANDER = 8, 1.7  # after which a part stays within this factor of its density so far
NEVER = 1 << 30


class Turns:
    """One part's progress through one take."""

    def __init__(self, plan: Plan, slot: int) -> None:
        self._plan, self._slot, self.voice = plan, slot, plan.voices[slot]
        self.open = 0  # the positions allowed
        self.deadline = NEVER  # the position by which it must sound; always one of `open`
        self.cued = False  # whether the model must be told that it sounds in this bar
        self.memory = Memory(self.voice)
        self.velocities, self.offsets = Restless(DRAWN_FIELDS["velocity"], 1.2), Restless(DRAWN_FIELDS["offset"], 0.7)
        self._pace = pace = self.voice.pace
        self._free_at, self._due_at = plan.opening - pace.slack, plan.opening + pace.slack + pace.longest / 2
        self._start = self._grid = self._stacked = self._rested = self._last_chance = self._onsets = self._bars = 0
        self._owed = self._reluctant = self.voice.enters
        self._played: list[Played] = []
        self._strikes: deque[Strike] | None = None
        self._strike: deque[Draft] = deque()

    def open_bar(self, index: int, entered: bool) -> bool:
        """Returns whether the part must sound in this bar."""
        plan, voice, bar = self._plan, self.voice, self._plan.bars[index]
        self._start, self._stacked = bar.start, 0
        if (strikes := plan.strikes.get((index, self._slot))) is not None:
            self._strikes = deque(strikes)
            self._await_strike(0)
            self.cued = bool(strikes)
            return self.cued

        self._strikes = None
        self._bars += 1
        if voice.settles and self._bars == _SETTLING_BARS + 1 and self._onsets:
            gap, slack = _SETTLING_BARS * bar.fields.ticks / self._onsets, 2 * bar.fields.ticks
            self._pace = Pace(max(self._pace.shortest, gap / _WANDER), gap * _WANDER, slack)
            self._due_at = bar.start + slack
        last = min(plan.closing - bar.start, bar.fields.ticks - 1)
        self._grid = multiples(voice.grid) & span(plan.opening - bar.start, last)
        self._await_onset(0)
        if plan.ends and last == 0:
            self.open, self.deadline = 1, 0
        elif self._grid and (self._owed or self._rested >= voice.rest or (voice.leads and index == plan.last - 1)):
            by = (0 if self._reluctant else (last + 1) // 2) if voice.backs else last + 1 - BEAT // 2
            latest = (self._grid & span(0, by) or self._grid & -self._grid).bit_length() - 1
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
            self._await_strike(position + 1)
        else:
            voice = self.voice
            self._stacked = self._stacked + 1 if again else 1
            if not again:
                self._onsets += 1
                shortest, longest, slack = self._pace
                self._free_at = max(self._free_at, note.tick - slack) + shortest
                self._due_at = min(self._due_at, note.tick + slack) + longest
                self._await_onset(position + 1)
            room = self._stacked < voice.stack and note.pitch < voice.top
            self.open = self.open & ~(1 << position) | room << position

    def close_bar(self) -> None:
        self._rested = 0 if self._played else self._rested + 1
        self._reluctant = not self._played or 0 < self._played[0][0] == self._last_chance
        self.memory.close_bar(self._played)
        self._played = []

    def miss(self, position: int) -> None:
        """The positions before this one have gone by. A note that was due by then is due at the next that is left."""
        self.open &= -1 << min(max(position, 0), 128)
        if self.deadline < position:
            self.deadline = (self.open & -self.open).bit_length() - 1 if self.open else NEVER

    def take_over(self, old: "Turns") -> None:
        """Finish a bar that was begun under other rules."""
        self._start, self._played, self._stacked = old._start, old._played, self.voice.stack
        self._owed, self._reluctant, self.memory = old._owed, old._reluctant, old.memory
        if old.open:
            self._grid = multiples(self.voice.grid) & span(0, old._grid.bit_length() - 1)
            self._await_onset(
                max((old.open & -old.open).bit_length() - 1, self._played[-1][0] + 1 if self._played else 0)
            )

    def copy(self) -> "Turns":
        """To go back to, within the bar."""
        twin = copy(self)
        twin._played, twin.memory = list(self._played), copy(self.memory)
        return twin

    def _await_strike(self, earliest: int) -> None:
        self.open, self.deadline = 0, NEVER
        if self._strikes:
            position, elsewhere, _ = self._strikes[0]
            self.open = elsewhere & -1 << earliest or 1 << position
            self.deadline = self.open.bit_length() - 1

    def _await_onset(self, earliest: int) -> None:
        self.open = self._grid & -1 << max(earliest, min(math.ceil(self._free_at) - self._start, 128))
        self.deadline = NEVER
        if self._due_at - self._start < self._grid.bit_length():
            # A forced note should at least fall on an eighth, or a sixteenth in a busy part.
            late = self._grid & -1 << max(earliest, math.ceil(self._due_at) - self._start)
            unit = BEAT // 2 if self._pace.longest > BEAT * 0.55 else BEAT // 4
            if late := late & multiples(unit) if self.voice.grid == 1 else late:
                self.deadline = (late & -late).bit_length() - 1
                self.open |= late & -late


def span(first: int, last: int) -> int:
    """The positions from `first` to `last`."""
    return (2 << last) - 1 & -1 << max(first, 0) if 0 <= last >= first else 0


@cache
def multiples(unit: int) -> int:
    return sum(1 << position for position in range(0, 96, unit))
