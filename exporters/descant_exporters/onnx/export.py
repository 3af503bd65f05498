"""Weights to an ONNX file, checked against NumPy."""

import numpy as np
from onnx import checker

from descant import DescantError
from descant.model.engine import Engine
from descant.model.network import load_network
from descant.model.style import Dose
from descant_exporters.onnx.engine import OnnxEngine, open_session
from descant_exporters.onnx.filling import self_contained, structure_of
from descant_exporters.onnx.parity import TOLERANCE, workout_logits

_LANES = 2


def checked_graph(model: str, styles: tuple[Dose, ...] = ()) -> tuple[bytes, float]:
    """The ONNX file for a model's name or path, and by how much its logits differ from NumPy's at most."""
    network = load_network(model, styles)
    graph, length = self_contained(structure_of(network.weights), network.weights), network.window + 8
    checker.check_model(graph)
    with np.errstate(all="ignore"):  # weights that overflow are refused below
        ours = workout_logits(network, Engine(network, _LANES), _LANES, length)
        theirs = workout_logits(network, OnnxEngine(network, _LANES, open_session(graph)), _LANES, length)
        difference = float(np.abs(ours - theirs).max())
    if not difference <= TOLERANCE:
        raise DescantError(
            f"{model}: the ONNX graph fails the parity check: its logits differ from NumPy's by {difference:.2g},"
            f" and the limit is {TOLERANCE}"
        )
    return graph, difference
