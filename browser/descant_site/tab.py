"""Runs in Pyodide: the shell between the page's worker and core's request handler.

The worker drives each request as a generator. It gets an event as JSON text, or a block to run on ONNX Runtime, whose
states it sends back. Nothing here waits, so no event loop or stack switching is needed.
"""

import json
import types
from collections.abc import Generator, Mapping, Sequence
from typing import Any

import numpy as np
from pyodide.ffi import to_js

from descant.arrays import Floats
from descant.model.cache import Cache
from descant.model.engine import Engine, EngineMaker
from descant.model.network import Network, load_network
from descant.model.stream import Step
from descant.protocol.handler import Handler, Responding, parse_message
from descant_exporters.onnx.blocks import blocks
from descant_exporters.onnx.parity import all_logits, workout


class Tab:
    def __init__(self, model: str, path: str) -> None:
        self._models, self._network = {model: path}, load_network(path)

    def respond(self, text: str, on_graph: bool) -> Generator[Any, Any, None]:
        request = parse_message(text)
        make_engine: EngineMaker = _GraphEngine if on_graph else Engine
        if request.get("type") == "workout":
            answers = self._workout(request, make_engine)
        else:
            answers = Handler(self._models, make_engine).respond(request)
        for answer in answers:
            while not isinstance(answer, dict):
                answer = answers.send((yield from answer.__await__()))
            yield json.dumps(answer)

    def _workout(self, request: Mapping[str, Any], make_engine: EngineMaker) -> Responding:
        """The logits of a fixed run, by which the worker checks a graphics card before it trusts it."""
        engine, states = make_engine(self._network, request["lanes"]), []
        for feed in workout(engine.cache, request["lanes"], request["length"]):
            result = engine.run(*feed)
            states.append(np.array(result if isinstance(result, np.ndarray) else (yield result)))
        logits = all_logits(self._network, np.concatenate(states))
        yield {"event": "done", "id": request.get("id"), "logits": logits.ravel().tolist()}


class _GraphEngine:
    """The worker holds the keys and values."""

    def __init__(self, network: Network, lanes: int) -> None:
        self.cache, self._width = Cache(lanes), network.width

    async def run(self, steps: Sequence[Step], lanes: Sequence[int], wanted: Sequence[int]) -> Floats:
        states = []
        for block in blocks(self.cache, steps, lanes, wanted):
            fields = {name: it.ravel() if isinstance(it, np.ndarray) else it for name, it in block._asdict().items()}
            result = await _from_worker(fields | {"count": len(block.steps), "capacity": self.cache.capacity})
            states.append(np.frombuffer(result.to_bytes(), np.float32).reshape(-1, self._width)[: block.answers])
        return np.concatenate(states)


@types.coroutine
def _from_worker(block: Mapping[str, object]) -> Generator[Any, Any, Any]:
    return (yield to_js(block))
