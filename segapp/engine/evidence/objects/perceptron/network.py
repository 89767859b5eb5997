"""Small neural networks: fitted by scikit-learn, and applied by NumPy alone."""

import warnings
from collections.abc import Callable

import numpy as np

from segapp.core.arrays import Array, Floats
from segapp.core.model import Network
from segapp.core.progress import checkpoint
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


def fit(
    features: Floats, targets: Array, hidden: tuple[int, ...], epochs: int, activity: str
) -> Network:
    """Fit by Adam with a falling rate. `features` has one row per example, and is overwritten."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    centre = features.mean(0, dtype=float).astype(np.float32)
    features -= centre
    spread = np.sqrt(np.einsum("ij,ij->j", features, features) / len(features)) + np.float32(1e-3)
    features /= spread
    batch = min(len(features), int(np.clip(len(features) // 300, 128, 512)))
    learner = MLPClassifier(hidden, batch_size=batch, alpha=0.01, warm_start=True, random_state=0)
    rounds = min(epochs, 12)
    with serial_blas(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for done in range(rounds):
            checkpoint(activity, done / rounds)
            rate = 4e-3 * (1 - done / rounds) ** 2
            learner.set_params(
                learning_rate_init=rate, max_iter=epochs // rounds, random_state=done
            )
            learner.fit(features, targets)
    weights, biases = list(learner.coefs_), list(learner.intercepts_)
    weights[0] = weights[0] / spread[:, None]
    biases[0] = biases[0] - centre @ weights[0]
    return Network(tuple(weights), tuple(biases))
