"""Run a network with ONNX Runtime.

The program is built here from the architecture. A model file gives nothing but the weights.
"""

import itertools
import os
import threading
from functools import cache, lru_cache
from typing import Any

import numpy as np

from segapp.core.arrays import Floats
from segapp.core.model import NetworkModel
from segapp.core.progress import checkpoint
from segapp.engine.evidence.objects.network import onnx_format as onnx
from segapp.engine.evidence.objects.network.architecture import (
    CONVOLUTIONS,
    INPUTS,
    OUTPUTS,
    REACH,
)
from segapp.engine.threads import thread_count

_BLOCK = 544  # pixels along each side; it bounds the memory
_loading = threading.Lock()


def answer_batch(model: NetworkModel, inputs: Floats) -> Floats:
    """From (image, input, Y, X) to (image, output, Y / 2, X / 2). Last inputs may be left off."""
    checkpoint()
    session = _session(model, inputs.shape[1], os.getpid())
    answers: Floats = session.run(None, {"0": np.ascontiguousarray(inputs)})[0]
    return answers


def answer_plane(model: NetworkModel, inputs: Floats) -> Floats:
    """For one image of any size."""
    _, height, width = inputs.shape
    if height * width <= (1.9 * _BLOCK) ** 2:
        return np.asarray(answer_batch(model, inputs[None])[0])
    answers = np.empty((OUTPUTS, height // 2, width // 2), np.float32)
    for y, x in itertools.product(range(0, height, _BLOCK), range(0, width, _BLOCK)):
        top, left = max(y - REACH, 0), max(x - REACH, 0)
        block = inputs[None, :, top : y + _BLOCK + REACH, left : x + _BLOCK + REACH]
        found = answer_batch(model, block)[0, :, (y - top) // 2 :, (x - left) // 2 :]
        side = _BLOCK // 2
        answers[:, y // 2 : y // 2 + side, x // 2 : x // 2 + side] = found[:, :side, :side]
    return answers


@cache
def _onnx_runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is read on import
    import onnxruntime as ort

    ort.disable_telemetry_events()
    # Fresh memory for every run would cost half as much again, so all sessions share an arena.
    arena = ort.OrtMemoryInfo(
        "Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT
    )
    ort.create_and_register_allocator(arena, None)
    return ort


@lru_cache(maxsize=8)
def _session(model: NetworkModel, inputs: int, process_id: int) -> Any:
    """A forked child inherits no threads, hence sessions for each process."""
    with _loading:
        ort = _onnx_runtime()
    options = ort.SessionOptions()
    options.intra_op_num_threads = thread_count()
    options.add_session_config_entry("session.use_env_allocators", "1")
    # Spinning threads would take the cores from the kernels that run next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False  # images differ in size
    options.log_severity_level = 3
    return ort.InferenceSession(_program(model, inputs), options, ["CPUExecutionProvider"])


def _program(model: NetworkModel, inputs: int) -> bytes:
    nodes, constants = [], [onnx.constant("double", np.array([1, 1, 2, 2], np.float32))]
    weights = model.weights[0][:, : min(inputs, INPUTS)], *model.weights[1:]
    for i, (step, weight, bias) in enumerate(zip(CONVOLUTIONS, weights, model.biases, strict=True)):
        constants += onnx.constant(f"weight{i}", weight), onnx.constant(f"bias{i}", bias)
        geometry = {"strides": [step.stride] * 2, "pads": [step.padding] * 4}
        chain: list[tuple[str, list[str], onnx.Attributes]] = [
            ("Conv", [f"weight{i}", f"bias{i}"], geometry)
        ]
        if step.doubles:
            nearest = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
            chain.append(("Resize", ["", "double"], nearest))
        if step.skip is not None:
            chain.append(("Add", [str(step.skip)], {}))
        if step.has_relu:
            chain.append(("Relu", [], {}))
        names = [str(step.source), *(f"{i}.{j}" for j in range(len(chain) - 1)), str(i + 1)]
        for (operator, others, attributes), (source, result) in zip(
            chain, itertools.pairwise(names), strict=True
        ):
            nodes.append(onnx.node(operator, [source, *others], result, attributes))
    image = onnx.variable("0", ["n", inputs, "y", "x"])
    answers = onnx.variable(str(len(CONVOLUTIONS)), ["n", OUTPUTS, "half_y", "half_x"])
    return onnx.program(nodes, constants, image, answers)
