"""Notochord's addresses. Like its server, this has one performance, which every sender shares."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from descant import load
from descant.errors import DescantError, blaming
from descant.live.predictor import Prediction
from descant.model.weights import find_weights
from descant.options import parse_options
from descant_bridge.osc.events import Event, event_from
from descant_bridge.osc.packets import Message, named
from descant_bridge.osc.performance import Performance
from descant_bridge.osc.prompt import prompt_from
from descant_bridge.osc.query import Query, query_from, switch

ANSWER = "/return/notochord/query"
Arguments = Sequence[Any]


class Session:
    def __init__(self, options: Mapping[str, object]) -> None:
        """`options` are a Predictor's."""
        self._restart(options, ())
        playing: dict[str, Callable[[Arguments], Message | None]] = {
            "/notochord/feed": self._feed,
            "/notochord/query": self._query,
            "/notochord/feed_query": self._feed_query,
            "/notochord/query_feed": lambda arguments: self._query(arguments, keep=True),
        }
        # These may read a file or feed a whole prompt, so they take longer than a beat can wait.
        self.slow: dict[str, Callable[[Arguments], None]] = {
            "/notochord/reset": self._reset,
            "/notochord/prompt": self._read_prompt,
            "/notochord/load": lambda arguments: self._set_options(["model", named(arguments, ["path"])["path"]]),
            "/descant/options": self._set_options,
        }
        self._routes = playing | self.slow

    def answer(self, message: Message) -> Message | None:
        """A message that is refused changes nothing."""
        try:
            if message.address not in self._routes:
                raise DescantError(f"no such address; there are {', '.join(self._routes)}")
            return self._routes[message.address](message.arguments)
        except DescantError as error:
            raise DescantError(str(error), message.address[:80]) from None

    def _feed(self, arguments: Arguments) -> None:
        self._performance.feed(event_from(named(arguments, Event._fields)))

    def _query(self, arguments: Arguments, keep: bool = False) -> Message:
        return self._answer(*_asked(named(arguments)), keep)

    def _feed_query(self, arguments: Arguments) -> Message:
        given = named(arguments, Event._fields)
        event = event_from({name: given.pop(name) for name in Event._fields})
        asked = _asked(given)
        self._performance.feed(event)
        return self._answer(*asked, keep=False)

    def _answer(self, query: Query, handle: Arguments, keep: bool) -> Message:
        event = self._performance.query(query)
        pairs = event._asdict() | {"end": 0.0, "step": self._performance.step}
        if keep:
            self._performance.feed(event)
        return Message(ANSWER, [*(item for pair in pairs.items() for item in pair), *handle])

    def _reset(self, arguments: Arguments) -> None:
        with blaming("start"):
            start = None if (given := named(arguments).get("start")) is None else switch(given)
        self._restart(self._options, self._prompt, start)

    def _read_prompt(self, arguments: Arguments) -> None:
        given = named(arguments, ["midi_file"])
        with blaming("merge"):
            merge = switch(given.get("merge") or False)
        notes, grid = prompt_from(load(_file(Path(str(given["midi_file"])))), merge)
        self._restart({**self._options, **grid}, notes)

    def _set_options(self, arguments: Arguments) -> None:
        options = {**self._options, **named(arguments)}
        if (model := parse_options("query", options).model).endswith(".ckpt"):
            raise DescantError("Notochord's checkpoints cannot be loaded, so Descant goes on with its own model")
        _file(find_weights(model))
        self._restart(options, self._prompt)

    def _restart(self, options: Mapping[str, object], prompt: Sequence[Prediction], start: bool | None = None) -> None:
        """Notochord counts its start token as a step, and by default feeds one unless there is a prompt."""
        self._performance = Performance(options, prompt, step=int(not prompt if start is None else start))
        self._options, self._prompt = options, prompt


def _asked(given: dict[str, object]) -> tuple[Query, Arguments]:
    """Also what to add to the answer, so that the client can tell which query it is for."""
    if (handle := given.pop("handle", None)) is None:
        return query_from(given), ()
    if not (
        handle.isprintable() if isinstance(handle, str) else isinstance(handle, int | float) and abs(handle) < 2**63
    ):
        raise DescantError("must be a number or a line of text", "handle")
    return query_from(given), ("handle", handle)


def _file(path: Path) -> Path:
    """Reading a pipe or a terminal might never end."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise DescantError(f"{path!s:.200}: no such file")
    return path
