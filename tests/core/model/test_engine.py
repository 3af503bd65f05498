from itertools import pairwise

import numpy as np
import pytest

from descant.model.engine import Engine
from descant.model.network import Network, load_network
from descant.model.surprise import surprise
from descant.model.weights import WINDOW, Weights
from support import SHARED, needs_shared
from tiny_model import random_weights


def tiny(width=128, layers=2):
    return Network(Weights(random_weights(width, layers), {}))


def floats(network):
    weights = network.weights
    return {name: weights.matrix(name) for name in weights.tensors if not name.endswith(".scale")}


def run(engine, steps, lanes=None):
    return engine.run(steps, lanes or [0] * len(steps), range(len(steps))).copy()


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4)


def forked(network, prefix, branches):
    """Each branch's states when they go on from one prefix, a step of every unfinished branch at a time."""
    engine = Engine(network, len(branches))
    engine.run(prefix, [0] * len(prefix), [])
    engine.cache.fork()
    states = [[] for _ in branches]
    for at in range(max(map(len, branches))):
        lanes = [lane for lane, branch in enumerate(branches) if at < len(branch)]
        for lane, state in zip(lanes, run(engine, [branches[lane][at] for lane in lanes], lanes), strict=True):
            states[lane].append(state)
    return states


@pytest.mark.parametrize(("width", "layers"), [(128, 2), (256, 1), (384, 1)])
def test_states_do_not_depend_on_how_steps_are_batched(width, layers, passage):
    network, steps = tiny(width, layers), passage(1, 20)[0].steps
    engine, cuts = Engine(network), [*np.cumsum(range(12)), 200, len(steps)]
    whole = run(Engine(network), steps)
    assert_close(np.concatenate([run(engine, steps[a:z]) for a, z in pairwise(cuts)]), whole)
    assert_close(Engine(network).run(steps, [0] * len(steps), [3, 127, 128, 190]), whole[[3, 127, 128, 190]])


@pytest.mark.parametrize(("shared", "lengths"), [(30, (40, 7)), (900, (700, 650, 3, 600, 620))])
def test_forked_takes_are_as_if_run_alone(shared, lengths, passage):
    network, prefix = tiny(), passage(0, 80)[0].steps[:shared]
    branches = [passage(seed, 60)[0].steps[:length] for seed, length in enumerate(lengths, 1)]
    for branch, states in zip(branches, forked(network, prefix, branches), strict=True):
        assert_close(states, run(Engine(network), prefix + branch)[shared:])


def test_a_step_sees_the_window_and_nothing_before_it(passage):
    network, steps = tiny(layers=1), passage(0, 90)[0].steps[: WINDOW + 1]
    ours, other = (run(Engine(network), [first, *steps[1:]]) for first in (steps[0], steps[500]))
    assert_close(ours[WINDOW], other[WINDOW])
    assert np.abs(ours[WINDOW - 1] - other[WINDOW - 1]).max() > 1e-6


@needs_shared
@pytest.mark.parametrize(
    ("model", "count"),
    [("tiny", 2200), ("small", 1200), (SHARED / "model/base.npz", 200)],
    ids=["tiny", "small", "base"],
)
def test_the_engine_agrees_with_the_reference(model, count, reference, passage):
    network, steps = tiny() if model == "tiny" else load_network(str(model)), passage(2, 190)[0].steps[:count]
    engine = Engine(network)
    ours = np.concatenate([run(engine, steps[:-150]), *(run(engine, [step]) for step in steps[-150:])])
    assert len(steps) == count
    assert_close(ours, reference.forward.states(floats(network), np.array(steps)))


@needs_shared
def test_forked_takes_agree_with_the_reference_past_the_window(reference, passage):
    network, steps = load_network("small"), passage(3, 100)[0].steps
    prefix, branches = steps[:1000], [steps[1000:1050], steps[1040:1100], steps[1100:1110]]
    states = forked(network, prefix, branches)[1]
    assert_close(states, reference.forward.states(floats(network), np.array(prefix + branches[1]))[1000:])


@needs_shared
def test_the_head_agrees_with_the_reference(reference, passage):
    network, encoded = load_network("small"), passage(4, 16)[0]
    theirs = reference.forward.surprise(floats(network), np.hstack(encoded)).sum(0, dtype=float)
    assert surprise(network, encoded) == pytest.approx(theirs, rel=1e-4)
