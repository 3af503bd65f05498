import io
from dataclasses import replace

import numpy as np
import pytest

from descant import DescantError
from descant.model.engine import Engine
from descant.model.network import Network
from descant.model.weights import Architecture, read_weights
from recurrent_models import random_model

kinds = pytest.mark.parametrize("kind", ["lstm", "lstm-attention"])


def run(engine, steps, lane=0):
    return engine.run(steps, [lane] * len(steps), range(len(steps))).copy()


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4)


def test_the_layers_are_textbook_lstms(passage):
    weights, steps = random_model("lstm"), passage(1, 4)[0].steps
    tensors, network = weights.tensors, Network(weights)

    def rms(x):
        return x / np.sqrt(np.mean(x * x, -1, keepdims=True))

    def sigmoid(x):
        return 1 / (1 + np.exp(-x))

    x = tensors["embed"][np.array(steps)[:, :-2] + network.first_rows].sum(1, dtype=float)
    for layer in range(2):
        gates, recur, bias, emit = (tensors[f"{name}{layer}"] for name in ("gates", "recur", "bias", "emit"))
        output = cell = np.zeros(128)
        for row in x:
            enter, keep, candidate, show = np.split(rms(row) @ gates + output @ recur + bias, 4)
            cell = sigmoid(keep) * cell + sigmoid(enter) * np.tanh(candidate)
            output = sigmoid(show) * np.tanh(cell)
            row += output @ emit
    assert_close(run(Engine(network), steps), rms(x))


@kinds
def test_states_do_not_depend_on_batching_or_compaction(kind, passage):
    network, steps = Network(random_model(kind)), passage(1, 100)[0].steps
    engine = Engine(network)
    assert len(steps) > engine.cache.capacity
    in_threes = np.concatenate([run(engine, steps[at : at + 3]) for at in range(0, len(steps), 3)])
    assert_close(in_threes, run(Engine(network), steps))


@kinds
@pytest.mark.parametrize("shared", [0, 30])
def test_forked_takes_are_as_if_run_alone(kind, shared, passage):
    network, prefix = Network(random_model(kind)), passage(0)[0].steps[:shared]
    branches = [passage(seed, 50)[0].steps[:500] for seed in (1, 2, 3)]
    engine = Engine(network, 3)
    if prefix:
        run(engine, prefix)
    engine.cache.fork()
    lanes = np.random.default_rng(0).permutation(np.arange(3).repeat(500))
    waiting = list(map(iter, branches))
    states = engine.run([next(waiting[lane]) for lane in lanes], lanes.tolist(), range(len(lanes)))
    for lane, branch in enumerate(branches):
        assert_close(states[lanes == lane], run(Engine(network), prefix + branch)[shared:])


@kinds
def test_what_was_tried_or_rolled_back_leaves_no_trace(kind, passage):
    network, steps = Network(random_model(kind)), passage(2)[0].steps
    engine = Engine(network)
    engine.warm_up()
    run(engine, steps[:40] + steps[60:70])
    engine.cache.roll_back(40)
    with engine.cache.alternatives():
        tried = run(engine, [steps[70], steps[40]])
    straight = run(Engine(network), steps[:50])
    assert_close(tried[1], straight[40])
    assert_close(run(engine, steps[40:50]), straight[40:])


def test_a_transformer_sees_the_window_that_it_was_trained_with(passage):
    network, steps = Network(random_model("transformer", layers=1, window=16)), passage(0)[0].steps[:17]
    ours, other = (run(Engine(network), [first, *steps[1:]]) for first in (steps[0], steps[9]))
    assert_close(ours[16], other[16])
    assert np.abs(ours[15] - other[15]).max() > 1e-4


def test_only_what_the_first_format_cannot_hold_claims_the_second():
    architectures = [("transformer", 128, 1), ("transformer", 128, 1, 64), ("lstm-attention", 128, 1)]
    assert [Architecture(*fields).header()["format_version"] for fields in architectures] == [1, 2, 2]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"kind": "gru"}, "no architecture named gru"), ({"kind": "melody-rnn"}, "embed"), ({"window": 0}, "window")],
)
def test_a_header_that_does_not_fit_is_refused(change, cause):
    weights = random_model("lstm")
    header = weights.header | {"architecture": weights.header["architecture"] | change}
    with pytest.raises(DescantError, match=cause):
        read_weights(io.BytesIO(replace(weights, header=header).to_bytes()))
