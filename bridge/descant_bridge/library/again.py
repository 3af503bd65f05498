"""Writes a kept take again, and says how the result differs from it."""

from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version

from descant.errors import DescantError
from descant.midi.reader import from_bytes
from descant.model.weights import load_weights
from descant.protocol.clips import from_base64
from descant.protocol.handler import Event, Handler
from descant_bridge.library.recipe import Recipe, writing
from descant_bridge.library.store import Kept


def again(
    kept: Kept, handler: Handler, model: str | None = None, seed: int | None = None, name: object = None
) -> Iterator[Event]:
    """`progress` events with that id, then `done` with `midi` and `differences`, which is empty for the same notes."""
    if not (recipe := kept.recipe):
        raise DescantError(f"take {kept.entry['number']} was kept without a request, so it cannot be made again")
    used = recipe._replace(seed=recipe.seed if seed is None else seed, release=version("descant"))
    if model:
        used = used._replace(model=model, weights=load_weights(handler.given("generate", {"model": model})["model"]).id)
    for event in writing(used, handler, name):
        if event["event"] == "done":
            changed = _changed_notes(kept.midi, from_base64(event["midi"], "MIDI"))
            event["differences"] = [changed, *_causes(recipe, used)] if changed else []
        yield event


def _changed_notes(kept: bytes, made: bytes) -> str:
    old, new = (Counter(note for track in from_bytes(midi).tracks for note in track.notes) for midi in (kept, made))
    if old == new:
        return ""
    lost, gained = old - new, new - old
    return (
        f"the result lacks {lost.total():,} of the {old.total():,} kept notes and has {gained.total():,} others,"
        f" from beat {min(lost + gained).onset:g} on"
    )


def _causes(kept: Recipe, used: Recipe) -> list[str]:
    facts = {"seed": "the seed", "weights": "the weights' id", "release": "Descant's version"}
    return [
        f"{label} was {getattr(kept, fact)} and is now {getattr(used, fact)}"
        for fact, label in facts.items()
        if getattr(kept, fact) != getattr(used, fact)
    ] or [
        "weights, styles and seed are the same, so it was edited or stopped before it was kept, or the engine differs"
    ]
