"""An LSTM's recurrence. Keras's own layer cannot forget in mid-row, where one passage ends and the next begins.

The gradient is written out. That takes the weights' gradient out of the loop, as one large product, and lets
TensorFlow compile it, which it cannot do for the gradient of a scan.
"""

from collections.abc import Callable

from keras import ops

from descant_training.model import Tensor

Pair = tuple[Tensor, Tensor]


def advance(gates: Tensor, cell: Tensor) -> Pair:
    """The new output and cell."""
    enter, keep, candidate, show = _opened(gates)
    cell = keep * cell + enter * candidate
    return show * ops.tanh(cell), cell


def run_cells(drives: Tensor, recur: Tensor, goes_on: Tensor) -> Tensor:
    """The outputs, (length, rows, width). `goes_on` is 0 at each passage's first step, and otherwise 1."""

    def outputs_and_gradient(drives: Tensor, recur: Tensor) -> tuple[Tensor, Callable[[Tensor], Pair]]:
        blank = (ops.zeros_like(drives[0, :, : recur.shape[0]]),) * 2

        def forward(before: Pair, step: Pair) -> tuple[Pair, Pair]:
            (output, cell), (drive, kept) = before, step
            after = advance(drive + ops.matmul(output * kept, recur), cell * kept)
            return after, after

        def gradient(slopes: Tensor) -> Pair:
            heard, held = (ops.roll(x, 1, 0) * goes_on for x in (outputs, cells))
            enter, keep, candidate, show = _opened(drives + ops.matmul(heard, recur))
            shown, transposed = ops.tanh(cells), ops.transpose(recur)
            through_cell = [candidate * enter * (1 - enter), held * keep * (1 - keep), enter * (1 - candidate**2)]
            factors = ops.concatenate([*through_cell, shown * show * (1 - show)], -1)

            def backward(later: Pair, step: tuple[Tensor, ...]) -> tuple[Pair, Pair]:
                slope, factor, into_cell, forgetting, kept = step
                by_output = slope + later[0]
                by_cell = by_output * into_cell + later[1]
                by_heard = ops.matmul(_by_gate(factor, by_output, by_cell), transposed)
                return (by_heard * kept, by_cell * forgetting * kept), (by_output, by_cell)

            _, found = ops.scan(backward, blank, (slopes, factors, show * (1 - shown**2), keep, goes_on), reverse=True)
            by_drive = _by_gate(factors, *found)
            flat_heard, flat_by_drive = (ops.reshape(x, (-1, x.shape[-1])) for x in (heard, by_drive))
            return by_drive, ops.matmul(ops.transpose(flat_heard), flat_by_drive)

        _, (outputs, cells) = ops.scan(forward, blank, (drives, goes_on))
        return outputs, gradient

    return ops.custom_gradient(outputs_and_gradient)(drives, recur)


def _opened(gates: Tensor) -> tuple[Tensor, ...]:
    enter, keep, candidate, show = ops.split(gates, 4, -1)
    return ops.sigmoid(enter), ops.sigmoid(keep), ops.tanh(candidate), ops.sigmoid(show)


def _by_gate(factors: Tensor, by_output: Tensor, by_cell: Tensor) -> Tensor:
    return factors * ops.concatenate([by_cell, by_cell, by_cell, by_output], -1)
