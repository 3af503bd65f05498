"""Notochord's stream of note-ons and note-offs in seconds, kept as a Predictor's notes on a grid of beats."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from descant.errors import DescantError
from descant.live.constraints import Limit
from descant.live.predictor import Prediction, Predictor
from descant.model.fields import SLOTS
from descant.music.clip import DEFAULT_BPM
from descant.options import parse_options
from descant_bridge.osc.drawing import draw_note
from descant_bridge.osc.events import Event, inst_of, instrument_of, is_kit
from descant_bridge.osc.query import Query

K = TypeVar("K")
V = TypeVar("V")
Key = tuple[int, int]  # an instrument and a pitch

MOST_HELD = 512
_MOST_OFFERS = 8
_BAND = (1, 34, 129)  # piano, bass and drums, for a query that leaves the instrument open when none would do
_HOLD, _DRUM_HOLD = 4.0, 0.25  # beats, after which a note of the client's own is given a note-off
_LAST_BEAT = 9e6  # within the predictor's limit, with room for the longest wait
_LAG_SECONDS = 0.08  # an answer that is fed back this close to its time counts as on time, so the grid is not lost
_SAME_TIME = 1e-4  # beats; OSC's floats have 32 bits


class _Offer(NamedTuple):
    beat: float
    duration: float | None = None  # a note-off has none


class _Waiting(NamedTuple):
    """A note that was drawn, but that a note-off had to go before."""

    note: Prediction
    query: Query
    step: int


class Performance:
    def __init__(self, options: Mapping[str, Any], prompt: Iterable[Prediction] = (), step: int = 0) -> None:
        self._predictor, parsed = Predictor(**options), parse_options("query", options)
        self._rng = np.random.default_rng(parsed.seed).spawn(1)[0]
        self._beat_seconds = 60 / (parsed.bpm or DEFAULT_BPM)
        self.step = step  # counts the events fed
        self._now = 0.0  # the beat of the latest one
        self._meant = 0.0  # the same, less the client's lag if that was an answer of ours
        self._ends: dict[Key, float] = {}  # the beat at which each held note is to end
        self._offers: dict[tuple[Key, bool], _Offer] = {}  # the latest answers, by key and whether it is struck
        self._lineup: dict[int, None] = {}  # the instruments that were lately fed or asked for
        self._waiting: _Waiting | None = None
        self._begun = False
        for note in prompt:
            self._predictor.feed(*note)
            _remember(self._lineup, inst_of(note.instrument), None, SLOTS)
            self._now, self._begun = max(self._now, note.time + note.duration), True
        self._meant = self._now

    def feed(self, event: Event) -> None:
        if self._now > _LAST_BEAT:
            raise DescantError(f"the performance has passed the limit of {_LAST_BEAT:,.0f} beats; reset it")
        self._now += event.time / self._beat_seconds
        self.step += 1
        beat, duration = self._offers.pop((event.key, event.vel > 0), _Offer(math.inf))
        if not self._begun and duration is None:
            self._now = 0.0  # a musician's first note is the best guess at a downbeat
        on_time = abs(beat - self._now) * self._beat_seconds <= _LAG_SECONDS
        self._meant = max(beat if on_time else self._now, self._predictor.time)
        if not event.vel:
            self._ends.pop(event.key, None)
            return
        self._predictor.feed(instrument_of(event.inst), event.pitch, self._meant, math.ceil(event.vel), duration)
        hold = duration or (_DRUM_HOLD if is_kit(event.inst) else _HOLD)
        _remember(self._ends, event.key, self._meant + hold, MOST_HELD)
        _remember(self._lineup, event.inst, None, SLOTS)
        self._waiting, self._begun = None, True

    def query(self, query: Query) -> Event:
        """The next note-on, unless a held note ends first. It is not fed."""
        beats = self._window(query.time)
        ends = {} if query.vel.low else self._allowed_ends(query)
        first = min(ends, key=ends.__getitem__, default=None)
        if first and (not query.vel.high or ends[first] <= beats.low + _SAME_TIME):
            return self._offered(first, _Offer(beats.nearest(ends[first])), 0, query)
        if not query.vel.high:
            return self._offered(self._any_key(query), _Offer(beats.low), 0, query)

        note = self._next_note(query, beats)
        key = inst_of(note.instrument), note.pitch
        if first and ends[first] <= note.time + _SAME_TIME:
            ending, beat = first, min(ends[first], note.time)
        elif key in ends:  # it is to be struck again
            ending, beat = key, note.time
        else:
            return self._offered(key, _Offer(note.time, note.duration), query.vel.nearest(note.velocity), query)
        self._waiting = _Waiting(note, query, self.step)
        return self._offered(ending, _Offer(beat), 0, query)

    def _window(self, seconds: Limit) -> Limit:
        """In beats. Unless the time is fixed, a chord may go on although the client's clock has passed it."""
        high = max(self._now + seconds.high / self._beat_seconds, self._meant)
        low = self._meant + seconds.low / self._beat_seconds
        return Limit(min(low, high) if seconds.low < seconds.high else high, high)

    def _allowed_ends(self, query: Query) -> dict[Key, float]:
        return {
            (inst, pitch): end
            for (inst, pitch), end in self._ends.items()
            if inst in query.insts and pitch in query.pitches_of(inst)
        }

    def _any_key(self, query: Query) -> Key:
        """For a note-off that is demanded when nothing is held."""
        inst = self._players(query)[0]
        return inst, min(query.pitches_of(inst))

    def _next_note(self, query: Query, beats: Limit) -> Prediction:
        waiting, self._waiting = self._waiting, None
        # Asking again with nothing fed in between is asking for another draw.
        if waiting and waiting.step < self.step and waiting.query == query:
            time = beats.nearest(waiting.note.time)
            if abs(time - waiting.note.time) < _SAME_TIME:
                return waiting.note._replace(time=time)
        return draw_note(self._predictor, query, self._players(query), beats, self._rng)

    def _players(self, query: Query) -> list[int]:
        """The model chooses among the instruments that it has been told of, and has room for only so many."""
        if len(query.insts) <= SLOTS:
            insts = sorted(query.insts)
        else:
            choices = (self._lineup, _BAND, [min(query.insts)])
            insts = next(found for among in choices if (found := [inst for inst in among if inst in query.insts]))
        for inst in insts:
            _remember(self._lineup, inst, None, SLOTS)
        return insts

    def _offered(self, key: Key, offer: _Offer, vel: float, query: Query) -> Event:
        _remember(self._offers, (key, vel > 0), offer, _MOST_OFFERS)
        wait = offer.beat - self._now if offer.beat - self._now > _SAME_TIME else 0.0
        return Event(*key, float(query.time.nearest(wait * self._beat_seconds)), float(vel))


def _remember(latest: dict[K, V], key: K, value: V, most: int) -> None:
    latest.pop(key, None)
    latest[key] = value
    if len(latest) > most:
        del latest[next(iter(latest))]
