"""Turns a recurrent engine's steps into runs of its ONNX graph. Shared by onnxruntime here and in the browser.

The graph takes one step in each of some lanes, and holds no state. ONNX's own LSTM and Loop would leave WebGPU.
"""

from collections.abc import Generator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descant.arrays import Flags, Floats, Ints
from descant.model.cache import Cache
from descant.model.engine import STEP_PERIODS, TIME_PERIODS
from descant.model.network import Network
from descant.model.recurrence import blank_memory, rounds
from descant.model.weights import HEAD_SIZE, KV_HEADS
from descant.writing.decode import Feed

Arrays = Mapping[str, NDArray[Any]]
Runs = Generator[Arrays, Arrays, Floats]


class Recurrence:
    def __init__(self, network: Network, lanes: int) -> None:
        self.cache = Cache(lanes, network.window)
        self._width, self._attends = network.width, bool(network.architecture.attention_layers)
        self._memory = blank_memory(network, self.cache.capacity)
        self._keys, self._values = np.zeros((2, self.cache.capacity, KV_HEADS * HEAD_SIZE), np.float32)

    def runs(self, piece: Feed) -> Runs:
        """For one of `blocks.pieces`: yields the graph's inputs, is sent its outputs, and returns the wanted states."""
        cache = self.cache
        if cache.end + len(piece.steps) > cache.capacity:
            kept = cache.compact()
            for table in (self._memory, self._keys, self._values):
                table[: len(kept)] = table[kept]
        slot, parents = cache.end, cache.parents(piece.lanes)
        numbers, first, visible = cache.admit(piece.lanes)
        steps = np.column_stack([piece.steps, numbers])
        states = np.empty((len(steps), self._width), np.float32)
        for group in rounds(parents, slot):
            rows = np.array(group)
            feeds = {
                "steps": steps[rows, :-3].astype(np.int32),
                "memory": self._memory[[parents[row] for row in group]],
            }
            tables = {"new_memory": self._memory}
            if self._attends:
                sees = np.ones((1, slot + 1 - first), bool) if visible is None else visible[rows]
                feeds |= self._past(sees, first, slot + rows) | _rotation(steps[rows, -3:])
                tables |= {"new_keys": self._keys, "new_values": self._values}
            outputs = yield feeds
            states[rows] = outputs["states"].reshape(len(rows), -1)
            for name, table in tables.items():
                table[slot + rows] = outputs[name].reshape(len(rows), *table.shape[1:])
        return states[list(piece.wanted)]

    def _past(self, sees: Flags, first: int, own: Ints) -> dict[str, Floats]:
        """Only the slots that some step sees. Their own are masked, and keep the tensors from being empty."""
        seen = np.flatnonzero(sees.any(0))
        slots = first + seen
        others = sees[:, seen] & (slots != own[:, None])
        return {"keys": self._keys[slots], "values": self._values[slots], "sees": others.astype(np.float32)}


def _rotation(clocks: Ints) -> dict[str, Floats]:
    """By channel, the query's and then the key's. Made here, as a GPU's own sines may be right to only three places."""
    turns = np.zeros((len(clocks), 2, HEAD_SIZE // 2))
    timed = len(TIME_PERIODS)
    turns[..., :timed] = clocks[:, :2, None] / TIME_PERIODS
    turns[..., timed : timed + len(STEP_PERIODS)] = clocks[:, 2:, None] / STEP_PERIODS
    angles = 2 * np.pi * (turns % 1).repeat(2, -1).reshape(len(clocks), -1)
    return {"cosines": np.cos(angles).astype(np.float32), "sines": np.sin(angles).astype(np.float32)}
