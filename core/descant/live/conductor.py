"""Keeps a live take in time: draws just ahead of the clock, sounds what is due, and rolls back what is overtaken."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from descant.arrays import Floats
from descant.live.ear import Ear
from descant.live.hands import Hands
from descant.live.lineup import Lineup
from descant.live.take import LiveTake, Moment
from descant.model.fields import BEAT, DURATIONS, STILL_HELD, GridNote, duration_bins, tick_and_offset
from descant.model.network import Network
from descant.music.events import Note
from descant.writing.pitches import CLASSES
from descant.writing.sampler import Sampler

_LAY_BACK = 0.04  # beats that pitched backing waits, to hear the chord that is struck with it
_PREPARED = 1 / BEAT  # beats ahead of its time by which a whole chord is drawn
_MOST_HEARD = 96  # notes in a bar that the model is told of
_HAIR, _PUSHED = 0.15, 0.7  # beats by which a bar's chord may come early, by accident and on purpose


class _Planned(NamedTuple):
    due: float
    note: GridNote
    after: Moment
    heard: int  # how many of the waiting notes are in the stream by then


class Conductor:
    def __init__(self, network: Network, lineup: Lineup, sampler: Sampler, ear: Ear, hands: Hands) -> None:
        self.lineup, self._ear, self._hands = lineup, ear, hands
        self.now = -lineup.options.count_in * lineup.bar_ticks / BEAT
        self._take = LiveTake(network, lineup, sampler, self._lean)
        self._bar, self._bar_end, self._heard_in_bar = -1, 0, 0
        self._planned: deque[_Planned] = deque()  # drawn, and not yet sounded
        self._waiting: list[GridNote] = []  # heard, and not yet in the stream for good
        self._settled = self._take.moment()  # just after the last note that sounded
        self._drawn_out = True  # whether the bar holds no more than is planned

    @property
    def next_due(self) -> float:
        if not self._planned:
            return self._next_bar
        return min(self._planned[0].due, self._next_bar if self._drawn_out else self._planned[-1].due - _PREPARED)

    def run_until(self, beat: float) -> None:
        beat = max(beat, self.now)
        while True:
            self._draw_until(beat)
            if self._planned and self._planned[0].due <= beat:
                self._sound(self._planned.popleft())
            elif self._next_bar <= beat:
                self.now = max(self.now, self._next_bar)
                self._open_bar(self._bar + 1)
            else:
                break
        self.now = beat

    def skip_to(self, beat: float) -> None:
        """Play nothing of what lies between. A step back of a hair keeps the notes at a loop's first beat."""
        self.now = beat
        self._roll_back()
        if beat >= self._next_bar:
            self._open_bar(self.lineup.cycle.number_at(math.floor(beat * BEAT + 0.5)))

    def steer(self, lineup: Lineup, sampler: Sampler) -> None:
        if (lineup.musician, lineup.options.mode) != (self.lineup.musician, self.lineup.options.mode):
            self._waiting.clear()
        self._roll_back()
        self.lineup = lineup
        self._take.steer(lineup, sampler)
        self._settled = self._take.moment()

    def restyle(self, network: Network) -> None:
        self._take.restyle(network)

    def hear(self, note: Note) -> None:
        """A key has gone down."""
        mode = self.lineup.options.mode
        tick, offset = tick_and_offset(note.onset)
        heard = GridNote(tick, self.lineup.musician, note.pitch, STILL_HELD, note.velocity // 4, offset)
        self._heard_in_bar += 1
        if mode == "harmonize":
            if self._bar < 0:
                self._open_bar(0)
            self._take.hear(heard)
            self._settled = self._take.moment()
        elif self._bar < 0 or self._heard_in_bar > _MOST_HEARD:
            pass
        elif mode == "accompany":
            self._roll_back()
            self._waiting.append(heard)
        elif mode == "trade" and self.lineup.is_their_turn(self._take.bar.start):
            so_far = max(self._bar_end - tick, BEAT) / BEAT  # stands if the key is still down at the bar line
            self._waiting.append(heard._replace(duration=int(duration_bins(so_far))))

    def hear_end(self, note: Note) -> None:
        """A key has come up. Only an answer waits long enough to make use of that."""
        if self.lineup.options.mode == "trade":
            for at in [at for at, heard in enumerate(self._waiting) if heard.pitch == note.pitch][-1:]:
                self._waiting[at] = self._waiting[at]._replace(duration=int(duration_bins(note.duration)))

    def companion(self, slot: int, above: int, bias: Floats) -> int:
        """A pitch to sound with the note just heard."""
        pitch = self._take.companion(slot, above, bias)
        self._settled = self._take.moment()
        return pitch

    @property
    def _next_bar(self) -> float:
        """From half a tick before the bar line, a played note belongs to the next bar."""
        return (self._bar_end - 0.5) / BEAT

    def _open_bar(self, number: int) -> None:
        self._roll_back()
        lineup, take, mode = self.lineup, self._take, self.lineup.options.mode
        for note in sorted(self._waiting) if mode == "trade" else self._waiting:
            take.hear(note)
        self._waiting.clear()
        start, slots = lineup.cycle.bar(number).start, lineup.ours
        if mode == "harmonize" or (mode == "trade" and lineup.is_their_turn(start)):
            slots = []
        elif mode == "accompany" and not lineup.key and self._ear.latest == -math.inf:
            slots = [slot for slot in slots if lineup.tracks[slot].drums]  # the others wait to hear a key
        take.open_bar(number, slots, lineup.musician if mode == "accompany" else None)
        take.catch_up()
        self._bar, self._bar_end, self._heard_in_bar = number, start + take.bar.fields.ticks, 0
        self._settled, self._drawn_out = take.moment(), False

    def _delay(self, slot: int) -> float:
        options = self.lineup.options
        return _LAY_BACK * (options.mode == "accompany" and not options.chords and not self.lineup.tracks[slot].drums)

    def _draw_until(self, beat: float) -> None:
        """Until a note is planned well beyond this beat, or the bar has no more."""
        take, planned = self._take, self._planned
        waiting = self._waiting if self.lineup.options.mode == "accompany" else []
        while not self._drawn_out and not (planned and planned[-1].due - _PREPARED > beat):
            heard = planned[-1].heard if planned else 0
            if not planned:
                slots = range(len(self.lineup.tracks))
                take.miss(earliest := [math.ceil((self.now - self._delay(slot)) * BEAT - 1e-6) for slot in slots])
                if waiting and waiting[0].tick < min(earliest):  # nothing of ours can come before these any more
                    while waiting and waiting[0].tick < min(earliest):
                        take.hear(waiting.pop(0))
                    take.catch_up()
                    self._settled = take.moment()
            while not (note := take.next_note(waiting[heard].tick if heard < len(waiting) else self._bar_end)):
                if heard == len(waiting):
                    self._drawn_out = True
                    return
                take.hear(waiting[heard])
                heard += 1
            planned.append(_Planned(note.tick / BEAT + self._delay(note.slot), note, take.moment(), heard))

    def _sound(self, planned: _Planned) -> None:
        due, note, self._settled, heard = planned
        if heard:
            del self._waiting[:heard]
            self._planned = deque(later._replace(heard=later.heard - heard) for later in self._planned)
        lineup, self.now = self.lineup, max(self.now, due)
        softest, loudest = lineup.options.velocity
        velocity = round(softest + (loudest - softest) * (note.velocity * 4 + 1) / 126)
        duration = float(DURATIONS[note.duration])
        if lineup.options.mode == "trade":  # the answer ends with its turn
            duration = min(duration, (lineup.turn_ticks - note.tick % lineup.turn_ticks) / BEAT)
        at_once = lineup.plan.voices[note.slot].at_once
        self._hands.strike(lineup.tracks[note.slot], Note(self.now, duration, note.pitch, velocity), at_once)

    def _roll_back(self) -> None:
        self._take.go_back(self._settled)
        self._planned.clear()
        self._drawn_out = self._bar < 0

    def _lean(self, slot: int, tick: int) -> Floats | None:
        options, track, start = self.lineup.options, self.lineup.tracks[slot], self._take.bar.start
        if track.drums or options.mode == "solo":
            return None
        bias = np.zeros(12, np.float32) if self.lineup.key else self._ear.scale_bias()
        if options.mode == "accompany" and not options.chords:
            changed = start / BEAT - (_PUSHED if tick > start else _HAIR)
            bias = bias + self._ear.chord_bias(track.role, tick / BEAT, changed)
        return bias.take(CLASSES)
