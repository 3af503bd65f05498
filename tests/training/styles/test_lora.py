import numpy as np
import pytest

from descant.blending import blend
from descant.model.network import Network
from descant.model.stream import encode
from descant.model.style import Dose
from descant.model.surprise import surprise
from descant.model.weights import Architecture, Weights
from descant_training.batches import padded
from descant_training.reading import song_of
from descant_training.styles.lora import adapt
from sketches import example


def random_model(kind):
    architecture, rng = Architecture(kind, 128, 1), np.random.default_rng(0)
    tensors = {name: rng.normal(0, 0.08, shape).astype("f4") for name, shape in architecture.shapes.items()}
    weights = Weights(tensors, architecture.header())
    model = adapt(weights, rank=3)
    for _, right in model.factors.values():
        right.assign(rng.normal(0, 1, right.shape).astype("f4"))
    return weights, model


def test_core_plays_a_style_as_keras_learned_it():
    weights, model = random_model("lstm-attention")  # it has every kind of matrix
    passage = encode(song_of(example("duet")).passage(0, 2))
    styled = weights.styled((Dose(model.style("me", "tiny.npz", {})),))
    nats = model.predict_on_batch(padded([passage], 64)).sum((0, 1))
    assert nats == pytest.approx(surprise(Network(styled), passage), rel=1e-3)
    assert nats != pytest.approx(surprise(Network(weights), passage), rel=1e-2)
    assert {variable.name[:2] for variable in model.trainable_variables} == {"a_", "b_"}


def test_it_starts_as_the_weights_or_as_the_style_that_it_goes_on_from():
    weights, model = random_model("transformer")
    parent, fresh = model.style("parent", "tiny.npz", {}), adapt(weights, rank=5, seed=1)
    assert not any((left @ right).any() for left, right in fresh.style("new", "tiny.npz", {}).factors.values())
    fresh.start_from(blend((parent, 0.5), 5))
    for name, (left, right) in fresh.style("new", "tiny.npz", {}).factors.items():
        np.testing.assert_allclose(left @ right, np.matmul(*parent.factors[name]) / 2, atol=1e-4)
