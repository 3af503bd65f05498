"""Low-rank adaptation (LoRA) of any Keras model of ours: its matrices are frozen, and each gains a product a @ b."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from descant.arrays import Floats
from descant.blending import rank_within
from descant.model.style import Style
from descant.model.weights import Weights
from descant_training.architectures import ARCHITECTURES
from descant_training.model import StepModel, Tensor

_REACH = 0.3  # with factors of unit size, a matrix changes by this share of its own size


class Adapted(StepModel):
    """Made by `adapt`, which mixes it into the class of the weights' architecture."""

    def add_factors(self, weights: Weights, names: Collection[str], rank: int, seed: int) -> None:
        for variable in self.variables:
            variable.trainable = False
        rng = np.random.default_rng(seed)
        self.weights_id, self.rank, self._styled = weights.id, rank, True
        self.factors: dict[str, tuple[keras.Variable, keras.Variable]] = {}
        # The matrices differ widely in size; scaled by it, the factors of all can learn at one rate.
        self._scales: dict[str, float] = {}
        for name in names:
            rows, columns = (matrix := weights.matrix(name)).shape
            own = min(rank, rows, columns)
            left, right = rng.standard_normal((rows, own), np.float32), np.zeros((own, columns), np.float32)
            self.factors[name] = self._add_factor(f"a_{name}", left), self._add_factor(f"b_{name}", right)
            self._scales[name] = _REACH * (float(np.sqrt(np.mean(matrix**2) / own)) or 1)

    def _add_factor(self, name: str, values: Floats) -> keras.Variable:
        return self.add_weight(values.shape, lambda *_, **__: values, "float32", autocast=False, name=name)

    def start_from(self, style: Style) -> None:
        """It must be of these weights, and of no higher rank."""
        for name in style.factors.keys() & self.factors.keys():
            (left, right), (own_left, own_right) = style.factors[name], (v.numpy().copy() for v in self.factors[name])
            sizes = np.sqrt(np.mean(left**2, 0))
            used = np.flatnonzero(sizes)
            own_left[:, used] = left[:, used] / sizes[used]
            own_right[used] = right[used] * (sizes[used, None] / self._scales[name])
            for variable, values in zip(self.factors[name], (own_left, own_right), strict=True):
                variable.assign(values)

    @contextmanager
    def unstyled(self) -> Iterator[None]:
        """What is called, or traced, in here is the frozen model."""
        before, self._styled = self._styled, False
        try:
            yield
        finally:
            self._styled = before

    def matrix(self, name: str) -> Tensor:
        if not (self._styled and name in self.factors):
            return super().matrix(name)
        left, right = self.factors[name]
        return super().matrix(name) + ops.matmul(left * self._scales[name], right)

    def project(self, x: Tensor, name: str) -> Tensor:
        """Through the factors in turn. Merged, they would need the costly gradient of the whole matrix."""
        with self.unstyled():
            frozen = super().project(x, name)
        if not (self._styled and name in self.factors):
            return frozen
        left, right = self.factors[name]
        x, left, right = (ops.cast(tensor, frozen.dtype) for tensor in (x, left * self._scales[name], right))
        return frozen + ops.matmul(ops.matmul(x, left), right)

    def style(self, name: str, model: str, about: Mapping[str, Any]) -> Style:
        """The factors as they are now. `model` is the shipped name or the path that the weights came from."""
        factors = {
            matrix: (left.numpy() * self._scales[matrix], right.numpy())
            for matrix, (left, right) in self.factors.items()
        }
        return Style(name, factors, self.weights_id, Path(model).name, about)


def adapt(weights: Weights, rank: int | None = None, seed: int = 0, only: Collection[str] | None = None) -> Adapted:
    """It starts out as `weights` exactly. By default every matrix is adapted, at the rank that 1 MB holds."""
    shapes = weights.architecture.shapes
    names = [name for name, shape in shapes.items() if len(shape) == 2 and (only is None or name in only)]
    kind: type[Adapted] = type("Adapted", (Adapted, ARCHITECTURES[weights.kind].model), {})
    model = kind.from_weights(weights)
    model.add_factors(weights, names, rank or rank_within([shapes[name] for name in names]), seed)
    return model
