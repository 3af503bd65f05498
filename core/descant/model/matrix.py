"""A weight matrix that multiplies in whichever way is quickest for the number of rows."""

import sys
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from descant.arrays import Floats
from descant.model.weights import aligned

Product = Callable[[], object]
_PANEL = 64
FEW_ROWS = 8
_WITHOUT_BLAS = sys.platform == "emscripten"


class Matrix:
    def __init__(self, values: Floats) -> None:
        self.values = values

    @cached_property
    def _panels(self) -> Floats:
        rows, columns = self.values.shape
        panels = aligned(columns // _PANEL, rows, _PANEL)
        panels[:] = self.values.reshape(rows, -1, _PANEL).swapaxes(0, 1)
        return panels

    @cached_property
    def _columns(self) -> Floats:
        return np.ascontiguousarray(self.values.T)

    def product(self, source: Floats, target: Floats, rows: int) -> Product:
        """A call that sets `target[:rows]` to `source[:rows] @ self`. It may also set later rows, up to FEW_ROWS."""
        if _WITHOUT_BLAS:  # einsum has loops of its own, three times as quick as what stands in for BLAS
            return partial(np.einsum, "ri,ci->rc", source[:rows], self._columns, out=target[:rows])
        if rows == 2:
            return partial(np.matmul, source[:2, None], self.values, target[:2, None])
        if 2 < rows <= FEW_ROWS and self.values.shape[1] % _PANEL == 0:
            # A general product repacks all the weights on each call, which for so few rows is most of its time.
            # Narrow panels stay in cache, and the kernels work on four rows at once.
            rows += -rows % 4
            by_panel = target[:rows].reshape(rows, -1, _PANEL).swapaxes(0, 1)
            return partial(np.matmul, source[:rows], self._panels, by_panel)
        return partial(source[:rows].dot, self.values, target[:rows])


def _einsum_matmul(left: Floats, right: Floats, out: Floats) -> object:
    return np.einsum("...ij,...jk->...ik", left, right, out=out)


# For stacks of matrices, written in place.
multiply_stacks: Callable[[Floats, Floats, Floats], object] = _einsum_matmul if _WITHOUT_BLAS else np.matmul
