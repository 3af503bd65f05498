"""A fixed workout that takes an engine through all it must do, so that two engines' logits can be compared."""

from collections.abc import Iterator

import numpy as np

from descant.arrays import Floats
from descant.model.cache import Cache
from descant.model.engine import AnyEngine
from descant.model.head import Head
from descant.model.network import Network
from descant.model.stream import Step
from descant.writing.decode import Feed

TOLERANCE = 2e-3  # of a logit
_LATE = 2_000_000  # ticks: near the end of the longest clip, where float32 is least precise


def workout(network: Network, cache: Cache, lanes: int, length: int) -> Iterator[Feed]:
    """A shared opening of `length` steps; then takes that fork, go on unevenly, forget, and go on step by step."""
    rng = np.random.default_rng(0)

    def steps(count: int) -> list[Step]:
        fields = rng.integers(0, list(network.step_fields.values()), (count, len(network.step_fields)))
        return list(map(tuple, np.hstack([fields, _LATE + rng.integers(0, 400, (count, 2))]).tolist()))

    yield Feed(steps(3), [0] * 3, [])
    yield Feed(steps(length), [0] * length, [0, length // 2, length - 1])
    if lanes > 1:
        cache.fork()
    uneven = [lane for lane in range(lanes) for _ in range(2 + length // 4 + lane)]
    yield Feed(steps(len(uneven)), uneven, [0, len(uneven) - 1])
    for turn in range(2):
        yield Feed(steps(lanes), range(lanes), range(lanes))
        cache.forget(0, cache.counts[0] - turn)


def all_logits(network: Network, states: Floats) -> Floats:
    """Every drawn field's logits side by side, a row for each state."""
    head = Head(network, len(states))
    head.states[:] = states
    return np.hstack([np.array(head.logits(field)) for field in range(len(network.drawn_fields))])


def workout_logits(network: Network, engine: AnyEngine, lanes: int, length: int) -> Floats:
    """For an engine that is not asynchronous."""
    states = [np.array(engine.run(*feed)) for feed in workout(network, engine.cache, lanes, length)]
    return all_logits(network, np.concatenate(states))
