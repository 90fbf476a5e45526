"""Turns a network's large products of matrices into whole numbers, with as little change to its answers as can be."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from rightpack.domain.picture import Array

MOST_WEIGHT = 63  # a processor without VNNI would overflow on weights of a full 8 bits
LEAST_CHANNELS = 96  # with fewer, whole numbers are no quicker
DAMPING = 0.01


def rounded(path: Path, examples: Sequence[Array]) -> onnx.ModelProto:
    """Each input of such a product is rounded when it is run, within its own range."""
    model = _simplified(onnx.load(path))
    graph = model.graph
    weights = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    chosen = [node for node in graph.node if _mixes_channels(node, weights)]
    chosen.append([node for node in graph.node if node.op_type == "MatMul"][-1])  # the one that scores the alphabet
    moments = _input_moments(model, {node.input[0] for node in chosen}, examples)
    nodes = []
    for node in graph.node:
        if node not in chosen:
            nodes.append(node)
            continue
        matrix, name = weights[node.input[1]], node.output[0]
        whole, steps = _in_whole_numbers(matrix.squeeze().T if matrix.ndim == 4 else matrix, moments[node.input[0]])
        graph.initializer.append(numpy_helper.from_array(whole, f"{name}.whole"))
        graph.initializer.append(numpy_helper.from_array(steps, f"{name}.steps"))
        nodes += _whole_product(node)
    del graph.node[:]
    graph.node.extend(nodes)
    return _simplified(model)


def _simplified(model: onnx.ModelProto) -> onnx.ModelProto:
    """With constants folded and unused weights dropped, in ways that hold on every processor."""
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath, options.log_severity_level = str(Path(folder, "model.onnx")), 3
        onnxruntime.InferenceSession(model.SerializeToString(), options)
        return onnx.load(options.optimized_model_filepath)


def _mixes_channels(node: onnx.NodeProto, weights: dict[str, Array]) -> bool:
    """Whether it is a wide convolution of 1 x 1. Those that narrow to a quarter see one pixel, and cost nothing."""
    if node.op_type != "Conv":
        return False
    *channels, rows, columns = weights[node.input[1]].shape
    return rows == columns == 1 and min(channels) >= max(LEAST_CHANNELS, max(channels) / 2)


def _input_moments(model: onnx.ModelProto, names: set[str], examples: Iterable[Array]) -> dict[str, Array]:
    """For each of those values, the sums of the products of its channels."""
    probe = onnx.ModelProto.FromString(model.SerializeToString())
    probe.graph.output.extend(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in names)
    session, moments = onnxruntime.InferenceSession(probe.SerializeToString()), dict.fromkeys(names, np.float64(0))
    for example in examples:
        for name, (value,) in zip(moments, session.run(list(moments), {"x": example}), strict=True):
            channels = value.reshape(len(value), -1) if value.ndim == 3 else value.T
            moments[name] = moments[name] + channels @ channels.T
    return moments


def _in_whole_numbers(matrix: Array, moments: Array) -> tuple[Array, Array]:
    """Inputs x outputs, and each output's step. Later rows make up for each row's error, as in GPTQ."""
    steps = np.abs(matrix).max(axis=0) / MOST_WEIGHT + 1e-12
    damped = moments + DAMPING * np.diag(moments).mean() * np.eye(len(moments))
    carried = np.linalg.cholesky(np.linalg.inv(damped)).T
    left, whole = matrix.astype(np.float64), np.zeros(matrix.shape, np.int8)
    for row in range(len(left)):
        whole[row] = np.round(left[row] / steps).clip(-MOST_WEIGHT, MOST_WEIGHT)
        left[row + 1 :] -= np.outer(carried[row, row + 1 :] / carried[row, row], left[row] - whole[row] * steps)
    return whole, steps.astype(np.float32)


def _whole_product(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    """What stands for that node. A convolution's channels must come last for it."""
    name = node.output[0]

    def product(source: str, target: str) -> onnx.NodeProto:
        inputs = [source, f"{name}.whole", f"{name}.steps", "", *node.input[2:]]
        return helper.make_node("DynamicQuantizeMatMul", inputs, [target], domain="com.microsoft")

    if node.op_type == "MatMul":
        return [product(node.input[0], name)]
    return [
        helper.make_node("Transpose", node.input[:1], [f"{name}.in"], perm=[0, 2, 3, 1]),
        product(f"{name}.in", f"{name}.out"),
        helper.make_node("Transpose", [f"{name}.out"], [name], perm=[0, 3, 1, 2]),
    ]
