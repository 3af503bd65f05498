"""Queries: feed notes, then ask for the next one with any of its fields limited, or for a field's distribution."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from descant import values
from descant.arrays import Flags, Floats
from descant.errors import DescantError, blaming
from descant.live.constraints import FREE, Limit, limit_from, listed
from descant.live.context import Context
from descant.live.cycle import Cycle
from descant.live.instruments import Instrument, Instruments
from descant.live.search import MOST_BARS, SLOT, TICK, TURN, Allowed, Search, Ways, ticks_of
from descant.model import fields
from descant.model.fields import BEAT, DRUM_DURATION, DURATIONS, NEXT_BAR, SLOTS, GridNote
from descant.model.head import DURATION, PITCH, POSITION, TRACK, VELOCITY
from descant.model.network import load_network
from descant.model.stream import Bar
from descant.music.clip import DEFAULT_BPM, DEFAULT_METER, Clip
from descant.music.grid import Grid
from descant.music.keys import parse_pitch
from descant.options import parse_options
from descant.writing.compose import sampling_for
from descant.writing.harmony import model_key
from descant.writing.ruler import Ruler
from descant.writing.sampler import Sampler

FIELDS = ("instrument", "pitch", "time", "velocity", "duration")
BREADTH = 16
_TRIES = 12  # plain draws, before a limit on instrument or time is met by search
_FEW = 8  # values in a set that a plain draw is unlikely to meet
_KIT = np.isin(np.arange(128), fields.DRUM_PITCHES)
_PARSERS: dict[str, values.Parser[float]] = {
    "pitch": lambda value: parse_pitch(values.text(value)),
    "time": values.number(0, 1e7),
    "velocity": values.whole(1, 127),
    "duration": values.number(0, 1e3),
}
# For each field of a note in the head's order: its name, the value of each bin, and the bin of a value.
_DRAWN = (
    ("pitch", np.arange(128), lambda pitches: pitches.astype(np.int64)),
    ("duration", DURATIONS, fields.duration_bins),
    ("velocity", np.array(fields.VELOCITIES), lambda velocities: (velocities // 4).astype(np.int64)),
)


class Prediction(NamedTuple):
    instrument: Instrument
    pitch: int
    time: float  # in beats from the start
    velocity: int
    duration: float


class Predictor:
    def __init__(self, /, *, breadth: float = BREADTH, **options: Any) -> None:
        parsed = parse_options("query", options)
        self._network = network = load_network(parsed.model, parsed.style)
        network.require("query")
        clip = Clip.of((), parsed.bpm or DEFAULT_BPM, parsed.meter or DEFAULT_METER)
        key = model_key(parsed.key) if parsed.key else 0
        frames = Ruler(Grid(clip, parsed.hints)).bars(0, 1)
        self._instruments = Instruments()
        bars = [Bar(start, bar._replace(key=key), self._instruments.parts) for start, bar in frames]
        self._context = Context(network, Cycle(bars))
        self._sampling, self._rng = sampling_for(parsed, network), np.random.default_rng(parsed.seed)
        self._draw = Sampler(self._sampling, self._rng).draw
        self._search = Search(network, self._context, self._sampling.temperature, breadth)
        self.time = 0.0  # of the latest note

    def feed(
        self, instrument: Instrument, pitch: int, time: float, velocity: int = 96, duration: float | None = None
    ) -> None:
        """A note that has begun, no earlier than the last. Leave out its duration if it is still held."""
        given = {"pitch": pitch, "time": time, "velocity": velocity, "duration": duration or 0}
        pitch, time, velocity, length = (_parsed(name, value) for name, value in given.items())
        if time < self.time - 1 / BEAT:
            raise DescantError(f"notes must be fed in order, and the last was at {self.time:g}", "time")
        with blaming("instrument"):
            slot = self._instruments.slot(instrument)
        tick, offset = fields.tick_and_offset(time)
        length = fields.STILL_HELD if duration is None else int(fields.duration_bins(length))
        length = DRUM_DURATION if self._instruments.drums[slot] else length
        self._context.play(GridNote(max(tick, self._context.tick), slot, pitch, length, velocity // 4, offset))
        self.time = max(time, self.time)

    def query(self, **limits: Any) -> Prediction:
        """A draw of the next note. It is not fed. Each of FIELDS may be a value, a set, or {"min": ..., "max": ...}."""
        allowed, parsed, through = self._allowed(limits)
        narrow = any(0 < len(parsed[name].among or ()) < _FEW for name, _, _ in _DRAWN)
        if narrow or not (drawn := self._plain_draw(allowed)):
            ways, greedy = self._ways(allowed, through), not self._sampling.temperature
            choice = ways.weights.argmax() if greedy else self._rng.choice(len(ways.weights), p=_shares(ways))
            with self._context.trial():
                drawn = self._finished(ways.values[choice].tolist(), allowed)
        tick, slot, *bins = drawn
        pitch, duration, velocity = (
            parsed[name].nearest(table[at].item()) for (name, table, _), at in zip(_DRAWN, bins, strict=True)
        )
        time = parsed["time"].nearest(max(tick / BEAT, self.time))
        return Prediction(self._instruments.labels[slot], int(pitch), time, int(velocity), duration)

    def distribution(self, field: str, **limits: Any) -> dict[Any, float]:
        """The chance of each value of one field, given the limits on it and on the others."""
        if field not in FIELDS:
            raise DescantError(f"must be one of {', '.join(FIELDS)}", "field")
        allowed, parsed, through = self._allowed(limits)
        names = ["time", "instrument", *(name for name, _, _ in _DRAWN)]
        column = names.index(field)
        ways = self._ways(allowed, max(through, column - 2))
        bins, inverse = np.unique(ways.values[:, column], return_inverse=True)
        chances: dict[Any, float] = defaultdict(float)
        for at, chance in zip(bins.tolist(), np.bincount(inverse, _shares(ways)).tolist(), strict=True):
            if column == SLOT:
                chances[self._instruments.labels[at]] += chance
            else:
                value = at / BEAT if column == TICK else _DRAWN[column - 2][1][at].item()
                chances[parsed[field].nearest(value)] += chance
        return dict(chances)

    def _allowed(self, limits: dict[str, Any]) -> tuple[Allowed, dict[str, Limit], int]:
        """Also the limits as given, and the last of the head's fields that has one."""
        for name in limits.keys() - FIELDS:
            raise DescantError(f"is not a field of a note; these are: {', '.join(FIELDS)}", name[:80])
        instruments, parsed = self._instruments, {}
        for name, parse in _PARSERS.items():
            with blaming(name):
                parsed[name] = limit_from(limits.get(name), parse)
        if parsed["time"].high < self.time - 0.5 / BEAT:
            raise DescantError(f"must not be before the last note, at {self.time:g}", "time")
        wanted = limits.get("instrument")
        with blaming("instrument"):
            named = listed(wanted) if wanted is not None else [] if instruments.labels else ["unknown"]
            if len(named) > SLOTS:
                raise DescantError(f"the limit is {SLOTS} instruments")
            before = dict(instruments.labels)
            slots = list(map(instruments.slot, named)) or list(instruments.labels)
        self._context.announced |= {slot for slot, _ in instruments.labels.items() - before.items()}

        pitches, *others = (parsed[name].allows(np.arange(len(table)), binning) for name, table, binning in _DRAWN)
        pitches = pitches & (_KIT | ~instruments.drums[:, None] | (parsed["pitch"].among is not None))
        through = max((field for field, (name, _, _) in enumerate(_DRAWN) if parsed[name] != FREE), default=TURN)
        known = np.arange(SLOTS) < len(instruments.labels)
        return Allowed(parsed["time"], known, _flags(slots), instruments.drums, (pitches, *others)), parsed, through

    def _reach(self, allowed: Allowed) -> None:
        self._context.reach(max(int(ticks_of(np.array(max(allowed.time.low, 0)))), self._context.tick))

    def _ways(self, allowed: Allowed, through: int) -> Ways:
        with self._context.trial():
            self._reach(allowed)
            ways = self._search.ways(allowed, through)
        if not len(ways.weights):
            raise DescantError("no note is possible within these limits")
        return ways

    def _plain_draw(self, allowed: Allowed) -> list[int] | None:
        """Draws as the model does, and gives up if that is not allowed. What it keeps is as exact as a search."""
        unlimited = allowed._replace(fields=(_KIT | ~allowed.drums[:, None], *map(np.ones_like, allowed.fields[1:])))
        with self._context.trial():
            if not (turn := self._drawn_turn(allowed)):
                return None
            _, slot, pitch, duration, velocity = drawn = self._finished(turn, unlimited)
        pitches, durations, velocities = allowed.fields
        return drawn if pitches[slot, pitch] and durations[duration] and velocities[velocity] else None

    def _drawn_turn(self, allowed: Allowed) -> list[int] | None:
        search, context = self._search, self._context
        self._reach(allowed)
        for bar in range(MOST_BARS):
            state, wanted = context.state()[None], search.positions(allowed)
            wanted[NEXT_BAR] = search.goes_on(allowed)
            # Masking, or trying again, in a later bar would give that bar more than its share.
            logits = _masked(search.logits(POSITION, state)[0], search.open_positions() if bar else wanted)
            for _ in range((1 if bar else _TRIES) * bool(wanted.any())):
                if not wanted[position := self._draw(logits)]:
                    return None
                if position == NEXT_BAR:
                    break
                tracks = search.logits(TRACK, state + self._network.told[POSITION][position])[0]
                if allowed.slots[slot := self._draw(_masked(tracks, allowed.known))]:
                    return [context.bar.start + position, slot]
            else:
                return None
            context.open_bar()
        return None

    def _finished(self, drawn: list[int], allowed: Allowed) -> list[int]:
        """With the fields that are still open drawn as usual."""
        search, drums = self._search, allowed.drums[drawn[SLOT : SLOT + 1]]
        if len(drawn) < 2 + len(_DRAWN):
            self._context.reach(drawn[TICK])
            states = self._context.states_at([(drawn[TICK], drawn[SLOT])])
            for field in (PITCH, DURATION, VELOCITY):
                if len(drawn) > 2 + field:
                    pass
                elif field == DURATION and drums[0]:
                    drawn.append(DRUM_DURATION)
                else:
                    permitted = search.permitted(np.array([drawn]), field, allowed)[0]
                    drawn.append(self._draw(_masked(search.logits(field, states)[0], permitted)))
                states = states + search.told(field, np.array(drawn[2 + field]), drums)
        return drawn


def _parsed(name: str, value: object) -> Any:
    with blaming(name):
        return _PARSERS[name](value)


def _flags(slots: list[int]) -> Flags:
    flags = np.zeros(SLOTS, bool)
    flags[slots] = True
    return flags


def _masked(logits: Floats, allowed: Flags) -> Floats:
    return np.where(allowed, logits, np.float32(-np.inf))


def _shares(ways: Ways) -> np.ndarray:
    weights = np.exp(ways.weights - ways.weights.max())
    return np.asarray(weights / weights.sum())
