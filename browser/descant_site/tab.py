"""Runs in Pyodide: the shell between the page's worker and core's request handler.

The worker drives each request as a generator. It gets an event as JSON text; a block to run on ONNX Runtime, whose
states it sends back; or None, a chance to serve others. Nothing here waits, so no event loop is needed.
"""

import json
import math
import time
import types
from collections.abc import Callable, Generator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from pyodide.ffi import to_js

from descant.arrays import Floats
from descant.model.cache import Cache
from descant.model.engine import BLOCK, Engine, EngineMaker
from descant.model.network import Network, load_network
from descant.model.stream import Step
from descant.protocol.handler import Handler, Responding, parse_message
from descant.protocol.live import LiveSession, is_live
from descant.writing.decode import Feed
from descant_exporters.onnx.blocks import admit, pieces
from descant_exporters.onnx.parity import all_logits, workout

_LIVE_FOR = 30  # seconds after a live request
_LIVE_PIECE = 4  # the most steps of a take that a played note then waits for
_REHEARSAL = (
    {"type": "jam.start", "options": {"mode": "harmonize"}, "beat": 0},
    *({"type": "jam.play", "beat": beat, "heard": [[beat, [0x90, 60 + beat, 90]]]} for beat in range(4)),
    *[{"type": "query", "keep": True}] * 4,
)


class Tab:
    def __init__(self, model: str, path: str) -> None:
        self._models, self._network = {model: path}, load_network(path)
        self._session: LiveSession | None = None
        self._live_until = -math.inf

    def is_live(self) -> bool:
        return time.monotonic() < self._live_until

    def respond(self, text: str, on_graph: bool) -> Generator[Any, Any, None]:
        request = parse_message(text)
        if is_live(request):
            yield json.dumps(self._live_session().answer(request))
            return
        make_engine = partial(_TabEngine, on_graph, lambda: _LIVE_PIECE if self.is_live() else BLOCK)
        if request.get("type") == "workout":
            answers = self._workout(request, make_engine)
        else:
            answers = Handler(self._models, make_engine).respond(request)
        for answer in answers:
            while not isinstance(answer, dict):
                answer = answers.send((yield from answer.__await__()))
            yield json.dumps(answer)

    def _live_session(self) -> LiveSession:
        if not self._session:
            handler = Handler(self._models)
            rehearsal, self._session = LiveSession(handler), LiveSession(handler)
            for request in _REHEARSAL:  # a browser compiles code as it is first used, which no note should wait for
                rehearsal.answer(request)
        self._live_until = time.monotonic() + _LIVE_FOR
        return self._session

    def _workout(self, request: Mapping[str, Any], make_engine: EngineMaker) -> Responding:
        """The logits of a fixed run, by which the worker checks a graphics card before it trusts it."""
        engine, states = make_engine(self._network, request["lanes"]), []
        for feed in workout(engine.cache, request["lanes"], request["length"]):
            result = engine.run(*feed)
            states.append(np.array(result if isinstance(result, np.ndarray) else (yield result)))
        logits = all_logits(self._network, np.concatenate(states))
        yield {"event": "done", "id": request.get("id"), "logits": logits.ravel().tolist()}


class _TabEngine:
    """Runs steps a piece at a time: on the worker's graph, which holds the keys and values, or in NumPy."""

    def __init__(self, on_graph: bool, piece_size: Callable[[], int], network: Network, lanes: int) -> None:
        self._numpy = None if on_graph else Engine(network, lanes)
        self.cache = self._numpy.cache if self._numpy else Cache(lanes)
        self._piece_size, self._width = piece_size, network.width

    async def run(self, steps: Sequence[Step], lanes: Sequence[int], wanted: Sequence[int]) -> Floats:
        feed = Feed(steps, lanes, wanted)
        return np.concatenate([await self._run_piece(piece) for piece in pieces(feed, self._piece_size())])

    @types.coroutine
    def _run_piece(self, piece: Feed) -> Generator[Any, Any, Floats]:
        if self._numpy:
            yield None
            return self._numpy.run(*piece).copy()
        block = admit(self.cache, piece)._asdict()
        block = {name: value.ravel() if isinstance(value, np.ndarray) else value for name, value in block.items()}
        states = yield to_js(block | {"count": len(piece.steps), "capacity": self.cache.capacity})
        return np.frombuffer(states.to_bytes(), np.float32).reshape(-1, self._width)[: len(piece.wanted)]
