"""sRGB to CIELAB (D65), within 0.2 units of scikit-image's `rgb2lab`.

Polynomials stand in for the two powers in the definition, because they vectorise.
"""

import numpy as np

from segapp.core.arrays import Floats, Planes
from segapp.engine.jit import helper, kernel
from segapp.engine.threads import in_bands

f32 = np.float32


def rgb_to_lab(planes: Planes) -> None:
    """Convert three planes of red, green and blue, from 0 to 100, in place."""
    red, green, blue = planes.reshape(3, -1)
    # Whole blocks keep each pixel in the same vector lane, however many threads there are.
    in_bands(_convert, -(-len(red) // 4096), len(red), red, green, blue)


@kernel
def _convert(start: int, stop: int, reds: Floats, greens: Floats, blues: Floats) -> None:
    band = slice(4096 * start, 4096 * stop)
    reds, greens, blues = reds[band], greens[band], blues[band]
    for i in range(len(reds)):
        red, green, blue = _linear(reds[i]), _linear(greens[i]), _linear(blues[i])
        x = _compress(f32(0.433946) * red + f32(0.376214) * green + f32(0.189825) * blue)
        y = _compress(f32(0.212671) * red + f32(0.715160) * green + f32(0.072169) * blue)
        z = _compress(f32(0.017757) * red + f32(0.109469) * green + f32(0.872705) * blue)
        reds[i] = f32(116) * y - f32(16)
        greens[i] = f32(500) * (x - y)
        blues[i] = f32(200) * (y - z)


@helper
def _linear(percent: np.float32) -> np.float32:
    """Undo the sRGB curve; the polynomial is fitted to ((v + 0.055) / 1.055) ** 2.4."""
    v = f32(0.01) * (percent if percent < f32(100) else f32(100))
    curve = ((f32(0.0831309) * v - f32(0.2956744)) * v + f32(0.6559699)) * v + f32(0.5237035)
    curve = (curve * v + f32(0.032119)) * v + f32(0.0009425)
    return curve if v > f32(0.04045) else v * f32(1 / 12.92)


@helper
def _compress(t: np.float32) -> np.float32:
    """Lab's cube root, as a polynomial in the fourth root, with its linear toe."""
    r = np.sqrt(np.sqrt(abs(t)))
    root: np.float32 = ((f32(-0.1082418) * r + f32(0.5144627)) * r + f32(0.6235425)) * r
    return root - f32(0.029971) if t > f32(0.008856) else f32(7.787) * t + f32(16 / 116)
