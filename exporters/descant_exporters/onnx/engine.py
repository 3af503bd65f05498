"""Every kind of network on onnxruntime."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from onnxruntime import InferenceSession, SessionOptions

from descant.arrays import Floats
from descant.model.cache import Cache
from descant.model.kinds import TRANSFORMER
from descant.model.network import Network
from descant.model.stream import Step
from descant.model.weights import HEAD_SIZE
from descant.writing.decode import Feed
from descant_exporters.onnx.blocks import admit, pieces
from descant_exporters.onnx.filling import self_contained, structure_of
from descant_exporters.onnx.rounds import Recurrence

_STEP_INPUTS = ("steps", "sees_slots", "sees_steps", "wanted")  # the other inputs are the cache


def open_session(graph: bytes) -> InferenceSession:
    options = SessionOptions()
    options.intra_op_num_threads = 1  # a note is too little work to share, and waiting threads spin
    return InferenceSession(graph, options, providers=["CPUExecutionProvider"])


@lru_cache(maxsize=4)
def _session_for(network: Network) -> InferenceSession:
    return open_session(self_contained(structure_of(network.weights), network.weights))


class OnnxEngine:
    """Does what core's `Engine` does. Without a `session`, it runs the graph that the network's weights export to."""

    def __init__(self, network: Network, lanes: int = 1, session: InferenceSession | None = None) -> None:
        kind = _Transformer if network.weights.kind == TRANSFORMER else _Recurrent
        self._engine = kind(network, lanes, session or _session_for(network))
        self.cache = self._engine.cache

    def run(self, steps: Sequence[Step], lanes: Sequence[int], wanted: Sequence[int]) -> Floats:
        return np.concatenate([self._engine.run(piece) for piece in pieces(Feed(steps, lanes, wanted))])


class _Transformer:
    def __init__(self, network: Network, lanes: int, session: InferenceSession) -> None:
        self.cache, self._session = Cache(lanes, network.window), session
        self._names = [value.name for value in session.get_inputs() if value.name not in _STEP_INPUTS]
        self._rows = np.zeros((len(self._names), self.cache.capacity, HEAD_SIZE), np.float32)

    def run(self, piece: Feed) -> Floats:
        block = admit(self.cache, piece)
        if block.kept is not None:
            self._rows[:, : len(block.kept)] = self._rows.take(block.kept, 1)
        feeds = dict(zip(self._names, self._rows[:, block.first : block.last], strict=True))
        states, fresh = self._session.run(None, feeds | {name: getattr(block, name) for name in _STEP_INPUTS})
        self._rows[:, block.slot : block.slot + len(block.steps)] = fresh
        return np.asarray(states[: len(piece.wanted)])


class _Recurrent:
    def __init__(self, network: Network, lanes: int, session: InferenceSession) -> None:
        self._recurrence, self._session = Recurrence(network, lanes), session
        self._outputs = [value.name for value in session.get_outputs()]
        self.cache = self._recurrence.cache

    def run(self, piece: Feed) -> Floats:
        runs = self._recurrence.runs(piece)
        try:
            feeds = next(runs)
            while True:
                feeds = runs.send(dict(zip(self._outputs, self._session.run(None, feeds), strict=True)))
        except StopIteration as end:
            return np.asarray(end.value)
