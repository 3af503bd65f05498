"""Random weights of any kind, for tests that need a model but not a good one."""

import numpy as np

from descant.model.weights import Architecture, Weights

RECURRENT = ("lstm", "lstm-attention", "melody-rnn")


def random_model(kind, layers=2, window=64):
    architecture, rng = Architecture(kind, 128, layers, window), np.random.default_rng(0)
    tensors = {
        name: rng.normal(0, 0.25 if name.startswith(("embed", "told")) else shape[0] ** -0.5, shape).astype("f4")
        for name, shape in architecture.shapes.items()
    }
    return Weights(tensors, architecture.header())
