"""The one network that segapp knows: a small U-Net, as a list of convolutions.

ONNX Runtime, PyTorch and NumPy each follow this list. Stored models depend on every number here,
and a change needs a new model format.
"""

from dataclasses import dataclass
from itertools import pairwise

DIAMETER = 20.0
"""Images are scaled so that a typical object is this many pixels across."""

STRIDE = 16
"""The sides of what the network is given are multiples of this."""

REACH = 80
"""No pixel farther away than this changes an answer."""

INPUTS = 4
"""The main signal, two differences of colour, and a second channel. Absent ones are 0."""

# What it answers for each 2 x 2 pixels.
FOREGROUND = slice(0, 4)
"""The logit of each of the four."""
DEPTH = 4
"""From 0 at an object's rim to 1 in its middle."""
INWARD = slice(5, 7)
"""(y, x), away from the nearest rim. It suits rods."""
CENTREWARD = slice(7, 9)
"""(y, x), toward the object's centre. It suits round things, whose borders may not show."""
SEAM = 9
"""The logit of two objects touching here."""
SIZE = 10
"""The logarithm of the object's diameter over `DIAMETER`."""
OUTPUTS = 11

_WIDTHS = 24, 32, 64, 96
_DEPTHS = 0, 2, 2, 2


@dataclass(frozen=True)
class Convolution:
    """output = relu(upsampled(weights * source + bias) + skip), without the parts that it lacks.

    Sources count from 0 for the image, and then one for each convolution's output.
    """

    source: int
    inputs: int
    outputs: int
    side: int
    stride: int = 1
    skip: int | None = None
    doubles: bool = False
    has_relu: bool = True

    @property
    def padding(self) -> int:
        return (self.side - self.stride) // 2

    @property
    def shape(self) -> tuple[int, int, int, int]:
        return self.outputs, self.inputs, self.side, self.side


def _u_net() -> tuple[Convolution, ...]:
    steps: list[Convolution] = []

    def residual(width: int) -> None:
        steps.append(Convolution(len(steps), width, width, 3, skip=len(steps)))

    skips = []
    for (before, width), depth in zip(pairwise((INPUTS, *_WIDTHS)), _DEPTHS, strict=True):
        steps.append(Convolution(len(steps), before, width, 2 if steps else 4, stride=2))
        for _ in range(depth):
            residual(width)
        skips.append(len(steps))
    for level in reversed(range(len(_WIDTHS) - 1)):
        width, below = _WIDTHS[level : level + 2]
        steps.append(Convolution(len(steps), below, width, 1, skip=skips[level], doubles=True))
        residual(width)
    return *steps, Convolution(len(steps), _WIDTHS[0], OUTPUTS, 1, has_relu=False)


CONVOLUTIONS = _u_net()
