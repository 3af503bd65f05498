"""The LSTM layers in NumPy. Their state is kept for each slot of the cache, so takes fork and roll back for free."""

from collections.abc import Sequence

import numpy as np
from numpy import add, multiply, tanh

from descant.arrays import Floats
from descant.model.matrix import multiply_stacks
from descant.model.network import Network
from descant.model.weights import aligned


def rounds(parents: Sequence[int], slot: int) -> list[list[int]]:
    """New steps, which fill the slots from `slot`, in groups that need only the groups before them."""
    groups: list[list[int]] = []
    depths: list[int] = []
    for row, parent in enumerate(parents):
        depths.append(depth := depths[parent - slot] + 1 if parent >= slot else 0)
        if depth == len(groups):
            groups.append([])
        groups[depth].append(row)
    return groups


def blank_memory(network: Network, capacity: int) -> Floats:
    """By slot and layer, the output and the cell. The last row stays zero: it is the parent of a first step."""
    return aligned(capacity + 1, network.architecture.lstm_layers, 2, network.width)


def run_lstm(network: Network, memory: Floats, x: Floats, slot: int, parents: Sequence[int]) -> None:
    """Add each layer's output to `x`, whose rows are the new steps, and fill their slots of `memory`."""
    width, fresh = network.width, memory[slot : slot + len(x)]
    groups = [(_index(rows), _index([parents[row] for row in rows])) for rows in rounds(parents, slot)]
    drives, change = np.empty((len(x), 4 * width), np.float32), np.empty_like(x)
    for i, layer in enumerate(network.lstm_layers):
        multiply_stacks(x, layer.gates, drives)
        drives /= np.sqrt(np.vecdot(x, x))[:, None]
        drives += layer.bias
        outputs, cells = memory[:, i, 0], memory[:, i, 1]
        for rows, before in groups:
            heard = outputs[before]
            gates = np.empty((len(heard), 4 * width), np.float32)
            multiply_stacks(heard, layer.recur, gates)
            add(gates, drives[rows], gates)
            tanh(gates, gates)
            multiply(gates, layer.slope, gates)
            add(gates, layer.lift, gates)
            cell = gates[:, :width] * gates[:, 2 * width : 3 * width]
            cell += gates[:, width : 2 * width] * cells[before]
            fresh[rows, i, 1] = cell
            fresh[rows, i, 0] = tanh(cell, cell) * gates[:, 3 * width :]
        multiply_stacks(fresh[:, i, 0], layer.emit, change)
        x += change


def _index(rows: list[int]) -> slice | list[int]:
    """A slice for one row, which copies nothing."""
    return rows if len(rows) > 1 else slice(rows[0], rows[0] + 1 or None)
