"""One take: walks a plan note by note, asking for the logits it needs and applying every mask to them."""

from collections import deque
from collections.abc import Generator, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from descant.arrays import Floats
from descant.model.fields import BEAT, DRUM_DURATION, DURATIONS, NEXT_BAR, ON_GRID, SLOTS, GridNote, duration_bins
from descant.model.head import DURATION, OFFSET, PITCH, POSITION, TRACK, VELOCITY, Head
from descant.model.stream import NO_REPORT, Bar, Report, Stream
from descant.writing.memory import Restless
from descant.writing.pitches import lean_from_draft, lean_on_harmony, lean_on_memory
from descant.writing.plan import FORBID, Plan, Written
from descant.writing.sampler import Sampler
from descant.writing.turns import NEVER, Turns, span

STATE, NOTHING = 6, 7  # what a take may ask for besides a field's logits: that its steps be run, or nothing more
HORIZON = 64  # bars; the model never learned to look further back
_CLOSED_OR_OPEN = np.array([FORBID, 0], np.float32)
_BINS = np.arange(32, dtype=np.float32)
_NEAR_VELOCITY = -0.5 * ((_BINS - _BINS[:, None]) / 3) ** 2  # so that a redrawn velocity keeps the dynamics
_NEAR_DURATION = -np.square(np.log2(DURATIONS / DURATIONS[:, None]), dtype=np.float32)
_ALL_FIELDS = frozenset((PITCH, DURATION, VELOCITY, OFFSET))

# Yields a field and is sent its logits, or yields STATE and is sent the head and the row that hold its state.
Asking = Generator[int, Any, None]


class Take:
    def __init__(self, plan: Plan, stream: Stream, sampler: Sampler) -> None:
        """`stream` has played the bars before the plan's first."""
        self._plan, self.stream, self._draw = plan, stream, sampler.draw
        self._turns = [Turns(plan, slot) for slot in range(len(plan.voices))]
        self._head: Head
        self._row = 0
        self._untold: Report | None = None  # the last note's fields, while the head has no state to add them to
        self._position = self._slot = self._pitch = 0
        self.bars: list[list[Written]] = []  # those finished
        self.openings: deque[int] = deque(maxlen=HORIZON)  # how many steps came before each recent bar
        self.steps_run = 0

    def write(self) -> Asking:
        plan = self._plan
        for index in range(plan.first, plan.last):
            bar = plan.bars[index]
            if plan.echoes:
                self._echo(index + plan.lookahead)
            self.stream.open_bar(index, *self._open_turns(index, range(len(self._turns))))
            notes: list[Written] = []
            while True:
                yield from self._choose_turn()
                if self._position == NEXT_BAR:
                    break
                yield from self._choose_note(bar, notes)
            for turns in self._turns:
                turns.close_bar()
            self.bars.append(notes)
        yield NOTHING

    def _open_turns(self, index: int, slots: Iterable[int]) -> tuple[list[int], frozenset[int]]:
        """For the stream, which is to open the bar next: the slots that must sound in it, and those that are cued."""
        stream, bar = self.stream, self._plan.bars[index]
        due = [slot for slot in slots if self._turns[slot].open_bar(index, stream.has_entered(bar, slot))]
        self.openings.append(self.steps_run + len(stream.steps))
        self._untold, self._position, self._slot = NO_REPORT, -1, 0
        return due, frozenset(slot for slot in due if self._turns[slot].cued)

    def _choose_turn(self) -> Asking:
        """Move on to the position and slot of the next note, or to NEXT_BAR."""
        here, current = self._position, self._slot
        allowed, deadline, debtor = 0, NEVER, 0
        reach = []  # by slot, the positions that the order of the stream still allows
        for slot, turns in enumerate(self._turns):
            reach.append(positions := turns.open & -1 << here + (slot < current) if here >= 0 else turns.open)
            allowed |= positions
            if turns.deadline < deadline:
                deadline, debtor = turns.deadline, slot

        position, slots = min(deadline, NEXT_BAR), 0
        if allowed & (1 << position) - 1:
            if self._untold:
                yield from self._get_state()
            logits = yield POSITION
            # Positions past a deadline stay in the draw: their share belongs to the part that is due, not to others.
            offered = allowed | -1 << position
            position = self._draw(logits + mask(offered & span(0, NEXT_BAR), NEXT_BAR + 1))
            if position > deadline:
                position = self._draw(logits + mask(reach[debtor] & span(0, deadline), NEXT_BAR + 1))
                slots = 1 << debtor

        if position != NEXT_BAR:
            last = debtor if position == deadline else SLOTS
            slots = slots or sum((reached >> position & 1) << slot for slot, reached in enumerate(reach[: last + 1]))
            if slots & slots - 1:
                if self._untold:
                    yield from self._get_state()
                self._head.tell(self._row, POSITION, position)
                self._slot = self._draw((yield TRACK) + mask(slots, SLOTS))
            else:
                self._slot = slots.bit_length() - 1
        if position != here or self._slot != current:
            self._pitch = -1
        self._position = position

    def _choose_note(self, bar: Bar, notes: list[Written]) -> Asking:
        slot, tick = self._slot, bar.start + self._position
        turns = self._turns[slot]
        voice, (draft, ceiling) = turns.voice, turns.take_draft()
        self.stream.stand(bar, tick, slot)
        redrawn = draft.redrawn if draft else _ALL_FIELDS
        pitch, duration, velocity, offset = draft.note[2:] if draft else (0, DRUM_DURATION, 0, ON_GRID)
        if redrawn:
            self._head, self._row = head, row = yield STATE
            if PITCH in redrawn:
                logits = yield PITCH
                self._shape_pitch(logits, turns, tick)
                if draft:
                    lean_from_draft(logits, draft, ceiling, voice.drums or self._pitch >= 0)
                else:
                    lean_on_memory(logits, self._plan, turns, self._position, tick)
                pitch = self._draw(logits)
            head.tell(row, PITCH, pitch + (129 if voice.drums else 1))

            if voice.drums or DURATION not in redrawn:
                pass
            elif self._plan.ends and tick == self._plan.closing:
                duration = int(duration_bins((self._plan.end - tick) / BEAT))
            else:
                logits, bias = (yield DURATION), _NEAR_DURATION[duration] if draft else voice.durations
                if voice.sustain:
                    logits[voice.sustain[tick - self._plan.start] + 1 :] = FORBID
                duration = self._draw(logits if bias is None else logits + bias)
            head.tell(row, DURATION, duration + 1)

            if VELOCITY in redrawn:
                logits, bias = (yield VELOCITY), _NEAR_VELOCITY[velocity]
                logits[: voice.softest] = FORBID
                velocity = self._redraw(logits + bias, turns.velocities) if draft else self._draw(logits)
            head.tell(row, VELOCITY, velocity + 1)

            if OFFSET in redrawn and voice.loose:
                logits = yield OFFSET
                offset = self._redraw(logits, turns.offsets) if draft else self._draw(logits)
            head.tell(row, OFFSET, offset + 1)

        note = GridNote(tick, slot, pitch, duration, velocity, offset)
        report = self.stream.play(bar, note)
        self._untold, self._pitch = None if redrawn else report, pitch
        turns.played(note)
        notes.append(Written(note, draft))

    def _redraw(self, logits: Floats, restless: Restless) -> int:
        return restless.note(self._draw(logits + restless.bias))

    def _shape_pitch(self, logits: Floats, turns: Turns, tick: int) -> None:
        lean_on_harmony(logits, turns.voice, tick - self._plan.start, tick)
        if self._pitch >= 0:
            logits[: self._pitch + 1] = FORBID

    def _get_state(self) -> Asking:
        """For a step at which no field of a note was drawn."""
        self._head, self._row = yield STATE
        for field, value in enumerate((self._untold or NO_REPORT)[:4]):
            self._head.tell(self._row, field, value)
        self._untold = None

    def _echo(self, index: int) -> None:
        """Show the take's own opening in the bars after its end."""
        plan = self._plan
        if index >= plan.last:
            bar, opening = plan.bars[index], plan.bars[plan.first + index - plan.last]
            notes = [
                note._replace(tick=note.tick - opening.start + bar.start) for note, _ in self.bars[index - plan.last]
            ]
            bars = list(self.stream.bars)
            bars[index] = replace(bar, given=sorted([*bar.given, *notes]))
            self.stream.bars = bars


@lru_cache(maxsize=4096)
def mask(bits: int, size: int) -> Floats:
    """To add to logits: it allows the values whose bits are set."""
    allowed = np.unpackbits(np.frombuffer(bits.to_bytes(13, "little"), np.uint8), count=size, bitorder="little")
    return _CLOSED_OR_OPEN.take(allowed)
