"""Runs in Pyodide: engines that hand their work to the page's worker, a piece at a time. See engine/work.ts."""

import types
from collections.abc import Callable, Generator, Sequence
from typing import Any

import numpy as np
from pyodide.ffi import to_js

from descant.arrays import Floats
from descant.model.cache import Cache
from descant.model.engine import Engine
from descant.model.network import Network
from descant.model.stream import Step
from descant.model.weights import KV_HEADS
from descant.writing.decode import Feed
from descant_exporters.onnx.blocks import admit, pieces
from descant_exporters.onnx.rounds import Recurrence

Working = Generator[Any, Any, Floats]
Label = dict[str, object]  # tells the worker which model and session the work is for


class TabEngine:
    def __init__(self, work: "OnNumpy | OnBlocks | OnRounds", piece_size: Callable[[], int]) -> None:
        self.cache, self._work, self._piece_size = work.cache, work, piece_size

    async def run(self, steps: Sequence[Step], lanes: Sequence[int], wanted: Sequence[int]) -> Floats:
        feed = Feed(steps, lanes, wanted)
        return np.concatenate([await self._run_piece(piece) for piece in pieces(feed, self._piece_size())])

    @types.coroutine
    def _run_piece(self, piece: Feed) -> Working:
        return (yield from self._work.run(piece))


class OnNumpy:
    def __init__(self, network: Network, lanes: int) -> None:
        self._engine = Engine(network, lanes)
        self.cache = self._engine.cache

    def run(self, piece: Feed) -> Working:
        yield None
        return self._engine.run(*piece).copy()


class OnBlocks:
    """The transformer's graph. The worker holds the keys and values."""

    def __init__(self, network: Network, lanes: int, label: Label) -> None:
        self.cache, self._network = Cache(lanes, network.window), network
        self._label = label | {"capacity": self.cache.capacity, "tables": 2 * KV_HEADS * network.weights.layers}

    def run(self, piece: Feed) -> Working:
        block = admit(self.cache, piece)._asdict()
        block = {name: value.ravel() if isinstance(value, np.ndarray) else value for name, value in block.items()}
        outputs = yield to_js(block | self._label | {"count": len(piece.steps)})
        return _floats(outputs.states).reshape(-1, self._network.width)[: len(piece.wanted)]


class OnRounds:
    """A recurrent model's graph. All of its state stays here."""

    def __init__(self, network: Network, lanes: int, label: Label) -> None:
        self._recurrence, self._label = Recurrence(network, lanes), label
        self.cache = self._recurrence.cache

    def run(self, piece: Feed) -> Working:
        runs = self._recurrence.runs(piece)
        try:
            feeds = next(runs)
            while True:
                tensors = [(name, array.ravel(), array.shape) for name, array in feeds.items()]
                outputs = yield to_js(self._label | {"feeds": tensors})
                feeds = runs.send({name: _floats(data) for name, data in outputs.object_entries()})
        except StopIteration as end:
            return np.asarray(end.value)


def _floats(array: Any) -> Floats:
    return np.frombuffer(array.to_bytes(), np.float32)
