"""Windowed attention, a block of queries at a time over only the keys that the block can reach.

A block's scores stay in the processor's cache. The gradient is written out so that it computes them again, which is
quicker than keeping them, and so that it never transposes them.
"""

from collections.abc import Callable
from math import ceil

from keras import ops

from descant_training.model import Tensor

_BLOCK = 256  # steps


class Band:
    """Each step sees the last `window` steps of its own passage."""

    def __init__(self, passage: Tensor, window: int, dtype: str) -> None:
        self._length, self._window, self._dtype = passage.shape[1], window, dtype
        self._size = min(_BLOCK, self._length)
        self._count = ceil(self._length / self._size)
        self._behind = min(ceil((window - 1) / self._size), self._count - 1)  # earlier blocks within reach
        asking = self._blocks(passage[..., None, None] + 1)  # so that the padding, 0, is in no passage
        self._passages = asking, self._within_reach(asking)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        """From (rows, length, heads, size) to (rows, length, width). Neighbouring query heads share a key head."""
        (heads, size), key_heads = queries.shape[2:], keys.shape[2]
        shared = ops.reshape(queries, (-1, self._length, key_heads, heads // key_heads * size))
        shared = ops.reshape(self._blocks(shared), (self._count, -1, key_heads, self._size * heads // key_heads, size))
        heard = ops.custom_gradient(self._heard)(shared, *(self._within_reach(self._blocks(x)) for x in (keys, values)))
        heard = ops.reshape(heard, (self._count, -1, key_heads, self._size, heads // key_heads * size))
        heard = ops.reshape(ops.transpose(heard, (1, 0, 3, 2, 4)), (-1, self._count * self._size, heads * size))
        return heard[:, : self._length]

    def _heard(self, queries: Tensor, keys: Tensor, values: Tensor) -> tuple[Tensor, Callable[..., tuple[Tensor, ...]]]:
        def forward(block: tuple[Tensor, ...]) -> Tensor:
            queries, keys, values, *passages = block
            weights = self._weights(queries, keys, *passages)
            return self._product("qk,kc->qc", weights, values) / ops.sum(weights, -1, keepdims=True)

        def backward(block: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
            queries, keys, values, heard, slope, *passages = block
            weights = self._weights(queries, keys, *passages)
            slope = slope / ops.sum(weights, -1, keepdims=True)
            by_score = weights * (self._product("qc,kc->qk", slope, values) - ops.sum(slope * heard, -1, keepdims=True))
            by_key = self._product("qc,qk->ck", queries, by_score)
            return self._product("qk,kc->qc", by_score, keys), by_key, self._product("qc,qk->ck", slope, weights)

        def gradient(slope: Tensor) -> tuple[Tensor, ...]:
            by_query, *others = ops.map(backward, (queries, keys, values, heard, slope, *self._passages))
            return by_query, *(ops.swapaxes(x, -1, -2) for x in others)

        heard = ops.map(forward, (queries, keys, values, *self._passages))
        return heard, gradient

    def _weights(self, queries: Tensor, keys: Tensor, asking: Tensor, near: Tensor) -> Tensor:
        """Not yet divided by their sum. Queries and keys have a fixed length, so they cannot overflow."""
        lags = ops.arange(self._size)[:, None] + self._behind * self._size - ops.arange(keys.shape[2])
        sees = (asking == ops.swapaxes(near, 2, 3)) & (lags >= 0) & (lags < self._window)
        sees = ops.repeat(sees, queries.shape[2] // self._size, 2)
        return ops.where(sees, ops.exp(self._product("qc,kc->qk", queries, keys)), 0.0)

    def _blocks(self, x: Tensor) -> Tensor:
        """From (rows, length, heads, size) to (blocks, rows, heads, steps, size)."""
        x = ops.pad(x, ((0, 0), (0, self._count * self._size - self._length), (0, 0), (0, 0)))
        return ops.transpose(ops.reshape(x, (-1, self._count, self._size, *x.shape[2:])), (1, 0, 3, 2, 4))

    def _within_reach(self, blocks: Tensor) -> Tensor:
        """Each block, with those before it joined on."""
        padded = ops.pad(blocks, ((self._behind, 0), *[(0, 0)] * 4))
        return ops.concatenate([padded[at : at + self._count] for at in range(self._behind + 1)], 3)

    def _product(self, subscripts: str, left: Tensor, right: Tensor) -> Tensor:
        """For each row and head; from and to float32."""
        batched = "rh" + subscripts.replace(",", ",rh").replace(">", ">rh")
        return ops.cast(ops.einsum(batched, ops.cast(left, self._dtype), ops.cast(right, self._dtype)), "float32")
