"""The network's last part: from a state to the logits of each drawn field, given the fields told before it."""

import numpy as np
from numpy import add, maximum, multiply

from descant.arrays import Floats
from descant.model.matrix import FEW_ROWS
from descant.model.network import Network
from descant.model.weights import aligned

PITCH, DURATION, VELOCITY, OFFSET, POSITION, TRACK = range(6)


class Head:
    """Works in place on `rows` states: set `states`, then for each field in order ask for `logits` and `tell`."""

    def __init__(self, network: Network, rows: int) -> None:
        width, room = network.width, max(rows, FEW_ROWS)
        states, mixed, features = aligned(room, width), aligned(room, 2 * width), aligned(room, width)
        logits = [aligned(room, matrix.values.shape[1]) for matrix in network.logits]
        self.states, self._features, self._zeros = states[:rows], features[:rows], aligned(rows, width)
        self._gate, self._value = mixed[:rows, :width], mixed[:rows, width:]
        self._mix = [matrix.product(states, mixed, rows) for matrix in network.mix]
        self._score = [matrix.product(features, out, rows) for matrix, out in zip(network.logits, logits, strict=True)]
        self._logits = [list(out[:rows]) for out in logits]
        self._rows, self._told = list(self.states), network.told

    def logits(self, field: int) -> list[Floats]:
        """A row for each state, which the caller may change."""
        features = self._features
        self._mix[field]()
        maximum(self._gate, self._zeros, out=features)
        multiply(features, self._value, features)
        add(features, self.states, features)
        self._score[field]()
        return self._logits[field]

    def tell(self, row: int, field: int, value: int) -> None:
        state = self._rows[row]
        add(state, self._told[field][value], state)

    def tell_all(self, field: int, values: np.typing.ArrayLike) -> None:
        self.states += self._told[field][np.asarray(values)]
