"""Weights made ready to run: float32, with every constant factor folded in. Shared by all requests, never changed."""

from functools import cached_property, lru_cache
from typing import NamedTuple

from descant.arrays import Floats
from descant.model.fields import DRAWN_FIELDS, TOLD_FIELDS
from descant.model.matrix import Matrix
from descant.model.style import Dose
from descant.model.weights import Weights, load_weights


class Layer(NamedTuple):
    qkv: Matrix
    out: Matrix
    up: Matrix
    down: Matrix


class Network:
    def __init__(self, weights: Weights) -> None:
        self.weights, self.width = weights, weights.width
        self.temperatures = weights.temperatures
        self.mix = [Matrix(weights.matrix(f"mix_{name}")) for name in DRAWN_FIELDS]
        self.logits = [Matrix(weights.matrix(f"logits_{name}")) for name in DRAWN_FIELDS]
        self.told = [weights.matrix(f"told_{name}") for name in TOLD_FIELDS]

    # Other engines bring their own layers, and need only the head.
    @cached_property
    def embed(self) -> Floats:
        return self.weights.matrix("embed")

    @cached_property
    def layers(self) -> list[Layer]:
        weights, width = self.weights, self.width
        # The engine divides by a vector's length where the model divides by its RMS; these factors make up for that.
        return [
            Layer(
                Matrix(weights.matrix(f"qkv{i}")),
                Matrix(weights.matrix(f"out{i}", width**0.5)),
                Matrix(weights.matrix(f"up{i}")),
                Matrix(weights.matrix(f"down{i}", width)),
            )
            for i in range(weights.layers)
        ]


def load_network(model: str, styles: tuple[Dose, ...] = ()) -> Network:
    """Styles are added into a copy of the weights, so they cost a note nothing, and no request affects another."""
    weights = load_weights(model)
    return _network(weights, weights.styled(styles).styles)


@lru_cache(maxsize=4)
def _network(weights: Weights, styles: tuple[Dose, ...]) -> Network:
    return Network(weights.styled(styles))
