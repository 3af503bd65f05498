"""Writes an ONNX graph as nested calls."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

Operand = str | NDArray[Any] | np.generic  # a value's name, or a constant


class Builder:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._outputs: list[ValueInfoProto] = []

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        """Add a node. Returns the name of its result."""
        return self._node(operator, operands, 1, attributes)[0]

    def split(self, value: str, sizes: Sequence[int], axis: int) -> list[str]:
        return self._node("Split", (value, np.array(sizes, np.int64)), len(sizes), {"axis": axis})

    def reshape(self, value: str, *shape: int) -> str:
        return self("Reshape", value, np.array(shape, np.int64))

    def constant(self, values: NDArray[Any] | np.generic) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name

    def input(self, name: str, kind: int, *shape: int | str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str, *shape: int | str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))

    def graph(self, name: str) -> GraphProto:
        return helper.make_graph(self._nodes, name, self._inputs, self._outputs, self._constants)

    def _node(self, operator: str, operands: Sequence[Operand], results: int, attributes: dict[str, Any]) -> list[str]:
        names = [f"{operator}_{len(self._nodes)}_{result}" for result in range(results)]
        sources = [operand if isinstance(operand, str) else self.constant(operand) for operand in operands]
        self._nodes.append(helper.make_node(operator, sources, names, **attributes))
        return names
