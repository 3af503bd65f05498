"""Muon for the matrices, and Adam for the tables.

Keras's own Muon has one rate for all that it leaves to Adam, and the logits need a tenth of the tables'.
"""

from collections.abc import Sequence

import keras
from keras import ops

from descant_training.model import Tensor
from descant_training.settings import RATE

_ADAM_RATES = {"embed": 0.01 / RATE, "told": 0.01 / RATE, "logits": 0.001 / RATE}  # as shares of Muon's
_VECTOR_RATE = 0.003 / RATE
_MOMENTUM, _ADAM_BETAS, _ADAM_DECAY = 0.95, (0.9, 0.98), 0.01
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)


class Muon(keras.optimizers.Optimizer):  # type: ignore[misc]
    def __init__(self, learning_rate: float = RATE, decay: float = 0.03) -> None:
        super().__init__(learning_rate, global_clipnorm=1.0)
        self._decay = decay

    def build(self, variables: Sequence[keras.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        self._means = [self.add_variable_from_reference(variable, "mean") for variable in variables]
        self._squares = [
            self.add_variable_from_reference(variable, "square") if _adam_rate(variable) else None
            for variable in variables
        ]

    def _backend_update_step(
        self, gradients: Sequence[Tensor], variables: Sequence[keras.Variable], learning_rate: Tensor
    ) -> None:
        """Matrices of one shape are stacked, which spares most of the time that a step takes to compile."""
        stacks: dict[tuple[int, ...], list[tuple[keras.Variable, Tensor]]] = {}
        for gradient, variable in zip(gradients, variables, strict=True):
            gradient, index = ops.convert_to_tensor(gradient, sparse=False), self._get_variable_index(variable)
            if share := _adam_rate(variable):
                self._move(variable, self._adam(gradient, index), learning_rate * share, _ADAM_DECAY)
            else:
                ahead = _MOMENTUM * self._blend(self._means[index], gradient, _MOMENTUM) + (1 - _MOMENTUM) * gradient
                stacks.setdefault(tuple(variable.shape), []).append((variable, ahead))
        for stack in stacks.values():
            matrices, aheads = zip(*stack, strict=True)
            for matrix, change in zip(matrices, ops.unstack(_orthogonal(ops.stack(aheads))), strict=True):
                self._move(matrix, change, learning_rate, self._decay)

    def _move(self, variable: keras.Variable, change: Tensor, rate: Tensor, decay: float) -> None:
        self.assign(variable, variable * (1 - rate * decay) - rate * change)

    def _adam(self, gradient: Tensor, index: int) -> Tensor:
        steps = ops.cast(self.iterations + 1, "float32")
        mean, square = (
            self._blend(average, news, beta) / (1 - ops.power(beta, steps))
            for average, news, beta in zip(
                (self._means[index], self._squares[index]), (gradient, gradient * gradient), _ADAM_BETAS, strict=True
            )
        )
        return mean / (ops.sqrt(square) + 1e-8)

    def _blend(self, average: keras.Variable, news: Tensor, keep: float) -> Tensor:
        blended = keep * average + (1 - keep) * news
        self.assign(average, blended)
        return blended


def _adam_rate(variable: keras.Variable) -> float:
    """0 for a variable that Muon trains."""
    if len(variable.shape) != 2:
        return _VECTOR_RATE
    return next((rate for prefix, rate in _ADAM_RATES.items() if variable.name.startswith(prefix)), 0)


def _orthogonal(matrices: Tensor) -> Tensor:
    """The same singular vectors, with every singular value brought near 1, or for wide matrices near their gain."""
    rows, columns = matrices.shape[1:]
    if rows > columns:
        return ops.swapaxes(_flattened(ops.swapaxes(matrices, 1, 2)), 1, 2)
    return _flattened(matrices) * (columns / rows) ** 0.5


def _flattened(wide: Tensor) -> Tensor:
    def closer(_: Tensor, x: Tensor) -> Tensor:
        linear, cubic, quintic = _NEWTON_SCHULZ
        gram = ops.einsum("mij,mkj->mik", x, x)
        return linear * x + ops.matmul(cubic * gram + quintic * ops.matmul(gram, gram), x)

    unit = wide / (ops.sqrt(ops.sum(wide * wide, (1, 2), keepdims=True)) + 1e-7)
    return ops.cast(ops.fori_loop(0, 5, closer, ops.cast(unit, keras.config.dtype_policy().compute_dtype)), "float32")
