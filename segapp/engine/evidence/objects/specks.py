"""Keep a few brilliant specks from setting the scale of an image's objects."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from segapp.core.arrays import Mask
from segapp.core.volume import Volume
from segapp.engine.evidence.estimates import Mixing
from segapp.engine.evidence.objects.signal import Signal, combine_channels
from segapp.engine.pixels.resample import resize, resize_labels
from segapp.engine.pixels.scaling import Scaling

SPECK_LEVEL = 130.0
"""Where specks are cut off, on the scale on which the other objects reach 100."""

# Times what the brightest sixth of the objects' area reaches. Fitted on the training images of the
# 2018 Data Science Bowl, so that their mitoses stay under it.
_BRILLIANT = 6.0
_NEARLY_CUT_OFF = 350.0  # scaling leaves no value above 400
_OUTNUMBERED = 3
_GRID = 192


def despeckled_signal(volume: Volume, scaling: Scaling, mixing: Mixing | None) -> Signal:
    """As `combine_channels`, but on the scale of what is left without the specks."""
    signal = combine_channels(volume, scaling, mixing)
    if mixing is None and (specks := _find_specks(signal)) is not None:
        area = ~specks if volume.area is None else volume.area & ~specks
        mixing = replace(
            combine_channels(volume.within(area), scaling, None).mixing, has_specks=True
        )
        signal = combine_channels(volume, scaling, mixing)
    if mixing is None or not mixing.has_specks:
        return signal
    return replace(signal, values=signal.values.clip(100 - SPECK_LEVEL, SPECK_LEVEL), mixing=mixing)


def _find_specks(signal: Signal) -> Mask | None:
    """The (Y, X) places that stand out far more than the objects do, and are far fewer."""
    _, height, width = signal.values.shape
    if min(height, width) < 64:
        return None
    step = max(2, int(np.sqrt(height * width) / _GRID))
    plane = signal.values[:, ::step, ::step].max(0)
    knots = resize_labels(plane, (16, 16))
    rise = np.abs(plane - resize(ndimage.median_filter(knots, 7, mode="nearest"), plane.shape))
    # The least of 2 x 2, which noise and hot pixels do not reach.
    solid = np.minimum(rise[1:], rise[:-1])
    solid = np.minimum(solid[:, 1:], solid[:, :-1])
    standing = solid[solid > max(3 * signal.noise, 0.002 * solid.max())]
    if standing.size < 50:
        return None
    level = np.quantile(standing, 0.85)
    brilliant = min(_BRILLIANT * level, _NEARLY_CUT_OFF)
    if level < 8 * signal.noise or rise.max() <= brilliant:
        return None
    pieces = ndimage.label(rise > brilliant / 2)[0]
    is_speck = np.isin(pieces, pieces[rise > brilliant])
    sizes = np.unique(pieces[is_speck], return_counts=True)[1]
    sizes = sizes[sizes > 3]
    others = np.bincount(ndimage.label((rise > level / 2) & ~is_speck)[0].ravel())[1:]
    # Many are the objects themselves: spots in dim nuclei, or nuclei among wisps of cytoplasm.
    if _OUTNUMBERED * len(sizes) > np.count_nonzero(others > 0.4 * sizes.max(initial=0)):
        return None
    grown = ndimage.binary_dilation(is_speck, iterations=2)
    specks: Mask = grown.repeat(step, 0).repeat(step, 1)[:height, :width]
    return specks
