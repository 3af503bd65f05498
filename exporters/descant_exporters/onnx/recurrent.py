"""The recurrent models' graphs, as tf2onnx made them from Keras. They hold no weights: each matrix is an input."""

from pathlib import Path

from descant.model.weights import Architecture, Weights

GRAPHS = Path(__file__).parent / "graphs"


def graph_file(architecture: Architecture) -> Path:
    return GRAPHS / f"{architecture.kind}-{architecture.width}x{architecture.layers}.onnx"


def structure(weights: Weights) -> bytes | None:
    """The shipped graph that fits these weights, if one does."""
    path = graph_file(weights.architecture)
    return path.read_bytes() if path.exists() else None
