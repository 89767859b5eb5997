"""The steps that improve a network's weights, in training and in teaching alike."""

import numpy as np

from segapp.core.arrays import Floats

_MOMENTUM = 0.9
# Jordan et al., "Muon: an optimizer for hidden layers in neural networks", 2024.
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315


class Descent:
    """Muon for the weights of hidden convolutions, and Adam for all else."""

    def __init__(self, parameters: list[Floats], is_hidden: list[bool]) -> None:
        self._parameters, self._is_hidden = parameters, is_hidden
        self._means = [np.zeros_like(parameter) for parameter in parameters]
        self._squares = [np.zeros_like(parameter) for parameter in parameters]
        self._count = 0

    def step(
        self, gradients: list[Floats], rates: list[float], plain_rate: float, decay: float = 0
    ) -> None:
        """Change the parameters in place. `rates` has one for each, which hidden ones use."""
        self._count += 1
        state = self._parameters, gradients, self._means, self._squares, self._is_hidden, rates
        for parameter, gradient, mean, square, is_hidden, rate in zip(*state, strict=True):
            mean += (1 - _MOMENTUM) * (gradient - mean)
            if is_hidden:
                ahead = mean + (1 - _MOMENTUM) * (gradient - mean)
                parameter *= 1 - rate * decay
                parameter -= rate * _orthogonal(ahead.reshape(len(ahead), -1)).reshape(ahead.shape)
            else:
                square += 0.01 * (gradient**2 - square)
                spread = np.sqrt(square / (1 - 0.99**self._count)) + 1e-8
                parameter -= plain_rate / (1 - _MOMENTUM**self._count) * mean / spread


def _orthogonal(matrix: Floats) -> Floats:
    """With the same singular vectors, and singular values near 1."""
    a, b, c = _NEWTON_SCHULZ
    matrix = matrix / (np.linalg.norm(matrix) + np.float32(1e-12))
    gram, mixing = matrix @ matrix.T, np.eye(len(matrix), dtype=np.float32)
    for _ in range(4):  # on the small Gram matrix, so that the wide one is multiplied only twice
        factor = b * gram + c * (gram @ gram) + a * np.eye(len(gram), dtype=np.float32)
        gram, mixing = factor @ gram @ factor, factor @ mixing
    orthogonal: Floats = mixing @ matrix
    return orthogonal
