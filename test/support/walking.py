"""A quadruped with a hand-made walking policy."""

import numpy as np
import pytest

SIZE, AHEAD, TURN, COS, SIN = 51, 9, 11, 12, 13
"""The size of Walk-v0's observation, and where the command and the clock are in it."""


def trot():
    """Return an ONNX file that moves each foot around an ellipse, whatever the robot does."""
    onnx = pytest.importorskip("onnx", reason="a stock ROS 2 workspace lacks it")
    helper = onnx.helper
    signs, sides = np.array([1, -1, -1, 1]), np.array([1, -1, 1, -1])
    lift, stride = (np.zeros((SIZE, 12), np.float32) for _ in range(2))
    lift[SIN, 1::3], lift[SIN, 2::3] = -0.12 * signs, -0.3 * signs
    stride[AHEAD, 1::3], stride[TURN, 1::3] = 0.3 * signs, -0.15 * signs * sides
    weights = {"lift": lift, "stride": stride, "cos": np.eye(SIZE, dtype=np.float32)[:, [COS]]}
    nodes = [helper.make_node("MatMul", ["state", k], [f"{k}_out"]) for k in weights]
    nodes += [
        helper.make_node("Mul", ["stride_out", "cos_out"], ["swing"]),
        helper.make_node("Add", ["swing", "lift_out"], ["action"]),
    ]
    state, action = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, size])
        for name, size in (("state", SIZE), ("action", 12))
    )
    constants = [onnx.numpy_helper.from_array(array, name) for name, array in weights.items()]
    graph = helper.make_graph(nodes, "trot", [state], [action], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return model.SerializeToString()


def write_trotter(folder, more=""):
    (folder / "trot.onnx").write_bytes(trot())
    (folder / "trotter.yaml").write_text(f"extends: quadruped\nlegs: {{policy: trot.onnx{more}}}\n")
    return folder / "trotter.yaml"
