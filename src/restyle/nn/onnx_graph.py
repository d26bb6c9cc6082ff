"""Writing an ONNX graph node by node, without torch."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


class GraphBuilder:
    """A node's input is the name of a value, or else a constant."""

    def __init__(self) -> None:
        self.nodes, self.constants = list[onnx.NodeProto](), list[TensorProto]()

    def node(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        return self.several(1, kind, *inputs, **attributes)[0]

    def several(self, count: int, kind: str, *inputs: Any, **attributes: Any) -> list[str]:
        """Add a node with `count` outputs."""
        outputs = [f"{kind}{len(self.nodes)}_{index}" for index in range(count)]
        self.nodes.append(helper.make_node(kind, list(map(self._name, inputs)), outputs, **attributes))
        return outputs

    def _name(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        if not isinstance(value, TensorProto):
            value = numpy_helper.from_array(np.asarray(value), f"constant{len(self.constants)}")
        self.constants.append(value)
        return str(value.name)
