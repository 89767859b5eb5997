"""The network's gradients in NumPy, so that teaching needs no PyTorch.

Images have axes (Y, X, channel) and filters (output, Y, X, input): a convolution is then one
product of matrices.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segapp.core.arrays import Floats
from segapp.engine.evidence.objects.network.architecture import CONVOLUTIONS, Convolution


def forward(filters: list[Floats], biases: list[Floats], image: Floats) -> list[Floats]:
    """The image, and the output of each convolution."""
    outputs = [image]
    for step, weights, bias in zip(CONVOLUTIONS, filters, biases, strict=True):
        source = outputs[step.source]
        values = _patches(source, step) @ weights.reshape(step.outputs, -1).T
        values += bias
        values = values.reshape(len(source) // step.stride, -1, step.outputs)
        if step.doubles:
            values = values.repeat(2, 0).repeat(2, 1)
        if step.skip is not None:
            values += outputs[step.skip]
        outputs.append(np.maximum(values, 0, out=values) if step.has_relu else values)
    return outputs


def backward(filters: list[Floats], outputs: list[Floats], last: Floats) -> list[Floats]:
    """The gradients of the filters and then of the biases, from that of the `last` output."""
    flowing = {len(CONVOLUTIONS): last}
    of_filters: list[Floats] = []
    of_biases: list[Floats] = []

    def flow(place: int, gradient: Floats) -> None:
        flowing[place] = flowing[place] + gradient if place in flowing else gradient

    for index, step in reversed(list(enumerate(CONVOLUTIONS))):
        gradient, source, weights = flowing.pop(index + 1), outputs[step.source], filters[index]
        if step.has_relu:
            gradient = gradient * (outputs[index + 1] > 0)
        if step.skip is not None:
            flow(step.skip, gradient)
        if step.doubles:
            rows = gradient[::2] + gradient[1::2]
            gradient = rows[:, ::2] + rows[:, 1::2]
        flat = gradient.reshape(-1, step.outputs)
        of_biases.append(np.ones(len(flat), np.float32) @ flat)
        if step.stride == 1:  # the gradient's patches serve both products, with the filter turned
            patches = _patches(gradient, step)
            turned = (patches.T @ source.reshape(-1, step.inputs)).reshape(
                step.side, step.side, step.outputs, -1
            )
            of_filters.append(turned[::-1, ::-1].transpose(2, 0, 1, 3))
            reverse = weights[:, ::-1, ::-1].transpose(1, 2, 0, 3).reshape(-1, step.inputs)
            flow(step.source, (patches @ reverse).reshape(source.shape))
            continue
        of_filters.append((flat.T @ _patches(source, step)).reshape(weights.shape))
        if step.source:  # past the image, strided patches do not overlap
            spread = flat @ weights.reshape(step.outputs, -1)
            spread = spread.reshape(*gradient.shape[:2], step.side, -1).swapaxes(1, 2)
            flow(step.source, spread.reshape(source.shape))
    return of_filters[::-1] + of_biases[::-1]


def _patches(image: Floats, step: Convolution) -> Floats:
    """A row for each place of a filter."""
    (height, width, channels), pad = image.shape, step.padding
    if pad:
        padded = np.zeros((height + 2 * pad, width + 2 * pad, channels), np.float32)
        padded[pad:-pad, pad:-pad] = image
        image = padded
    windows = sliding_window_view(image, (step.side, step.side, channels))
    return windows[:: step.stride, :: step.stride].reshape(-1, step.side**2 * channels)
