"""Weights to an ONNX file, checked against NumPy."""

import numpy as np
from onnx import checker

from descant import DescantError
from descant.arrays import Floats
from descant.model.engine import Engine
from descant.model.network import Network, load_network
from descant.model.weights import WINDOW
from descant_exporters.onnx.engine import OnnxEngine, open_session
from descant_exporters.onnx.graph import to_onnx
from descant_exporters.onnx.parity import TOLERANCE, all_logits, workout

_LANES = 2


def checked_graph(model: str) -> tuple[bytes, float]:
    """The ONNX file for a model's name or path, and by how much its logits differ from NumPy's at most."""
    network = load_network(model)
    graph = to_onnx(network.weights)
    checker.check_model(graph)
    with np.errstate(all="ignore"):  # weights that overflow are refused below
        ours = _logits(network, Engine(network, _LANES))
        theirs = _logits(network, OnnxEngine(network, _LANES, open_session(graph)))
        difference = float(np.abs(ours - theirs).max())
    if not difference <= TOLERANCE:
        raise DescantError(
            f"{model}: the ONNX graph fails the parity check: its logits differ from NumPy's by {difference:.2g},"
            f" and the limit is {TOLERANCE}"
        )
    return graph, difference


def _logits(network: Network, engine: Engine | OnnxEngine) -> Floats:
    states = [engine.run(*feed).copy() for feed in workout(engine.cache, _LANES, WINDOW + 8)]
    return all_logits(network, np.concatenate(states))
