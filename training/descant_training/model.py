"""The embedding and the head that every architecture shares, in Keras."""

import random
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, TypeAlias

import keras
import numpy as np
from keras import ops

from descant.arrays import Floats
from descant.model.kinds import KINDS
from descant.model.stream import NOT_DRAWN
from descant.model.weights import WINDOW, Architecture, Weights

Tensor: TypeAlias = Any  # of whichever backend
Tensors = Mapping[str, Tensor]  # a Batch, on its device

# How widely new matrices are drawn, by the start of their names. A new layer adds nothing to the states.
_DEVIATIONS = {"embed": 0.25, "told": 0.3, "logits": 0, "out": 0, "down": 0, "emit": 0, "bias": 0}


def rms(x: Tensor) -> Tensor:
    """Scaled to a root mean square of 1, in float32."""
    x = ops.cast(x, "float32")
    return x * ops.rsqrt(ops.mean(x * x, -1, keepdims=True) + 1e-6)


class StepModel(keras.Model):  # type: ignore[misc]
    """Called on a batch, it gives the nats spent on each of its `fields`: (rows, length, fields).

    An architecture is a subclass with a `kind` and a `body`. Its variables are the tensors of its weights file.
    """

    kind: ClassVar[str]

    def __init__(self, width: int, layers: int, window: int = WINDOW) -> None:
        super().__init__(autocast=False)
        self.width, self.depth, self.window = width, layers, window
        self.matrices = {name: self.new_matrix(name, shape) for name, shape in self.architecture.shapes.items()}
        self.built = True

    @classmethod
    def from_weights(cls, weights: Weights, **more: Any) -> Self:
        model = cls(weights.width, weights.layers, **{"window": weights.window, **more})
        model.load(weights)
        return model

    @property
    def architecture(self) -> Architecture:
        return Architecture(self.kind, self.width, self.depth, self.window)

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(KINDS[self.kind].drawn_fields)

    def new_matrix(self, name: str, shape: tuple[int, ...], deviation: float | None = None) -> keras.Variable:
        """Drawn by NumPy, from `random.seed`: the same on each backend, with nothing to compile."""
        if deviation is None:
            deviation = next(
                (value for key, value in _DEVIATIONS.items() if name.startswith(key)), 0.6 / shape[0] ** 0.5
            )
        values = np.random.default_rng(random.getrandbits(64)).normal(0, deviation, shape).astype(np.float32)
        return self.add_weight(shape, lambda *_, **__: values, "float32", autocast=False, name=name)

    def matrix(self, name: str) -> Tensor:
        """Every matrix and table is read through here, so that a subclass can add to it."""
        return ops.convert_to_tensor(self.matrices[name])

    def project(self, x: Tensor, name: str) -> Tensor:
        return ops.matmul(ops.cast(x, self.compute_dtype), ops.cast(self.matrix(name), self.compute_dtype))

    def tensors(self) -> dict[str, Floats]:
        return {name: np.asarray(self.matrix(name)).copy() for name in self.matrices}

    def load(self, weights: Weights) -> None:
        for name, variable in self.matrices.items():
            variable.assign(weights.matrix(name))

    def to_weights(self) -> Weights:
        """At full precision, and uncalibrated."""
        return Weights(self.tensors(), self.architecture.header())

    def call(self, batch: Tensors) -> Tensor:
        return self.nats(self.logits(self.states(batch), batch["told"]), batch["drawn"])

    def states(self, batch: Tensors) -> Tensor:
        return rms(self.body(self.embedded(batch["steps"][..., :-2]), batch))

    def embedded(self, fields: Tensor) -> Tensor:
        """The sum of a table row for each field; as a product, whose gradient is far quicker than a gather's."""
        sizes = list(KINDS[self.kind].step_fields.values())
        columns = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        values = np.concatenate([np.arange(size, dtype=np.int32) for size in sizes])
        return ops.cast(self.project(ops.take(fields, columns, -1) == values, "embed"), "float32")

    def body(self, x: Tensor, batch: Tensors) -> Tensor:
        """From the steps' embeddings to their states, both (rows, length, width)."""
        raise NotImplementedError

    def logits(self, states: Tensor, told: Tensor) -> list[Tensor]:
        """For each drawn field, given the values told before it. In float32, with no mask."""
        logits = []
        for at, field in enumerate(self.fields):
            gate, value = ops.split(self.project(states, f"mix_{field}"), 2, -1)
            features = states + ops.cast(ops.relu(gate) * value, "float32")
            logits.append(ops.cast(self.project(features, f"logits_{field}"), "float32"))
            if field in KINDS[self.kind].told_fields:
                states = states + ops.take(self.matrix(f"told_{field}"), told[..., at], 0)
        return logits

    @staticmethod
    def nats(logits: Sequence[Tensor], drawn: Tensor) -> Tensor:
        """Of the right values `drawn`, with 0 where they are NOT_DRAWN."""
        costs = [
            ops.logsumexp(scores, -1) - ops.take_along_axis(scores, ops.maximum(drawn[..., at, None], 0), -1)[..., 0]
            for at, scores in enumerate(logits)
        ]
        return ops.where(drawn == NOT_DRAWN, 0.0, ops.stack(costs, -1))
