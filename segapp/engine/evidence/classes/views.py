"""What a class model sees around a point.

Stored models depend on every number here. A change needs a new model format.
"""

import numpy as np

from segapp.core.arrays import Array, Floats
from segapp.engine.evidence.pyramid import Pyramid, build_pyramid, rings, sample
from segapp.engine.pixels.features import Features
from segapp.engine.pixels.resample import smooth

_SCALES = 1, 2, 4, 8, 16
_STENCILS = rings(*(ring for s in _SCALES for ring in ((0, 1, s), (1.5 * s, 6, s))))
_TEXTURES = rings(*((0, 1, s) for s in (1.4, 4, 11)))
_ANGLES = 2 * np.pi * np.arange(6) / 6
_HARMONICS = np.array([f(n * _ANGLES) for n in (1, 2) for f in (np.cos, np.sin)], np.float32) / 3
FEATURES_PER_CHANNEL = 4 * len(_SCALES) + len(_TEXTURES)

Views = tuple[tuple[tuple[Pyramid, Pyramid], ...], ...]
"""For each plane and channel, the pyramids of its values and of its fine detail."""


def build_views(features: Features) -> Views:
    def pair(plane: Floats) -> tuple[Pyramid, Pyramid]:
        detail = np.abs(plane - smooth(plane[None], 1.5, (1, 1, 1))[0])
        return build_pyramid(plane, _STENCILS[:, 2]), build_pyramid(detail, _TEXTURES[:, 2])

    return tuple(tuple(map(pair, planes)) for planes in features.planes.swapaxes(0, 1))


def describe(views: Views, points: Array) -> Floats:
    """Level, slope and two curvatures at five scales, and texture; one column per (z, y, x)."""
    features = np.empty((len(views[0]) * FEATURES_PER_CHANNEL, len(points)), np.float32)
    zs = np.rint(points[:, 0]).astype(int)
    for z in np.unique(zs):
        places, rows = points[zs == z, 1:], []
        axes = np.broadcast_to((0, 1), places.shape)
        for values, detail in views[z]:
            samples = sample(values, _STENCILS, places, axes).reshape(len(_SCALES), 7, -1)
            level, ring = samples[:, 0], samples[:, 1:]
            waves = _HARMONICS @ ring
            slope, saddle = np.hypot(waves[:, 0], waves[:, 1]), np.hypot(waves[:, 2], waves[:, 3])
            rows += [level, level - ring.mean(1), np.sqrt(slope), np.sqrt(saddle)]
            rows.append(np.sqrt(np.abs(sample(detail, _TEXTURES, places, axes))))
        features[:, zs == z] = np.vstack(rows)
    return features
