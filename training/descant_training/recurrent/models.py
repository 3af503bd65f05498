"""The recurrent models in Keras: over whole rows to train, and a step at a time to be converted."""

import numpy as np
from keras import ops

from descant.model.kinds import LSTM, LSTM_ATTENTION, MELODY_RNN
from descant.model.lookback import EVENTS, LOOKBACKS
from descant.model.weights import HEAD_SIZE, KV_HEADS, WINDOW
from descant_training.model import StepModel, Tensor, Tensors, rms
from descant_training.recurrent.cells import advance, run_cells
from descant_training.transformer import SHARPNESS, Transformer

_FORGET_BIASES = (0, 3)  # so that a new layer's cells remember for 2 to 20 steps


class Lstm(StepModel):
    kind = LSTM

    def __init__(self, width: int, layers: int, window: int = WINDOW) -> None:
        super().__init__(width, layers, window)
        bias = np.pad(np.linspace(*_FORGET_BIASES, width, dtype=np.float32), (width, 2 * width))
        for i in range(layers):
            self.matrices[f"bias{i}"].assign(bias)

    def body(self, x: Tensor, batch: Tensors) -> Tensor:
        passage = ops.transpose(batch["passage"])[..., None]
        goes_on = ops.pad(ops.cast(passage[1:] == passage[:-1], "float32"), ((1, 0), (0, 0), (0, 0)))
        x = ops.swapaxes(x, 0, 1)
        for i in range(self.depth):
            # In float32 under any policy: so small a product gains nothing from bfloat16.
            outputs = run_cells(self._drive(i, x), self.matrix(f"recur{i}"), goes_on)
            x = x + ops.cast(self.project(outputs, f"emit{i}"), "float32")
        return ops.swapaxes(x, 0, 1)

    def step(self, feeds: Tensors) -> dict[str, Tensor]:
        """One step in each row, with the inputs and outputs of `descant_exporters.onnx.rounds`."""
        x, outputs = self._step(feeds)
        return {"states": rms(x), **outputs}

    def _step(self, feeds: Tensors) -> tuple[Tensor, dict[str, Tensor]]:
        x, fresh = self.embedded(feeds["steps"]), []
        before = ops.split(ops.reshape(feeds["memory"], (-1, 2 * self.depth * self.width)), 2 * self.depth, 1)
        for i in range(self.depth):
            output, cell = advance(self._drive(i, x) + self.project(before[2 * i], f"recur{i}"), before[2 * i + 1])
            x = x + self.project(output, f"emit{i}")
            fresh += [output, cell]
        return x, {"new_memory": ops.concatenate(fresh, 1)}

    def _drive(self, layer: int, x: Tensor) -> Tensor:
        return ops.cast(self.project(rms(x), f"gates{layer}"), "float32") + self.matrix(f"bias{layer}")


class LstmAttention(Lstm, Transformer):
    """LSTM layers, and then one of the transformer's over their outputs."""

    kind = LSTM_ATTENTION

    def body(self, x: Tensor, batch: Tensors) -> Tensor:
        return Transformer.body(self, Lstm.body(self, x, batch), batch)

    def _step(self, feeds: Tensors) -> tuple[Tensor, dict[str, Tensor]]:
        x, outputs = super()._step(feeds)
        heads = self.width // HEAD_SIZE
        by_head = ops.split(self.project(rms(x), "qkv0"), heads + 2 * KV_HEADS, 1)
        at_query, at_key = zip(*(ops.split(feeds[name], 2, 1) for name in ("cosines", "sines")), strict=True)
        keys, values = [_turned(key, *at_key) for key in by_head[heads:-KV_HEADS]], by_head[-KV_HEADS:]
        old_keys, old_values = (ops.split(feeds[name], KV_HEADS, 1) for name in ("keys", "values"))
        heard = []
        for head, query in enumerate(by_head[:heads]):
            query, shared = _turned(query, *at_query) * SHARPNESS, head * KV_HEADS // heads
            past = ops.exp(ops.matmul(query, ops.transpose(old_keys[shared]))) * feeds["sees"]
            own = ops.exp(ops.sum(query * keys[shared], 1, keepdims=True))
            total = ops.sum(past, 1, keepdims=True) + own
            heard.append((ops.matmul(past, old_values[shared]) + own * values[shared]) / total)
        x = self.digested(x, ops.concatenate(heard, 1), 0)
        return x, outputs | {"new_keys": ops.concatenate(keys, 1), "new_values": ops.concatenate(values, 1)}


class MelodyRnn(Lstm):
    kind = MELODY_RNN

    def logits(self, states: Tensor, told: Tensor) -> list[Tensor]:
        """By event, as `descant.model.lookback.event_logits` gives them."""
        (logits,) = super().logits(states, told)
        events = logits[..., :EVENTS]
        for bar in range(LOOKBACKS):
            repeats = told[..., bar, None] == np.arange(EVENTS, dtype=np.int32)
            events = ops.where(repeats, ops.logaddexp(events, logits[..., EVENTS + bar, None]), events)
        return [events]


def _turned(x: Tensor, cosines: Tensor, sines: Tensor) -> Tensor:
    """Each pair of channels, rotated. The product swaps a pair's channels, and negates one."""
    unit = rms(x)
    quarter_turn = np.kron(np.eye(HEAD_SIZE // 2), [[0, 1], [-1, 0]]).astype(np.float32)
    return unit * cosines + ops.matmul(unit, quarter_turn) * sines
