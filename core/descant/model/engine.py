"""Every kind of network in NumPy: steps in, states out, with a sliding cache of keys, values and LSTM states.

A note is some 150 NumPy calls on tiny arrays, so their overhead rivals the arithmetic. Every buffer and view is
therefore made once, and every call writes in place.
"""

from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from itertools import chain
from typing import Protocol

import numpy as np
from numpy import add, divide, exp, matmul, maximum, multiply, sqrt, square, vecdot
from numpy.typing import NDArray

from descant.arrays import Floats, Ints
from descant.model.cache import Cache
from descant.model.matrix import FEW_ROWS, multiply_stacks
from descant.model.network import Network
from descant.model.recurrence import blank_memory, run_lstm
from descant.model.stream import Step
from descant.model.weights import HEAD_SIZE, KV_HEADS, aligned

BLOCK = 128  # steps run together
TIME_PERIODS = np.array([3, 4, 6, 12, 24, 36, 48, 72, 96, 144, 192, 384, 768, 1536, 3072, 6144])
STEP_PERIODS = np.array([4, 9, 18, 48, 128, 384, 1152, 4608])
_TURN = 18_432  # every period divides it


class AnyEngine(Protocol):
    """What decoding needs of an engine. `Engine` says what it means."""

    cache: Cache

    def run(self, steps: Sequence[Step], lanes: Sequence[int], wanted: Sequence[int]) -> Floats | Awaitable[Floats]: ...


EngineMaker = Callable[[Network, int], AnyEngine]  # for a number of lanes


class Engine:
    """One request's run of the network, for up to `lanes` takes that fork from a shared beginning."""

    def __init__(self, network: Network, lanes: int = 1) -> None:
        self.cache = Cache(lanes, network.window)
        self._network = network
        layers, capacity = len(network.layers), self.cache.capacity
        self._keys = aligned(layers, KV_HEADS, 1, HEAD_SIZE, capacity)
        self._values = aligned(layers, KV_HEADS, 1, capacity, HEAD_SIZE)
        self._memory = blank_memory(network, capacity) if network.lstm_layers else None
        self._ones = np.ones(capacity, np.float32)
        self._buffers = _Buffers(network.width, capacity)
        self._speeds = _rotation_speeds(network.width // HEAD_SIZE)
        self._views: dict[int, _Views] = {}

    def run(self, steps: Sequence[Step], lanes: Sequence[int], wanted: Sequence[int]) -> Floats:
        """Add each step to its lane. Returns the states at the rising indices `wanted`, valid until the next call."""
        if len(steps) <= BLOCK:
            return self._run_block(steps, lanes, wanted)
        rows = np.array(wanted, np.int64)
        states = np.empty((len(rows), self._network.width), np.float32)
        for at in range(0, len(steps), BLOCK):
            here = slice(*np.searchsorted(rows, [at, at + BLOCK]))
            states[here] = self._run_block(steps[at : at + BLOCK], lanes[at : at + BLOCK], (rows[here] - at).tolist())
        return states

    def warm_up(self) -> None:
        """Pay now for the buffers and weight layouts that the first notes would otherwise wait for."""
        with self.cache.alternatives():
            for rows in range(1, FEW_ROWS + 1):
                self.run([(0,) * (len(self._network.step_fields) + 2)] * rows, [0] * rows, [rows - 1])

    def restyle(self, network: Network) -> None:
        """Go on from the same cache, under the same weights with other styles."""
        self._network = network
        self._views.clear()

    def _run_block(self, steps: Sequence[Step], lanes: Sequence[int], wanted: Sequence[int]) -> Floats:
        if self.cache.end + len(steps) > self.cache.capacity:
            kept = self.cache.compact()
            self._keys[..., : len(kept)] = self._keys.take(kept, -1)
            self._values[..., : len(kept), :] = self._values.take(kept, -2)
            if self._memory is not None:
                self._memory[: len(kept)] = self._memory[kept]
        slot, parents = self.cache.end, () if self._memory is None else self.cache.parents(lanes)
        numbers, first, visible = self.cache.admit(lanes)
        end = slot + len(steps)
        mask = None if visible is None else visible.astype(np.float32)

        v = self._views_for(len(steps))
        self._embed(v, steps, numbers)
        if self._memory is not None:
            run_lstm(self._network, self._memory, v.x, slot, parents)
            if not self._network.layers:
                states = v.x.take(np.asarray(wanted, np.int64), 0)
                return np.asarray(states * np.sqrt(v.width[0] / vecdot(states, states))[:, None])
        keys, values, ones = self._keys[..., first:end], self._values[..., first:end, :], self._ones[first:end]
        new_keys, new_values = self._keys[..., slot:end], self._values[..., slot:end, :]
        scores, score_rows = v.scores(end - first)
        last = len(keys) - 1
        for i in range(last + 1):
            v.to_qkv[i]()
            vecdot(v.qk, v.qk, v.qk_lengths)
            vecdot(v.x_by_head, v.x_by_head, v.value_lengths)
            sqrt(v.lengths, v.lengths)
            divide(v.qkv, v.lengths, v.qkv)
            multiply(v.qk_pairs, v.rotation, v.qk_pairs)
            new_keys[i] = v.keys
            new_values[i] = v.values
            if i == last and len(wanted) < len(steps):  # the other steps were only needed for the cache
                if not wanted:
                    return v.x[:0]
                v, whole = self._views_for(len(wanted)), v
                v.x[:], v.qkv[:] = whole.x.take(wanted, 0), whole.qkv.take(wanted, 0)
                (scores, score_rows), mask = v.scores(end - first), mask if mask is None else mask.take(wanted, 0)

            multiply_stacks(v.queries, keys[i], scores)
            exp(score_rows, score_rows)  # queries and keys have a fixed length, so this cannot overflow
            if mask is not None:
                multiply(scores, mask, scores)
            multiply_stacks(scores, values[i], v.heard)
            score_rows.dot(ones, v.flat_totals)
            divide(v.heard, v.totals, v.heard)
            v.to_out[i]()
            add(v.x, v.change, v.x)

            v.to_up[i]()
            maximum(v.hidden, v.zeros, out=v.hidden)
            square(v.hidden, v.hidden)
            v.to_down[i]()
            vecdot(v.x, v.x, v.energy)
            divide(v.change, v.energy_column, v.change)
            add(v.x, v.change, v.x)
        vecdot(v.x, v.x, v.energy)
        divide(v.width, v.energy, v.energy)
        sqrt(v.energy, v.energy)
        multiply(v.x, v.energy_column, v.x)
        return v.x

    def _embed(self, v: "_Views", steps: Sequence[Step], numbers: Sequence[int]) -> None:
        """Set `v.x` to the sum of each step's table rows, and `v.rotation` to its place in time."""
        if len(steps) == 1:
            v.flat_steps[:] = (*steps[0], numbers[0])
        else:
            v.steps[:, :-1] = np.fromiter(chain.from_iterable(steps), np.int64).reshape(len(steps), -1)
            v.steps[:, -1] = numbers
        matmul(v.each_field, self._network.embed.take(v.fields + self._network.first_rows, 0), v.x)
        _circle().take(v.times.dot(self._speeds) % _TURN, None, v.flat_rotation, "clip")

    def _views_for(self, rows: int) -> "_Views":
        if rows not in self._views:
            self._views[rows] = _Views(self._network, self._buffers, rows)
        return self._views[rows]


@cache
def _circle() -> NDArray[np.complex64]:
    """A full turn. Radius 4 for both queries and keys scales their unit vectors' products to the model's ±16."""
    return np.asarray(4 * np.exp(np.arange(_TURN) * (2j * np.pi / _TURN)), np.complex64)


def _rotation_speeds(heads: int) -> Ints:
    """How far each pair of query and key channels turns for a unit of query time, key time and step number."""
    speeds = np.zeros((3, heads + KV_HEADS, HEAD_SIZE // 2), np.int64)
    timed = len(TIME_PERIODS)
    speeds[0, :heads, :timed] = speeds[1, heads:, :timed] = _TURN // TIME_PERIODS
    speeds[2, :, timed : timed + len(STEP_PERIODS)] = _TURN // STEP_PERIODS
    return speeds.reshape(3, -1)


class _Buffers:
    """Room for one block."""

    def __init__(self, width: int, capacity: int) -> None:
        self.x, self.change, self.heard = (aligned(BLOCK, width) for _ in range(3))
        self.qkv = aligned(BLOCK, width + 2 * KV_HEADS * HEAD_SIZE)
        self.rotation = aligned(BLOCK, width + KV_HEADS * HEAD_SIZE).view(np.complex64)
        self.hidden, self.zeros = aligned(BLOCK, 4 * width), aligned(BLOCK, 4 * width)
        self.scores = aligned(width // HEAD_SIZE * BLOCK * capacity)


class _Views:
    """The buffers as a block of `rows` steps uses them."""

    def __init__(self, network: Network, buffers: _Buffers, rows: int) -> None:
        heads, fields = network.width // HEAD_SIZE, len(network.step_fields)
        self._scores, self._groups = buffers.scores, (KV_HEADS, heads // KV_HEADS, rows)

        def grouped(by_head: Floats) -> Floats:  # (rows, heads, size) -> (key head, head within it, rows, size)
            return by_head.reshape(rows, KV_HEADS, -1, HEAD_SIZE).transpose(1, 2, 0, 3)

        self.steps = np.zeros((rows, fields + 3), np.int64)
        self.flat_steps, self.fields, self.times = self.steps[0], self.steps[:, :fields], self.steps[:, fields:]
        self.each_field = np.ones(fields, np.float32)
        self.flat_rotation = buffers.rotation[:rows]
        self.rotation = self.flat_rotation.reshape(rows, heads + KV_HEADS, -1)

        self.x, self.change = buffers.x[:rows], buffers.change[:rows]
        self.x_by_head = self.x[:, None]
        self.hidden, self.zeros = buffers.hidden[:rows], buffers.zeros[:rows]
        self.energy = np.ones(rows, np.float32)
        self.energy_column = self.energy[:, None] if rows > 1 else self.energy.reshape(())
        self.width = np.full(rows, network.width, np.float32)

        self.qkv = buffers.qkv[:rows].reshape(rows, -1, HEAD_SIZE)
        self.qk = self.qkv[:, :-KV_HEADS]
        self.qk_pairs = self.qk.view(np.complex64)
        self.queries = grouped(self.qkv[:, :heads])
        self.keys, self.values = grouped(self.qk[:, heads:]).swapaxes(2, 3), grouped(self.qkv[:, -KV_HEADS:])
        # Queries and keys are divided by their own lengths, values by that of x.
        self.lengths = np.ones((rows, heads + 2 * KV_HEADS, 1), np.float32)
        self.qk_lengths, self.value_lengths = self.lengths[:, :-KV_HEADS, 0], self.lengths[:, -KV_HEADS:, 0]
        self.heard = grouped(buffers.heard[:rows])
        self.totals = np.ones((*self._groups, 1), np.float32)
        self.flat_totals = self.totals.reshape(-1)

        self.to_qkv = [layer.qkv.product(buffers.x, buffers.qkv, rows) for layer in network.layers]
        self.to_out = [layer.out.product(buffers.heard, buffers.change, rows) for layer in network.layers]
        self.to_up = [layer.up.product(buffers.x, buffers.hidden, rows) for layer in network.layers]
        self.to_down = [layer.down.product(buffers.hidden, buffers.change, rows) for layer in network.layers]

    def scores(self, slots: int) -> tuple[Floats, Floats]:
        """By head, and as one matrix."""
        rows = np.ndarray((len(self.flat_totals), slots), np.float32, self._scores)
        return rows.reshape(*self._groups, slots), rows
