"""Keras's side of the checks that every export of a run must pass."""

import keras
from keras import ops

from descant.arrays import Floats
from descant.model.kinds import TRANSFORMER
from descant.model.stream import NOT_DRAWN, Encoded
from descant.model.weights import WINDOW, Weights
from descant_exporters.comparison import Comparison, Predictor, predictor, require_same
from descant_training.architectures import from_weights
from descant_training.backend import exactly
from descant_training.batches import padded
from descant_training.model import StepModel, Tensor, Tensors


class _LogChances(keras.Model):  # type: ignore[misc]
    def __init__(self, model: StepModel) -> None:
        super().__init__(name="log_chances", autocast=False)
        self.model, self.built = model, True

    def call(self, batch: Tensors) -> list[Tensor]:
        return [ops.log_softmax(logits) for logits in self.model.logits(self.model.states(batch), batch["told"])]


def keras_predictor(weights: Weights) -> Predictor:
    """At full precision, whatever the weights were trained in."""
    with exactly():
        model = _LogChances(from_weights(weights))

    def predict(passage: Encoded) -> list[Floats]:
        batch = padded([passage], WINDOW)
        with exactly():
            by_field = model.predict_on_batch(batch)
        return [chances[0, drawn != NOT_DRAWN] for chances, drawn in zip(by_field, batch["drawn"][0].T, strict=True)]

    return predict


def checked_onnx(weights: Weights, original: Predictor, passages: list[Encoded]) -> tuple[bytes, Comparison]:
    """A graph that holds its weights. A recurrent one comes from tf2onnx, so Keras must then be on TensorFlow."""
    from descant_exporters.onnx.engine import OnnxEngine, open_session
    from descant_exporters.onnx.filling import self_contained, structure_of

    if weights.kind == TRANSFORMER:
        structure = structure_of(weights)
    else:
        from descant_training.recurrent.conversion import converted

        with exactly():
            structure = converted(from_weights(weights))
    graph = self_contained(structure, weights)
    session = open_session(graph)
    export = predictor(weights, lambda network, lanes: OnnxEngine(network, lanes, session))
    return graph, require_same(original, export, passages)
