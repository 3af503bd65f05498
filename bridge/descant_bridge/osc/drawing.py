"""Draws the next note that a query allows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from descant.errors import DescantError
from descant.live.constraints import Limit
from descant.live.predictor import Prediction, Predictor
from descant.model.fields import BEAT
from descant.writing.sampler import Sampler
from descant_bridge.osc.events import inst_of, instrument_of
from descant_bridge.osc.query import ANY_PITCH, Query, Steering


def draw_note(
    predictor: Predictor, query: Query, insts: Sequence[int], beats: Limit, rng: np.random.Generator
) -> Prediction:
    """A limit that excludes nothing is left out, since the predictor would search to meet it."""
    pitches = frozenset().union(*{query.pitches_of(inst) for inst in insts})
    softest, loudest = max(math.ceil(query.vel.low), 1), math.ceil(query.vel.high)
    limits: dict[str, Any] = {
        "instrument": list(map(instrument_of, insts)),
        "pitch": None if pitches == ANY_PITCH else pitches,
        "time": _time_limit(beats),
        "velocity": None if (softest, loudest) == (1, 127) else {"min": softest, "max": loudest},
    }
    try:
        note = _steered(predictor, limits, query, rng)
    except DescantError:
        # The model strikes no key twice in one tick, but a patch may ask for just that, and waits for an answer.
        note = _steered(predictor, limits | {"time": max(beats.low, predictor.time) + 1 / BEAT}, query, rng)
    if note.pitch not in query.pitches_of(inst := inst_of(note.instrument)):  # kits have pitches of their own
        return draw_note(predictor, query, [inst], beats, rng)
    return note._replace(time=beats.nearest(note.time))


def _time_limit(beats: Limit) -> dict[str, float | None]:
    return {"min": beats.low, "max": None if beats.high == math.inf else beats.high}


def _steered(predictor: Predictor, limits: dict[str, Any], query: Query, rng: np.random.Generator) -> Prediction:
    """Each steered field is picked given those before it, which spares the predictor a search through them."""

    def picked(field: str) -> dict[str, Any]:
        return {field: _picked(predictor.distribution(field, **limits), query.steering[field], rng)}

    for field in ("time", "instrument"):
        if field in query.steering:
            limits = limits | picked(field)
    note = predictor.query(**limits)
    limits = limits | {"time": note.time, "instrument": note.instrument}
    if "pitch" in query.steering:
        note = predictor.query(**limits | picked("pitch"))
    if "velocity" in query.steering:
        limits = limits | {"pitch": note.pitch}
        note = note._replace(**picked("velocity"))
    return note


def _picked(distribution: dict[Any, float], steering: Steering, rng: np.random.Generator) -> object:
    choices = sorted(distribution)
    chances = np.array([distribution[choice] for choice in choices])
    if steering.rank is not None:
        return choices[np.argsort(-chances)[min(steering.rank, len(choices) - 1)]]
    low, high = steering.quantiles
    within = np.diff(np.clip(np.cumsum(chances), low, high), prepend=low)
    if not within.any():
        return choices[np.searchsorted(np.cumsum(chances)[:-1], low)]
    with np.errstate(divide="ignore"):
        return choices[Sampler(steering.sampling, rng).draw(np.log(within).astype(np.float32))]
