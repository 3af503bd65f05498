"""Muon for the matrices, and Adam for the tables.

Keras's own Muon has one rate for all that it leaves to Adam, and the logits need a tenth of the tables'.
"""

from collections.abc import Sequence

import keras
from keras import ops

from descant_training.model import Tensor

RATE = 0.015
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

    def update_step(self, gradient: Tensor, variable: keras.Variable, learning_rate: Tensor) -> None:
        gradient, index = ops.convert_to_tensor(gradient, sparse=False), self._get_variable_index(variable)
        if share := _adam_rate(variable):
            rate, decay, change = learning_rate * share, _ADAM_DECAY, self._adam(gradient, index)
        else:
            rate, decay, change = learning_rate, self._decay, self._muon(gradient, index)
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

    def _muon(self, gradient: Tensor, index: int) -> Tensor:
        ahead = _MOMENTUM * self._blend(self._means[index], gradient, _MOMENTUM) + (1 - _MOMENTUM) * gradient
        rows, columns = gradient.shape
        if rows > columns:
            return ops.transpose(_orthogonal(ops.transpose(ahead)))
        return _orthogonal(ahead) * (columns / rows) ** 0.5

    def _blend(self, average: keras.Variable, news: Tensor, keep: float) -> Tensor:
        blended = keep * average + (1 - keep) * news
        self.assign(average, blended)
        return blended


def _adam_rate(variable: keras.Variable) -> float:
    """0 for a variable that Muon trains."""
    if len(variable.shape) != 2:
        return _VECTOR_RATE
    return next((rate for prefix, rate in _ADAM_RATES.items() if variable.name.startswith(prefix)), 0)


def _orthogonal(wide: Tensor) -> Tensor:
    """The same singular vectors, with every singular value brought near 1."""
    x = ops.cast(wide / (ops.sqrt(ops.sum(wide * wide)) + 1e-7), keras.config.dtype_policy().compute_dtype)
    linear, cubic, quintic = _NEWTON_SCHULZ
    for _ in range(5):
        gram = ops.matmul(x, ops.transpose(x))
        x = linear * x + ops.matmul(cubic * gram + quintic * ops.matmul(gram, gram), x)
    return ops.cast(x, "float32")
