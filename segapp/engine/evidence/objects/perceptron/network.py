"""Apply a multi-layer perceptron."""

from collections.abc import Callable

import numpy as np

from segapp.core.arrays import Floats
from segapp.core.model import Network
from segapp.engine.threads import in_bands, serial_blas

_CHUNK = 1024  # points whose features stay in the processor's cache


def predict(network: Network, describe: Callable[[slice], Floats], count: int) -> Floats:
    """Logits with one row per point. `describe` gives the features of some, one column each."""
    logits = np.empty((count, len(network.biases[-1])), np.float32)
    # relu(x + b) is max(x, -b) + b, and that last b can join the next layer's bias: one pass less.
    biases = [network.biases[0]]
    for weights, bias in zip(network.weights[1:], network.biases[1:], strict=True):
        biases.append(bias + biases[-1] @ weights)

    def run(start: int, stop: int) -> None:
        for first in range(start * _CHUNK, stop * _CHUNK, _CHUNK):
            part = slice(first, first + _CHUNK)
            values: Floats = network.weights[0].T @ describe(part)
            for weights, bias in zip(network.weights[1:], biases, strict=False):
                values = weights.T @ np.maximum(values, -bias[:, None], out=values)
            logits[part] = values.T + biases[-1]

    with serial_blas():
        in_bands(run, -(-count // _CHUNK), 100 * count)
    return logits
