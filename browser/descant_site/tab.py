"""Runs in Pyodide: the shell between the page's worker and core's request handler.

The worker drives each request as a generator. It gets an event as JSON text; a pack to download; work for ONNX Runtime,
whose outputs it sends back; or None, a chance to serve others. Nothing here waits, so no event loop is needed.
"""

import json
import math
import sys
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
from pyodide.ffi import to_js

from descant.model.engine import BLOCK
from descant.model.kinds import TRANSFORMER
from descant.model.network import Network, load_network
from descant.protocol.handler import Handler, Responding, parse_message
from descant_exporters.onnx.parity import all_logits, workout
from descant_site.packs import packed
from descant_site.shelf import Shelf
from descant_site.tab_engines import Label, OnBlocks, OnNumpy, OnRounds, TabEngine

if TYPE_CHECKING:
    from descant.protocol.live import LiveSession

_LIVE_FOR = 30  # seconds after a live request
_LIVE_PIECE = 4  # the most steps of a take that a played note then waits for
_REHEARSAL = (
    {"type": "jam.start", "options": {"mode": "harmonize"}, "beat": 0},
    *({"type": "jam.play", "beat": beat, "heard": [[beat, [0x90, 60 + beat, 90]]]} for beat in range(4)),
    *[{"type": "query", "keep": True}] * 4,
)


class Tab:
    def __init__(self, home: str) -> None:
        """`home` is where packs are unpacked."""
        self._home = Path(home)
        self._shelf = shelf = Shelf(self._home)
        self._default = next(iter(shelf.models))
        self._handler = partial(Handler, shelf.models, default_model=self._default, styles=shelf.styles)
        self._sessions: WeakKeyDictionary[Network, int] = WeakKeyDictionary()
        self._numbers = count()
        self._latest: Network | None = None
        self._live_until = -math.inf

    def respond(self, text: str, on_graph: bool) -> Generator[Any, Any, None]:
        request = yield from self._read(text)
        make_engine = partial(self._engine, on_graph)
        if request.get("type") == "workout":
            answers = self._workout(request, make_engine)
        else:
            answers = self._handler(make_engine).respond(request)
        for answer in answers:
            while not isinstance(answer, dict):
                answer = answers.send((yield from answer.__await__()))
            yield json.dumps(answer)

    def respond_live(self, text: str) -> Generator[Any, Any, None]:
        request = yield from self._read(text)
        self._live_until = time.monotonic() + _LIVE_FOR
        yield json.dumps(self._live_session.answer(request))

    def is_live(self) -> bool:
        return time.monotonic() < self._live_until

    def likely_session(self) -> int:
        """That of the latest take's model and styles, or else of the default model."""
        return self._session(self._latest or load_network(self._shelf.models[self._default]))

    def sessions(self) -> Any:
        """The numbers of those that are still wanted: of the networks that core has cached, or a request is using."""
        return to_js(list(self._sessions.values()))

    def graph(self, session: int) -> Any:
        [network] = (network for network, number in self._sessions.items() if number == session)
        return to_js(self._shelf.graph(network.weights))

    def compiling(self) -> Iterator[Any]:
        """Yields None after each module that is loaded now, and then a pack of them all, compiled."""
        from py_compile import PycInvalidationMode, compile

        sources = {str(getattr(module, "__file__", "")) for module in list(sys.modules.values())}
        files = {}
        for source in map(Path, sorted(sources)):
            if source.suffix == ".py" and source.is_relative_to(self._home):
                path = Path(str(compile(str(source), invalidation_mode=PycInvalidationMode.UNCHECKED_HASH)))
                files[str(path.relative_to(self._home))] = path.read_bytes()
                yield None
        yield to_js(packed(files))

    def _read(self, text: str) -> Generator[Any, Any, dict[str, Any]]:
        request = parse_message(text)
        for pack in self._shelf.lacking(request.get("options")):
            yield to_js({"pack": pack})
        return request

    def _engine(self, on_graph: bool, network: Network, lanes: int) -> TabEngine:
        def piece_size() -> int:
            return _LIVE_PIECE if self.is_live() else BLOCK

        self._latest = network
        if not on_graph:
            return TabEngine(OnNumpy(network, lanes), piece_size)
        label: Label = {"model": self._shelf.name_of(network.weights.id), "session": self._session(network)}
        kind = OnBlocks if network.weights.kind == TRANSFORMER else OnRounds
        return TabEngine(kind(network, lanes, label), piece_size)

    def _session(self, network: Network) -> int:
        return self._sessions.setdefault(network, next(self._numbers))

    @cached_property
    def _live_session(self) -> "LiveSession":
        from descant.protocol.live import LiveSession  # the first take should not wait for it

        rehearsal = LiveSession(self._handler())
        for request in _REHEARSAL:  # a browser compiles code as it is first used, which no note should wait for
            rehearsal.answer(request)
        return LiveSession(self._handler())

    def _workout(self, request: Mapping[str, Any], make_engine: Callable[[Network, int], TabEngine]) -> Responding:
        """The logits of a fixed run, by which the worker checks a graphics card before it trusts it."""
        given = self._handler().given("generate", request.get("options"))
        network = load_network(given["model"], given.get("style") or ())
        engine, states = make_engine(network, request["lanes"]), []
        for feed in workout(network, engine.cache, request["lanes"], request["length"]):
            states.append(np.asarray((yield engine.run(*feed))))
        logits = all_logits(network, np.concatenate(states))
        yield {"event": "done", "id": request.get("id"), "logits": logits.ravel().tolist()}
