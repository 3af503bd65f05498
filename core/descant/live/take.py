"""A take with no end: drawn a note at a time, woven with the musician's notes, and able to roll back."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from descant.arrays import Floats
from descant.live.lineup import Lineup
from descant.model.engine import Engine
from descant.model.fields import NEXT_BAR, SLOTS, STILL_HELD, GridNote
from descant.model.head import POSITION, TRACK, Head
from descant.model.network import Network
from descant.model.stream import Report, Stream
from descant.writing.plan import Written
from descant.writing.sampler import Sampler
from descant.writing.take import STATE, Asking, Take, mask
from descant.writing.turns import NEVER, Turns

Lean = Callable[[int, int], Floats | None]  # for a slot and a tick, a bias on the 128 pitches


class Moment(NamedTuple):
    steps_run: int
    stream: Stream
    turns: Sequence[Turns]
    state: Floats
    untold: Report | None
    place: tuple[int, int, int]  # the position, slot and pitch of the latest note


class LiveTake(Take):
    def __init__(self, network: Network, lineup: Lineup, sampler: Sampler, lean: Lean) -> None:
        super().__init__(copy(lineup.plan), Stream(()), sampler)
        self._engine, self._head, self._lean = Engine(network), Head(network, 1), lean
        self._engine.warm_up()
        self._lineup, self._shown = lineup, -1
        self._rival: int | None = None  # the musician's slot, while they may take the next turn
        self._bias: Floats | None = None
        self.bar = lineup.cycle.bar(0)

    @property
    def tick(self) -> int:
        """Of the latest note, or of the bar line."""
        return self.bar.start + max(self._position, 0)

    def steer(self, lineup: Lineup, sampler: Sampler) -> None:
        """Parts that stay in their slots follow their new rules at once. Others enter at the next bar line."""
        old, self._lineup, self._draw, self._shown = self._lineup, lineup, sampler.draw, -1
        self._plan = copy(lineup.plan)
        self._plan.opening, self._plan.start = self.tick, self.bar.start // lineup.plan.end * lineup.plan.end
        before, self._turns = self._turns, [Turns(self._plan, slot) for slot in range(len(lineup.tracks))]
        if (old.tracks, old.options.mode) == (lineup.tracks, lineup.options.mode):
            for turns, earlier in zip(self._turns, before, strict=True):
                turns.take_over(earlier)
        else:
            self._rival, self._position = None, self.bar.fields.ticks - 1
            self.bar = replace(self.bar, parts=[*lineup.plan.bars[0].parts, *self.bar.parts][:SLOTS])

    def restyle(self, network: Network) -> None:
        """What was heard so far stays as the old styles heard it: hearing it again would hold up the beat."""
        self._engine.restyle(network)
        self._engine.warm_up()
        states, self._head = self._head.states, Head(network, 1)
        self._head.states[:] = states

    def open_bar(self, number: int, slots: Sequence[int], rival: int | None) -> None:
        """Only the parts in `slots` may play in it."""
        plan, lineup = self._plan, self._lineup
        for turns in self._turns:
            turns.close_bar()
            turns.open, turns.deadline = 0, NEVER
        self.bar, self._rival = lineup.cycle.bar(number), rival
        plan.bars, plan.start = [self.bar], self.bar.start // plan.end * plan.end
        for ahead in range(max(self._shown, number), number + 2):
            self.stream.show(lineup.cycle.bar(ahead))
        self._shown = number + 2
        self.stream.begin(self.bar, *self._open_turns(0, slots))

    def hear(self, note: GridNote) -> None:
        """Put a note into the stream, no earlier than the latest one."""
        note = note._replace(tick=min(max(note.tick, self.tick), self.bar.start + self.bar.fields.ticks - 1))
        self.stream.stand(self.bar, note.tick, note.slot)
        self._untold = self.stream.play(self.bar, note)
        self._position, self._slot, self._pitch = note.tick - self.bar.start, note.slot, note.pitch
        if note.duration != STILL_HELD:  # a call, to be answered and not played back
            self._turns[note.slot].memory.hear((self._position, note.pitch))
        self.miss([note.tick + 1] * len(self._turns))

    def miss(self, ticks: Sequence[int]) -> None:
        """For each slot, the earliest tick that is still to come."""
        for turns, tick in zip(self._turns, ticks, strict=True):
            turns.miss(tick - self.bar.start)

    def next_note(self, until: int) -> GridNote | None:
        """Our next note, if it comes by this tick and the musician plays nothing first."""
        while any(turns.open for turns in self._turns):
            if self._untold:
                self._drive(self._get_state())
            state, place = self._head.states.copy(), (self._position, self._slot, self._pitch)
            self._drive(self._choose_turn())
            position = self._position
            over = position == NEXT_BAR or self.bar.start + position > until
            if not over and self._is_ours(state):
                return self._note()
            self._head.states[:], (self._position, self._slot, self._pitch) = state, place
            if over:
                break
            self.miss([self.bar.start + position + 1] * len(self._turns))
        return None

    def companion(self, slot: int, above: int, bias: Floats) -> int:
        """A pitch for this slot, at the tick of the latest note."""
        self._slot, self._pitch, self._bias = slot, above, bias
        pitch = self._note().pitch
        self._turns[slot].open, self._turns[slot].deadline, self._bias = 0, NEVER, None
        return pitch

    def moment(self) -> Moment:
        stream = replace(self.stream, steps=list(self.stream.steps))
        turns, place = [turns.copy() for turns in self._turns], (self._position, self._slot, self._pitch)
        return Moment(self.steps_run, stream, turns, self._head.states.copy(), self._untold, place)

    def go_back(self, moment: Moment) -> None:
        """To a moment in this bar."""
        self.steps_run, self._untold, self._head.states[:] = moment.steps_run, moment.untold, moment.state
        self._engine.cache.roll_back(moment.steps_run)
        self.stream = replace(moment.stream, steps=list(moment.stream.steps))
        self._turns = [turns.copy() for turns in moment.turns]
        self._position, self._slot, self._pitch = moment.place

    def catch_up(self) -> None:
        """Run the steps that are waiting, so that no later moment has to."""
        if self._untold and self.stream.steps:
            self._drive(self._get_state())

    def _is_ours(self, state: Floats) -> bool:
        """A position's chance includes the musician's playing there. That share is theirs, not ours."""
        if self._rival is None or self._position == self._turns[self._slot].deadline:
            return True
        ours = sum((turns.open >> self._position & 1) << slot for slot, turns in enumerate(self._turns))
        self._head.states[:] = state
        self._head.tell(0, POSITION, self._position)
        return self._draw(self._head.logits(TRACK)[0] + mask(ours | 1 << self._rival, SLOTS)) != self._rival

    def _note(self) -> GridNote:
        written: list[Written] = []
        self._drive(self._choose_note(self.bar, written))
        return written[0].note

    def _shape_pitch(self, logits: Floats, turns: Turns, tick: int) -> None:
        super()._shape_pitch(logits, turns, tick)
        for bias in (self._lean(self._slot, tick), self._bias):
            if bias is not None:
                logits += bias

    def _drive(self, asking: Asking) -> None:
        for ask in asking:
            try:
                while True:
                    ask = asking.send(self._run() if ask == STATE else self._head.logits(ask)[0])
            except StopIteration:
                return

    def _run(self) -> tuple[Head, int]:
        steps = self.stream.steps
        self._engine.cache.forget(0, self.openings[0])
        self._head.states[:] = self._engine.run(steps, [0] * len(steps), [len(steps) - 1])
        self.steps_run += len(steps)
        steps.clear()
        return self._head, 0
