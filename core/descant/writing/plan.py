"""What the decoding loop is asked to write, in the model's own terms."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from descant.arrays import Floats
from descant.model.fields import GridNote, PartFields
from descant.model.stream import Bar

# Added to logits. AVOID yields only when nothing else is allowed.
FORBID, AVOID = -math.inf, -1e4

Source = tuple[int, int]  # a track's index in the clip, and a note's in the track


class Pace(NamedTuple):
    """Bounds on the mean gap between a part's onsets, and how far it may run ahead of or behind them, in ticks."""

    shortest: float
    longest: float
    slack: float


@dataclass(slots=True)
class Voice:
    """The rules for a part that is being written. Each array is added to the logits of its field."""

    fields: PartFields
    drums: bool
    pitches: Floats
    top: int  # the highest pitch that `pitches` allows
    stack: int  # the most notes on one onset
    pace: Pace
    at_once: int = 128  # the most notes sounding together; older ones are cut short
    grid: int = 1  # onsets fall on multiples of this position
    durations: Floats | None = None
    softest: int = 0  # the lowest velocity bin
    loose: bool = True  # whether notes may lie off their tick
    rest: float = math.inf  # the most silent bars in a row
    enters: bool = False  # whether it must sound in the first bar
    leads: bool = False  # whether it must sound in the last bar, so that the music lasts as long as was asked
    backs: bool = False  # whether it must sound by the middle of a bar, and come in on the downbeat
    settles: bool = False  # whether its first bars set the pace for the rest
    repeats: int = 7  # how often one bar may recur among the recent ones
    patience: float = math.inf  # the most bars that it may stand on one chord
    sings: bool = False  # whether it is a melody in one voice
    goal: int | None = None  # the pitch of the note that follows the written bars
    line: Sequence[tuple[int, int]] = ()  # the position and pitch of the notes that lead up to the written bars
    harmony: Floats | None = None  # (ticks from the plan's start, 12), by pitch class
    sustain: Sequence[int] = ()  # by tick from the plan's start, the longest duration that ends with its chord
    held: Sequence[tuple[int, int]] = ()  # the end tick and pitch of kept notes that ring into the written bars


class Draft(NamedTuple):
    """An existing note, some of whose fields are to be drawn again."""

    note: GridNote
    source: Source
    redrawn: frozenset[int]  # fields of the head


class Strike(NamedTuple):
    """Drafts that begin together, in rising pitch."""

    position: int
    elsewhere: int  # as bits, the positions that it is to move to if any is still free
    drafts: Sequence[Draft]


class Written(NamedTuple):
    note: GridNote
    draft: Draft | None


@dataclass(slots=True)
class Plan:
    bars: Sequence[Bar]  # those before `first` are played as they are; from `last` on they are only shown
    first: int
    last: int
    lookahead: int
    voices: Sequence[Voice]  # for the slots from 0; later slots are given
    start: int  # the ticks that the written bars span
    end: int
    opening: int  # the first and last tick at which a note may begin
    closing: int
    # By bar and slot. A cell that is here is rewritten from its strikes, and any other is written freely.
    strikes: Mapping[tuple[int, int], Sequence[Strike]] = field(default_factory=dict)
    ends: bool = False  # every part strikes at `closing`, and holds
    echoes: bool = False  # the bars from `last` on show the take's own first bars
