"""The transformer as an ONNX graph: steps and the cache in; states and the cache's new rows out. See docs/site.md.

The cache has an input for each layer and key head, a row for each slot. A host can then pass any stretch of its own
buffers, and the graph never copies, joins or transposes them. Every operator is one that WebGPU has.
"""

from collections.abc import Sequence

import numpy as np
from onnx import TensorProto, helper

from descant.model.engine import STEP_PERIODS, TIME_PERIODS
from descant.model.fields import STEP_FIELDS
from descant.model.weights import HEAD_SIZE, KV_HEADS, Weights
from descant_exporters.onnx.builder import Builder

_IR_VERSION, _OPSET = 10, 18  # ONNX Runtime Web refuses the newest
_FIELDS = len(STEP_FIELDS)
_EPSILON, _SCORE_SCALE = np.float32(1e-6), 0.25
_LAST_AXIS = np.array([-1], np.int64)
_FLOAT, _INT32 = TensorProto.FLOAT, TensorProto.INT32


def structure(weights: Weights) -> bytes:
    """It holds no weights: each matrix is an input."""
    opsets = [helper.make_opsetid("", _OPSET)]
    graph = _Transformer(weights).op.graph("descant")
    model = helper.make_model(graph, ir_version=_IR_VERSION, opset_imports=opsets, producer_name="descant")
    return bytes(model.SerializeToString())


class _Transformer:
    def __init__(self, weights: Weights) -> None:
        self.op = op = Builder()
        self._weights, self._heads = weights, weights.width // HEAD_SIZE
        self._fresh: list[str] = []
        self._quarter_turn = op.constant(np.kron(np.eye(HEAD_SIZE // 2), [[0, 1], [-1, 0]]).astype(np.float32))
        steps = op.input("steps", _INT32, "steps", _FIELDS + 3)
        masks = [op.input(f"sees_{name}", _FLOAT, "steps", 1, name) for name in ("slots", "steps")]
        wanted = op.input("wanted", _INT32, "wanted")

        fields, clocks = op.split(steps, [_FIELDS, 3], 1)
        first_rows = np.cumsum([0, *STEP_FIELDS.values()], dtype=np.int32)[:-1]
        rows = op("Gather", self._matrix("embed"), op("Add", fields, first_rows))
        x = op("ReduceSum", rows, np.array([1], np.int64), keepdims=0)
        rotation = self._rotation(clocks)
        for layer in range(weights.layers):
            queries, keys, values = self._project(x, layer, *rotation)
            if layer == weights.layers - 1:  # the other steps were only needed for the cache
                x = op("Gather", x, wanted)
                masks, queries = ([op("Gather", value, wanted) for value in some] for some in (masks, queries))
            heard = [self._attend(layer, *head, masks) for head in enumerate(zip(queries, keys, values, strict=True))]
            x = op("Add", x, op("MatMul", op("Concat", *heard, axis=1), self._matrix(f"out{layer}")))
            hidden = op("Relu", op("MatMul", self._normal(x), self._matrix(f"up{layer}")))
            x = op("Add", x, op("MatMul", op("Mul", hidden, hidden), self._matrix(f"down{layer}")))

        op.output("states", self._normal(x), "wanted", weights.width)
        fresh = op.reshape(op("Concat", *self._fresh, axis=0), len(self._fresh), -1, HEAD_SIZE)
        op.output("new_cache", fresh, len(self._fresh), "steps", HEAD_SIZE)

    def _matrix(self, name: str) -> str:
        return self.op.input(name, _FLOAT, *self._weights.tensors[name].shape)

    def _normal(self, x: str) -> str:
        op = self.op
        mean_square = op("ReduceMean", op("Mul", x, x), _LAST_AXIS)
        return op("Div", x, op("Sqrt", op("Add", mean_square, _EPSILON)))

    def _rotation(self, clocks: str) -> list[str]:
        """The cosine and the sine for each channel of the query and key heads: (steps, heads, size)."""
        op, turning = self.op, np.r_[TIME_PERIODS, STEP_PERIODS].repeat(2)
        turn = np.lcm.reduce(turning)
        periods = np.pad(turning, (0, HEAD_SIZE - len(turning)), constant_values=1).astype(np.float32)
        speeds = np.pad(turn // turning, (0, HEAD_SIZE - len(turning))).astype(np.float32)
        sources = np.full((2, HEAD_SIZE), 2, np.int32)
        sources[:, : 2 * len(TIME_PERIODS)] = [[0], [1]]  # queries turn with the first time, keys with the second
        counts = op("Gather", op("Cast", clocks, to=_FLOAT), sources, axis=1)
        # Whole turns go first, exactly, so that a late bar is as precise as an early one. WebGPU has no Mod.
        rest = op("Sub", counts, op("Mul", op("Round", op("Div", counts, periods)), periods))
        angles = op("Cast", op("Mul", rest, speeds), to=_INT32)
        # A table, as a GPU's own sines may be right to only three places. Negative angles count from its end.
        sines = op.constant(np.sin(np.arange(turn) * (2 * np.pi / turn)).astype(np.float32))
        waves = op("Gather", sines, op("Add", angles, np.int32(turn // 4))), op("Gather", sines, angles)
        lengths = np.array([[_SCORE_SCALE], [1]], np.float32)  # scaling the queries here scales every score
        by_head = np.array([0] * self._heads + [1] * KV_HEADS, np.int32)
        return [op("Gather", op("Mul", wave, lengths), by_head, axis=1) for wave in waves]

    def _project(self, x: str, layer: int, cosines: str, sines: str) -> tuple[list[str], list[str], list[str]]:
        """For each key head: its queries (steps, group, size), its keys and its values (steps, size)."""
        op, turning = self.op, self._heads + KV_HEADS
        qkv = op("MatMul", self._normal(x), self._matrix(f"qkv{layer}"))
        qk, *values = op.split(qkv, [turning * HEAD_SIZE, *[HEAD_SIZE] * KV_HEADS], 1)
        qk = self._normal(op.reshape(qk, 0, turning, HEAD_SIZE))
        qk = op("Add", op("Mul", qk, cosines), op("Mul", op("MatMul", qk, self._quarter_turn), sines))
        heads = op.split(qk, [self._heads // KV_HEADS] * KV_HEADS + [1] * KV_HEADS, 1)
        return heads[:KV_HEADS], [op.reshape(keys, 0, HEAD_SIZE) for keys in heads[KV_HEADS:]], values

    def _attend(self, layer: int, head: int, qkv: tuple[str, str, str], masks: Sequence[str]) -> str:
        """What one key head's queries hear from the cache and the new steps: (steps, group × size)."""
        op, (queries, keys, values) = self.op, qkv
        old_keys = op.input(f"keys_{layer}_{head}", _FLOAT, "slots", HEAD_SIZE)
        old_values = op.input(f"values_{layer}_{head}", _FLOAT, "slots", HEAD_SIZE)
        self._fresh += [keys, values]

        heard, totals = [], []
        for some_keys, some_values, mask in zip((old_keys, keys), (old_values, values), masks, strict=True):
            scores = op("MatMul", queries, op("Transpose", some_keys))  # the runtime fuses these two
            # Queries and keys have a fixed length, so this cannot overflow.
            shares = op("Mul", op("Exp", scores), mask)
            heard.append(op("MatMul", shares, some_values))
            totals.append(op("ReduceSum", shares, _LAST_AXIS))
        return op.reshape(op("Div", op("Add", *heard), op("Add", *totals)), 0, -1)
