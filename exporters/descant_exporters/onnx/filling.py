"""Gives a graph its weights. A model's graph holds structure only: each matrix is an input, named as in the weights."""

import json

import numpy as np
import onnx
from onnx import ModelProto, TensorProto, helper, numpy_helper

from descant import DescantError
from descant.model.fields import STREAM_VERSION
from descant.model.kinds import TRANSFORMER
from descant.model.weights import Weights
from descant_exporters.onnx import graph, recurrent

GRAPH_VERSION = 1


def structure_of(weights: Weights) -> bytes:
    if found := graph.structure(weights) if weights.kind == TRANSFORMER else recurrent.structure(weights):
        return found
    raise DescantError(
        f"no ONNX graph is shipped for {weights.kind} with {weights.layers} layers of width {weights.width},"
        " so it runs on NumPy only"
    )


def self_contained(structure: bytes, weights: Weights) -> bytes:
    """Matrices that no style changes stay as stored, to keep the file small. A runtime widens them as it loads."""
    model, names = _without_weight_inputs(structure, weights)
    styled = {name for style, _ in weights.styles for name in style.factors}
    tensors, nodes = {}, []
    for name in names:
        if name in styled:
            tensors[name] = weights.matrix(name)
            continue
        tensors[f"{name}.stored"] = weights.tensors[name]
        tensors[f"{name}.scale"] = np.asarray(weights.tensors.get(f"{name}.scale", 1), np.float32)
        nodes.append(helper.make_node("Cast", [f"{name}.stored"], [f"{name}.wide"], to=TensorProto.FLOAT))
        nodes.append(helper.make_node("Mul", [f"{name}.wide", f"{name}.scale"], [name]))
    model.graph.initializer.extend(numpy_helper.from_array(values, name) for name, values in tensors.items())
    for node in reversed(nodes):
        model.graph.node.insert(0, node)
    about = {"graph_version": GRAPH_VERSION, "stream_version": STREAM_VERSION, "weights_id": weights.id}
    about |= {"kind": weights.kind, "styles": [(style.name, strength) for style, strength in weights.styles]}
    helper.set_model_props(model, {"descant": json.dumps(about)})
    return bytes(model.SerializeToString())


def with_external_weights(structure: bytes, weights: Weights) -> tuple[bytes, list[str]]:
    """A graph that serves every style, and its matrices' names. It reads each as float32, from a file of that name."""
    model, names = _without_weight_inputs(structure, weights)
    for name in names:
        tensor = model.graph.initializer.add(name=name, data_type=TensorProto.FLOAT, dims=weights.tensors[name].shape)
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value=name)
    return bytes(model.SerializeToString()), names


def _without_weight_inputs(structure: bytes, weights: Weights) -> tuple[ModelProto, list[str]]:
    model = onnx.load_from_string(structure)
    matrices = [value for value in model.graph.input if value.name in weights.tensors]
    for value in matrices:
        model.graph.input.remove(value)
    return model, [value.name for value in matrices]
