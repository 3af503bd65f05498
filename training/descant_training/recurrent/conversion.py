"""A recurrent model's step, converted by tf2onnx. Keras must be on its TensorFlow backend, in float32."""

import keras
import tensorflow as tf
import tf2onnx

from descant.model.network import Network
from descant.writing.decode import Feed
from descant_exporters.onnx.rounds import Recurrence
from descant_training.model import Tensor
from descant_training.recurrent.models import Lstm

_OPSET = 18
_VARYING = {"keys": ("slots",), "values": ("slots",), "sees": ("rows", "slots")}  # the others have "rows" alone


def converted(model: Lstm) -> bytes:
    """A graph without weights: each matrix is an input, so that one graph serves any training and any style."""
    network = Network(model.to_weights())
    example = next(Recurrence(network, 1).runs(Feed([(0,) * (len(network.step_fields) + 2)], [0], [0])))
    sizes = {name: _VARYING.get(name, ("rows",)) for name in example}
    specs = [
        tf.TensorSpec([None] * len(sizes[name]) + [*array.shape[len(sizes[name]) :]], array.dtype, name)
        for name, array in example.items()
    ]
    body = {name: matrix for name, matrix in model.matrices.items() if not name.startswith(("mix", "logits", "told"))}
    specs += [tf.TensorSpec(matrix.shape, tf.float32, name) for name, matrix in body.items()]

    def step(*arguments: Tensor) -> dict[str, Tensor]:
        given = {spec.name: argument for spec, argument in zip(specs, arguments, strict=True)}
        with keras.StatelessScope([(matrix, given[name]) for name, matrix in body.items()]):
            return model.step(given)

    graph, _ = tf2onnx.convert.from_function(tf.function(step, autograph=False), specs, opset=_OPSET)
    return bytes(graph.SerializeToString())
