"""Weights made ready to run: float32, with every constant factor folded in. Shared by all requests, never changed."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from descant.arrays import Floats
from descant.errors import DescantError
from descant.model.kinds import KINDS
from descant.model.matrix import Matrix
from descant.model.style import Dose
from descant.model.weights import Weights, load_weights


class Layer(NamedTuple):
    qkv: Matrix
    out: Matrix
    up: Matrix
    down: Matrix


class LstmLayer(NamedTuple):
    """The gates are input, forget, candidate and output. One tanh serves all: sigmoid(x) is tanh(x/2)/2 + 1/2."""

    gates: Floats
    recur: Floats
    bias: Floats
    emit: Floats
    slope: Floats
    lift: Floats


class Network:
    def __init__(self, weights: Weights) -> None:
        self.weights, self.width = weights, weights.width
        self.architecture, self.window, self.temperatures = weights.architecture, weights.window, weights.temperatures
        kind = KINDS[weights.kind]
        self.step_fields, self.drawn_fields = kind.step_fields, kind.drawn_fields
        self.first_rows = np.cumsum([0, *kind.step_fields.values()])[:-1]  # of each field in `embed`
        self.mix = [Matrix(weights.matrix(f"mix_{name}")) for name in kind.drawn_fields]
        self.logits = [Matrix(weights.matrix(f"logits_{name}")) for name in kind.drawn_fields]
        self.told = [weights.matrix(f"told_{name}") for name in kind.told_fields]

    def require(self, task: str) -> None:
        kind = self.weights.kind
        if (tasks := KINDS[kind].tasks) and task not in tasks:
            doing = "play live" if task in ("jam", "query") else task
            raise DescantError(
                f"{kind} writes one voice and hears nothing else, so it cannot {doing}; it can {', '.join(tasks[:-1])}"
                f" and {tasks[-1]}",
                "model",
            )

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
            for i in range(self.architecture.attention_layers)
        ]

    @cached_property
    def lstm_layers(self) -> list[LstmLayer]:
        matrix, slope = self.weights.matrix, np.array([0.5, 0.5, 1, 0.5], np.float32).repeat(self.width)
        return [
            LstmLayer(
                matrix(f"gates{i}", self.width**0.5) * slope,
                matrix(f"recur{i}") * slope,
                matrix(f"bias{i}") * slope,
                matrix(f"emit{i}"),
                slope,
                1 - slope,
            )
            for i in range(self.architecture.lstm_layers)
        ]


def load_network(model: str, styles: tuple[Dose, ...] = ()) -> Network:
    """Styles are added into a copy of the weights, so they cost a note nothing, and no request affects another."""
    weights = load_weights(model)
    return _network(weights, weights.styled(styles).styles)


@lru_cache(maxsize=4)
def _network(weights: Weights, styles: tuple[Dose, ...]) -> Network:
    return Network(weights.styled(styles))
