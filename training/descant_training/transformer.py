"""The transformer in Keras. Core's `Engine` computes the same function, and a test holds the two together."""

import numpy as np
from keras import ops

from descant.model.engine import STEP_PERIODS, TIME_PERIODS
from descant.model.kinds import TRANSFORMER
from descant.model.weights import HEAD_SIZE, KV_HEADS
from descant_training.attention import Band
from descant_training.model import StepModel, Tensor, Tensors, rms

SHARPNESS = 0.25
_STILL_PAIRS = HEAD_SIZE // 2 - len(TIME_PERIODS) - len(STEP_PERIODS)


class Transformer(StepModel):
    """Its body is the architecture's attention layers, so a subclass can put others before them."""

    kind = TRANSFORMER

    def body(self, x: Tensor, batch: Tensors) -> Tensor:
        at_query, at_key = _angles(batch["steps"][..., -2]), _angles(batch["steps"][..., -1])
        band = Band(batch["passage"], self.window, self.compute_dtype)
        heads = self.width // HEAD_SIZE
        for i in range(self.architecture.attention_layers):
            by_head = ops.reshape(self.project(rms(x), f"qkv{i}"), (-1, x.shape[1], heads + 2 * KV_HEADS, HEAD_SIZE))
            queries, keys, values = ops.split(ops.cast(by_head, "float32"), [heads, heads + KV_HEADS], 2)
            heard = band.attend(_rotated(queries, at_query) * SHARPNESS, _rotated(keys, at_key), values)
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
    return ops.concatenate([real * cos - imaginary * sin, real * sin + imaginary * cos], -1)
