"""melody-rnn's view of music: one voice, an event for each sixteenth, and what happened one and two bars before."""

from collections.abc import Iterator, Sequence
from copy import copy

import numpy as np

from descant.arrays import Floats, Ints
from descant.model.fields import BEAT, DURATIONS, LONGEST_BAR, STEP_FIELDS
from descant.model.stream import Bar, Encoded, Step

SIXTEENTH = BEAT // 4
HOLD, REST, EVENTS = 128, 129, 130  # an event below HOLD strikes that pitch
LOOKBACKS = 2  # bars
_LONGEST_WAIT = 16

MELODY_STEP_FIELDS = {
    "bar_ago": EVENTS, "two_bars_ago": EVENTS, "event": EVENTS, "repeated": 4, "pitch": 129, "wait": _LONGEST_WAIT + 1,
    "sixteenth": LONGEST_BAR // SIXTEENTH,
} | {name: STEP_FIELDS[name] for name in ("bar_ticks", "key", "density", "register")}  # fmt: skip
MELODY_DRAWN_FIELDS = {"event": EVENTS + LOOKBACKS}  # the last ones say "as it was then"


class Line:
    """Turns events into steps, in order. Scoring, training and decoding all go through it."""

    def __init__(self) -> None:
        self._events = [REST] * (LOOKBACKS * LONGEST_BAR // SIXTEENTH + 1)
        self._pitch, self._wait = 0, _LONGEST_WAIT

    @property
    def sounding(self) -> bool:
        return self._events[-1] != REST

    def step(self, bar: Bar, position: int) -> Step:
        """From which the event at this position is drawn."""
        events, part, length, tick = self._events, bar.parts[0], len(positions(bar)), bar.start + position
        latest = events[-1]
        repeated = (latest == events[-1 - length]) + 2 * (latest == events[-1 - 2 * length])
        return (
            events[-length], events[-2 * length], latest, repeated, self._pitch, self._wait, position // SIXTEENTH,
            bar.fields.ticks, bar.fields.key, part.density, part.register, tick, tick,
        )  # fmt: skip

    def play(self, event: int) -> None:
        self._events.append(event)
        if event < HOLD:
            self._pitch, self._wait = event + 1, 0
        else:
            self._wait = min(self._wait + 1, _LONGEST_WAIT)

    def encode(self, bars: Sequence[Bar]) -> Encoded:
        """Play slot 0 of finished bars. What the head is told at a step is its `lookbacks`."""
        steps, events = list[Step](), list(_events(bars))
        places = ((bar, position) for bar in bars for position in positions(bar))
        for (bar, position), event in zip(places, events, strict=True):
            steps.append(self.step(bar, position))
            self.play(event)
        return Encoded(steps, list(map(lookbacks, steps)), [(event,) for event in events])

    def copy(self) -> "Line":
        twin = copy(self)
        twin._events = list(self._events)
        return twin


def positions(bar: Bar) -> range:
    return range(0, bar.fields.ticks, SIXTEENTH)


def _events(bars: Sequence[Bar]) -> Iterator[int]:
    """Each note goes to the nearest sixteenth. The highest there wins, and ends the one before."""
    lengths = np.maximum(np.floor(DURATIONS * 4 + 0.5), 1).astype(int).tolist()
    struck: dict[int, tuple[int, int]] = {}
    passed = 0
    for bar in bars:
        for note in bar.notes:
            if note.slot == 0:
                at = passed + round((note.tick - bar.start) / SIXTEENTH)
                struck[at] = max(struck.get(at, (0, 0)), (note.pitch, lengths[note.duration]))
        passed += len(positions(bar))
    end = 0
    for at in range(passed):
        if at in struck:
            pitch, length = struck[at]
            end = at + length
            yield pitch
        else:
            yield HOLD if at < end else REST


def lookbacks(step: Step) -> Step:
    """The events that stood at this place one and two bars before."""
    return step[:LOOKBACKS]


def event_logits(logits: Floats, earlier: Ints) -> Floats:
    """A row for each step. The chance of repeating a bar goes to the event that was there. Changes `logits`."""
    rows = np.arange(len(logits))
    for column, events in enumerate(earlier.T, EVENTS):
        logits[rows, events] = np.logaddexp(logits[rows, events], logits[:, column])
    return logits[:, :EVENTS]
