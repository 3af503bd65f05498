"""Conditions the next note on limits to any of its fields.

The model draws fields in a fixed order, so a limit on a late one is met by weighing many ways of drawing the earlier
ones. The likeliest ways are kept at each field; with enough breadth, that is exact.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from descant.arrays import Doubles, Flags, Floats, Ints
from descant.live.constraints import Limit
from descant.live.context import Context
from descant.model.fields import BEAT, DRUM_DURATION, DURATIONS, NEXT_BAR, SLOTS
from descant.model.head import DURATION, PITCH, POSITION, TRACK, VELOCITY, Head
from descant.model.network import Network

TICK, SLOT = 0, 1  # the first columns of Ways.values; PITCH, DURATION and VELOCITY follow
TURN = -1  # stands for position and track, among the head's fields
MOST_BARS = 4  # looked at, from the first that the limits allow
_NEGLIGIBLE = math.log(0.02)  # a later bar's share of the weight so far
_CHUNK = 128


class Allowed(NamedTuple):
    time: Limit
    known: Flags  # by slot, those that the model chooses among
    slots: Flags
    drums: Flags
    fields: Sequence[Flags]  # of PITCH (by slot), DURATION and VELOCITY


class Ways(NamedTuple):
    """Ways in which the next note may begin to be drawn."""

    weights: Doubles  # logarithms
    values: Ints
    states: Floats  # told all of `values`; empty after the last field


def ticks_of(beats: np.ndarray) -> Ints:
    return np.asarray(np.floor(beats * BEAT + 0.5), np.int64)


class Search:
    def __init__(self, network: Network, context: Context, temperature: float, breadth: float) -> None:
        """`breadth` is how many positions and tracks are tried in a bar; eight times as many ways go on from there."""
        self._network, self._context, self._breadth = network, context, breadth
        self._temperature = max(temperature, 0.01)
        self._head = cache(lambda rows: Head(network, rows))

    def ways(self, allowed: Allowed, through: int) -> Ways:
        """Drawn up to and including a field. It opens bars, so it must be called in a trial."""
        context, found, reach = self._context, list[Ways](), 0.0
        for _ in range(MOST_BARS):
            state = context.state()[None]
            chances = self.chances(POSITION, state, self.open_positions())[0] + reach
            ways = self._turns(state, np.where(self.positions(allowed), chances, -np.inf), allowed, through)
            if through >= PITCH and len(ways.weights):
                ways = ways._replace(states=context.states_at(ways.values.tolist()))
                for field in range(through + 1):
                    ways = self._extended(ways, field, allowed, field < through)
            found += [ways] * bool(len(ways.weights))
            reach, weight = chances[NEXT_BAR], np.logaddexp.reduce([w.weights.max() for w in found], initial=-np.inf)
            if not self.goes_on(allowed) or (reach < weight + _NEGLIGIBLE and self._breadth < math.inf):
                break
            context.open_bar()
        return Ways(*map(np.concatenate, zip(*found, strict=True))) if found else _NO_WAYS

    def open_positions(self) -> Flags:
        bar, positions = self._context.bar, np.arange(NEXT_BAR + 1)
        return np.asarray(
            (positions >= self._context.tick - bar.start) & (positions < bar.fields.ticks) | (positions == NEXT_BAR)
        )

    def positions(self, allowed: Allowed) -> Flags:
        """Those in this bar at which the note may be."""
        wanted = allowed.time.allows(self._context.bar.start + np.arange(NEXT_BAR + 1), ticks_of)
        wanted[NEXT_BAR] = False
        return wanted & self.open_positions()

    def goes_on(self, allowed: Allowed) -> bool:
        bar = self._context.bar
        return allowed.time.high * BEAT + 0.5 >= bar.start + bar.fields.ticks

    def logits(self, field: int, states: Floats) -> Floats:
        chunks = []
        for at in range(0, len(states), _CHUNK):
            chunk = states[at : at + _CHUNK]
            head = self._head(1 << (len(chunk) - 1).bit_length())
            head.states[: len(chunk)] = chunk
            chunks.append(np.array(head.logits(field)[: len(chunk)]))
        return np.concatenate(chunks)

    def chances(self, field: int, states: Floats, possible: Flags | bool = True) -> Doubles:
        """Logarithms, for each state."""
        logits = np.where(possible, self.logits(field, states).astype(float) / self._temperature, -np.inf)
        logits -= logits.max(1, keepdims=True)
        return np.asarray(logits - np.log(np.exp(logits).sum(1, keepdims=True)))

    def permitted(self, values: Ints, field: int, allowed: Allowed) -> Flags:
        """For each way, the values of a field that are within the limits."""
        slots, context = values[:, SLOT], self._context
        if field != PITCH:
            return np.broadcast_to(allowed.fields[field], (len(slots), len(allowed.fields[field])))
        pitches = allowed.fields[PITCH][slots]
        for slot, pitch in context.struck:
            pitches[(slots == slot) & (values[:, TICK] == context.tick), pitch] = False
        return pitches

    def told(self, field: int, values: Ints, drums: Flags) -> Floats:
        return self._network.told[field][values + 1 + 128 * drums * (field == PITCH)]

    def _turns(self, state: Floats, chances: Doubles, allowed: Allowed, through: int) -> Ways:
        (positions,) = _likeliest(chances, 2 * self._breadth)
        if not len(positions):
            return _NO_WAYS
        tracks = self.chances(TRACK, state + self._network.told[POSITION][positions], allowed.known)
        weights = np.where(allowed.slots, chances[positions, None] + tracks, -np.inf)
        rows, slots = _likeliest(weights, self._breadth if through >= PITCH else NEXT_BAR * SLOTS)
        turns = np.column_stack([self._context.bar.start + positions[rows], slots])
        return Ways(weights[rows, slots], turns, np.empty((len(rows), 0), np.float32))

    def _extended(self, ways: Ways, field: int, allowed: Allowed, goes_on: bool) -> Ways:
        if not len(ways.weights):
            return ways
        drums, chances = allowed.drums[ways.values[:, SLOT]], self.chances(field, ways.states)
        if field == DURATION:
            chances[drums] = np.where(np.arange(len(DURATIONS)) == DRUM_DURATION, 0, -np.inf)
        weights = np.where(self.permitted(ways.values, field, allowed), ways.weights[:, None] + chances, -np.inf)
        rows, values = _likeliest(weights, 8 * self._breadth if goes_on else math.inf)
        states = ways.states[rows] + self.told(field, values, drums[rows]) if goes_on else ways.states[rows, :0]
        return Ways(weights[rows, values], np.column_stack([ways.values[rows], values]), states)


_NO_WAYS = Ways(np.empty(0), np.empty((0, 2 + VELOCITY + 1), np.int64), np.empty((0, 0), np.float32))


def _likeliest(weights: Doubles, most: float) -> tuple[Ints, ...]:
    """The indices of the largest weights that are possible at all."""
    flat = np.flatnonzero(weights > -np.inf)
    if len(flat) > most:
        flat = flat[np.argpartition(weights.take(flat), -int(most))[-int(most) :]]
    return tuple(index.astype(np.int64) for index in np.unravel_index(flat, weights.shape))
