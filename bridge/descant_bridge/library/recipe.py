"""All that it takes to write a take again, and how a client's request becomes that."""

import base64
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any, NamedTuple

from descant import values
from descant.errors import DescantError, blaming
from descant.model.weights import load_weights
from descant.options import WRITING
from descant.protocol.clips import read_field
from descant.protocol.handler import Event, Handler
from descant_bridge.library.names import read_name, storable


class KeptStyle(NamedTuple):
    name: str
    strength: float
    data: bytes


class Recipe(NamedTuple):
    request: Mapping[str, Any]  # without the three options below
    seed: int
    model: str
    styles: tuple[KeptStyle, ...]  # shipped ones too, as a later release may relearn them
    take: int  # which of the request's takes, from 1
    weights: str
    release: str  # of Descant

    def whole_request(self) -> Event:
        styles = [style._asdict() | {"data": base64.b64encode(style.data).decode()} for style in self.styles]
        pinned = {"seed": self.seed, "model": self.model, "style": styles}
        return {**self.request, "options": self.request["options"] | pinned}


def read_recipe(message: Mapping[str, Any], handler: Handler) -> Recipe:
    """From the fields of a `library.keep`. Its `model` and `weights` count, as the bridge's may have changed since."""
    request = message["request"]
    if not isinstance(request, dict) or request.get("type") not in WRITING:
        raise DescantError(f"must be the request that wrote the take: one of {', '.join(WRITING)}", "request")
    with blaming("request"):
        start = next(_events(handler, request))  # by which the handler has checked all of it
    options = dict(request.get("options") or {})
    doses = handler.given(request["type"], options).get("style") or ()
    seed = read_field(message, "seed", values.seed) if options.get("seed") is None else start["seed"]
    if seed is None:
        raise DescantError("is missing; send the seed of the request's start event", "seed")

    music = {name: request[name] for name in ("clip", "midi") if request.get(name) is not None}
    others = {name: value for name, value in options.items() if name not in ("seed", "model", "style")}
    model, weights = (read_field(message, fact, read_name) or start[fact] for fact in ("model", "weights"))
    return Recipe(
        {"type": request["type"], **music, "options": others},
        seed,
        model,
        tuple(KeptStyle(storable(style.name), strength, style.to_bytes()) for style, strength in doses),
        read_field(message, "take", values.whole(1, start["takes"])) or 1,
        weights,
        version("descant"),
    )


def writing(recipe: Recipe, handler: Handler, name: object = None) -> Iterator[Event]:
    """`progress` events with that id, then `done` with the take's `midi`."""
    request = recipe._replace(model=_model_of(recipe, handler)).whole_request()
    for event in _events(handler, request | {"include": ["midi"]}):
        if "progress" in event:
            yield {"event": "progress", "id": name, "progress": event["progress"]}
        elif event["event"] == "take" and event["take"] == recipe.take:
            yield {"event": "done", "midi": event["midi"]}
            return


def _model_of(recipe: Recipe, handler: Handler) -> str:
    """The weights count, whatever they are called by now."""
    for name in sorted(handler.models, key=lambda name: name != recipe.model):
        if load_weights(handler.models[name]).id == recipe.weights:
            return name
    namesake = handler.models.get(recipe.model)
    now = f" ({recipe.model} now has id {load_weights(namesake).id})" if namesake else ""
    raise DescantError(
        f"the take was made with {recipe.model}, id {recipe.weights}, and those weights are not here{now};"
        " give their file with --model"
    )


def _events(handler: Handler, request: Mapping[str, Any]) -> Iterator[Event]:
    for event in handler.events(request):
        if event["event"] == "error":
            raise DescantError(event["message"].removeprefix(f"{event['field']}: "), event["field"])
        yield event
