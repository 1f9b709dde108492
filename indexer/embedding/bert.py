"""A BERT encoder's published weights as an ONNX graph with 8-bit matrices.

Sentence-transformers models are published as safetensors, which otherwise take PyTorch to run.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

Weights = Mapping[str, NDArray[Any]]

_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators
_BYTE_RANGE = 127
_MATRIX_RANGE = 63  # with all eight bits, sums overflow on processors that lack VNNI


def to_onnx(config: Mapping[str, Any], weights: Weights) -> bytes:
    """The graph takes the `input_ids` of one text, and gives a vector for each token."""
    graph = _Graph(weights, config["layer_norm_eps"])
    states = graph.embeddings("input_ids")
    for number in range(config["num_hidden_layers"]):
        states = graph.layer(states, f"encoder.layer.{number}", config["num_attention_heads"])
    inputs = [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])]
    outputs = [helper.make_tensor_value_info(states, TensorProto.FLOAT, [1, "tokens", config["hidden_size"]])]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Weights, epsilon: float) -> None:
        self._weights = weights
        self._epsilon = epsilon
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def embeddings(self, ids: str) -> str:
        table, scales = _quantized(self._weights["embeddings.word_embeddings.weight"], _BYTE_RANGE)
        rows = self._node("Cast", self._node("Gather", table, ids), to=TensorProto.FLOAT)
        words = self._node("Mul", rows, self._node("Gather", scales[:, None], ids))
        first_segment = self._weights["embeddings.token_type_embeddings.weight"][0]
        positions = self._weights["embeddings.position_embeddings.weight"] + first_segment
        used = self._node("Slice", positions[None], np.array([0, 0], np.int64), self._node("Shape", ids))
        return self._add_and_normalize(words, used, "embeddings")

    def layer(self, states: str, name: str, heads: int) -> str:
        projected = (self._dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        attended = self._node("MultiHeadAttention", *projected, domain=_RUNTIME, num_heads=heads)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        states = self._add_and_normalize(attended, states, f"{name}.attention.output")
        inner = self._node("Gelu", self._dense(states, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._add_and_normalize(self._dense(inner, f"{name}.output.dense"), states, f"{name}.output")

    def _dense(self, states: str, name: str) -> str:
        matrix, scales = _quantized(self._weights[f"{name}.weight"], _MATRIX_RANGE)
        no_offset, bias = "", self._weights[f"{name}.bias"]
        return self._node("DynamicQuantizeMatMul", states, matrix.T, scales, no_offset, bias, domain=_RUNTIME)

    def _add_and_normalize(self, one: str, other: str, name: str) -> str:
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self._node("LayerNormalization", self._node("Add", one, other), scale, bias, epsilon=self._epsilon)

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name


def _quantized(matrix: NDArray[np.float32], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers up to `limit`, and for each row the factor that restores it."""
    scales = np.maximum(np.abs(matrix).max(axis=1), np.finfo(np.float32).eps) / limit
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales.astype(np.float32)
