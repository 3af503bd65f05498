"""The transformer in Keras. Core's `Engine` computes the same function, and a test holds the two together."""

import numpy as np
from keras import ops

from descant.model.engine import STEP_PERIODS, TIME_PERIODS
from descant.model.kinds import TRANSFORMER
from descant.model.weights import HEAD_SIZE, KV_HEADS
from descant_training.model import StepModel, Tensor, Tensors, rms

_BLOCK = 256  # queries that attend together
SHARPNESS = 0.25
_STILL_PAIRS = HEAD_SIZE // 2 - len(TIME_PERIODS) - len(STEP_PERIODS)


class Transformer(StepModel):
    """Its body is the architecture's attention layers, so a subclass can put others before them."""

    kind = TRANSFORMER

    def body(self, x: Tensor, batch: Tensors) -> Tensor:
        at_query, at_key = _angles(batch["steps"][..., -2]), _angles(batch["steps"][..., -1])
        bands = _bands(batch["passage"], self.window)
        heads = self.width // HEAD_SIZE
        for i in range(self.architecture.attention_layers):
            by_head = ops.reshape(self.project(rms(x), f"qkv{i}"), (-1, x.shape[1], heads + 2 * KV_HEADS, HEAD_SIZE))
            queries, keys, values = ops.split(by_head, [heads, heads + KV_HEADS], 2)
            heard = _attend(_rotated(queries, at_query) * SHARPNESS, _rotated(keys, at_key), values, bands)
            x = self.digested(x, heard, i)
        return x

    def digested(self, x: Tensor, heard: Tensor, layer: int) -> Tensor:
        """The rest of a layer, after its attention."""
        x = x + ops.cast(self.project(heard, f"out{layer}"), "float32")
        hidden = ops.relu(self.project(rms(x), f"up{layer}"))
        return x + ops.cast(self.project(hidden * hidden, f"down{layer}"), "float32")


def _angles(ticks: Tensor) -> Tensor:
    """How far each pair of a head's channels has turned: (rows, length, 1, pairs)."""
    by_time = ops.cast(ticks[..., None] % TIME_PERIODS.astype(np.int32), "float32") / TIME_PERIODS.astype(np.float32)
    by_step = np.arange(ticks.shape[1])[:, None] % STEP_PERIODS / STEP_PERIODS
    others = np.pad(by_step, ((0, 0), (len(TIME_PERIODS), _STILL_PAIRS))).astype(np.float32)
    turns = ops.pad(by_time, ((0, 0), (0, 0), (0, len(STEP_PERIODS) + _STILL_PAIRS))) + others
    return turns[:, :, None] * (2 * np.pi)


def _rotated(x: Tensor, angles: Tensor) -> Tensor:
    """The channels come out in another order, which a product of two rotated vectors does not notice."""
    unit, cos, sin = rms(x), ops.cos(angles), ops.sin(angles)
    real, imaginary = ops.unstack(ops.reshape(unit, (-1, *x.shape[1:3], HEAD_SIZE // 2, 2)), axis=-1)
    return ops.cast(ops.concatenate([real * cos - imaginary * sin, real * sin + imaginary * cos], -1), x.dtype)


def _bands(passage: Tensor, window: int) -> list[tuple[slice, slice, Tensor]]:
    """Each block of queries, the keys within its reach, and which of those each query sees."""
    bands, steps = [], np.arange(passage.shape[1])
    for start in range(0, len(steps), _BLOCK):
        asking, near = slice(start, start + _BLOCK), slice(max(start - window, 0), start + _BLOCK)
        lags = steps[asking, None] - steps[near]
        sees = ops.logical_and(passage[:, asking, None] == passage[:, None, near], (lags >= 0) & (lags < window))
        bands.append((asking, near, sees[:, None, :, None]))
    return bands


def _attend(queries: Tensor, keys: Tensor, values: Tensor, bands: list[tuple[slice, slice, Tensor]]) -> Tensor:
    """From (rows, length, heads, size) to (rows, length, width). Neighbouring query heads share a key head."""
    length, heads = queries.shape[1:3]
    queries = ops.reshape(queries, (-1, length, KV_HEADS, heads // KV_HEADS, HEAD_SIZE))
    queries, keys, values = (ops.swapaxes(x, 1, 2) for x in (queries, keys, values))
    heard = []
    for asking, near, sees in bands:
        scores = ops.einsum("rhqgc,rhkc->rhqgk", queries[:, :, asking], keys[:, :, near])
        # Queries and keys have a fixed length, so this cannot overflow.
        weights = ops.where(sees, ops.exp(ops.cast(scores, "float32")), 0.0)
        total = ops.einsum("rhqgk,rhkc->rhqgc", ops.cast(weights, values.dtype), values[:, :, near])
        heard.append(ops.cast(total, "float32") / ops.sum(weights, -1, keepdims=True))
    return ops.reshape(ops.swapaxes(ops.concatenate(heard, 2), 1, 2), (-1, length, heads * HEAD_SIZE))
