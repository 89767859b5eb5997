"""Drawn stacks with their truth, as a confocal microscope would show them."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation


@dataclass(frozen=True)
class Scene:
    """Lengths are in pixels along X."""

    step: float = 2.0
    """Between planes."""
    diameter: float = 18.0
    count: int = 30
    gap: float = 1.0
    """The least distance between centres, over the sum of the radii. Under 1, objects press."""
    variety: float = 0.12
    """The deviation of the logarithm of size."""
    unevenness: float = 0.25
    """The same, of brightness."""
    photons: float = 80.0
    deepest: float = 0.7
    """The share of the light that comes back from the last plane."""
    axial_blur: float = 2.2
    texture: float = 0.15
    haze: float = 0.06
    """Of the cytoplasm around all objects."""
    specks: int = 0
    brilliant: int = 0
    """How many of the objects are small and far brighter, as polar bodies and mitoses are."""
    flattening: float = 0.14
    """The deviation of the logarithm of an object's axes."""
    stretch: float = 1.0
    """How much longer along Z everything looks, as a mismatch of refractive indices makes it."""
    stain: str = "solid"
    """Or "hollow", with a bright envelope, or "membrane", with nothing else."""
    extent: tuple[int, int, int] = (72, 96, 96)

    @property
    def spacing(self):
        """As the microscope would record it."""
        return self.step * self.stretch, 1.0, 1.0


SCENES = {
    "sparse": Scene(count=6, diameter=24, gap=1.4, haze=0.15, specks=3),
    "embryo": Scene(count=24, gap=1.15, variety=0.2, haze=0.15, deepest=0.4, specks=4, step=2.2),
    "crowded": Scene(count=90, gap=0.88),
    "isotropic": Scene(count=70, gap=0.9, step=1, axial_blur=1.2, diameter=16),
    "dim": Scene(photons=6, gap=1.0, count=40),
    "deep": Scene(deepest=0.12, unevenness=0.35, count=45, step=3),
    "long psf": Scene(axial_blur=4.5, count=40, step=2.5),
    "coarse": Scene(step=4, axial_blur=3, count=55, gap=0.92, diameter=20),
    "very coarse": Scene(step=6, axial_blur=3.5, count=45, gap=0.95, diameter=20),
    "textured": Scene(texture=0.45, diameter=26, count=24, gap=0.95, step=3),
    "hollow": Scene(stain="hollow", diameter=24, count=28, gap=0.97),
    "layer": Scene(extent=(27, 128, 128), step=3, count=40, gap=0.9, diameter=20),
    "cleavage": Scene(
        count=5, diameter=20, gap=1.6, haze=0.12, brilliant=1, step=1.4, stretch=1.6, photons=30
    ),
    "blastocyst": Scene(
        count=45,
        diameter=15,
        gap=0.95,
        flattening=0.25,
        photons=5,
        haze=0.15,
        deepest=0.5,
        brilliant=2,
        step=1.4,
        stretch=1.6,
        extent=(56, 72, 72),
    ),
    "slabs": Scene(step=9, axial_blur=4, count=40, gap=0.95, diameter=20),
    "membranes": Scene(stain="membrane", diameter=26, count=70, gap=0.72, axial_blur=1.6, haze=0),
}


def draw_stack(scene, seed):
    """A 16-bit (Z, Y, X) image and its labels."""
    rng = np.random.default_rng(seed)
    labels, radial = _ellipsoids(scene, rng)
    light = _stain(scene, labels, radial, rng)
    lateral = max(0.8, scene.axial_blur / 3)
    sharp = ndimage.gaussian_filter(light, (scene.axial_blur, lateral, lateral))
    skirt = ndimage.gaussian_filter(light, (3 * scene.axial_blur, 4, 4))
    planes = np.arange(scene.step / 2, scene.extent[0] - 0.5, scene.step).astype(int)
    light = (0.8 * sharp + 0.2 * skirt)[planes]
    light *= scene.deepest ** np.linspace(0, 1, len(planes))[:, None, None]
    counts = rng.poisson(scene.photons * (light + 0.03)) + rng.normal(0, 1, light.shape)
    return (100 + 10 * counts).clip(0).astype(np.uint16), labels[planes]


def _ellipsoids(scene, rng):
    """Labels on cubic voxels, and how far out in its ellipsoid each voxel lies."""
    extent, balls = np.array(scene.extent), np.empty((0, 4))
    for _ in range(200 * scene.count):
        radius = scene.diameter / 2 * np.exp(scene.variety * rng.normal(0, 1, 1).clip(-2, 2)[0])
        radius *= 0.65 if len(balls) < scene.brilliant else 1
        margin = np.minimum(0.8 * radius, extent / 2)
        centre = rng.uniform(margin, extent - margin)
        distances = np.linalg.norm(balls[:, :3] - centre, axis=1)
        if len(balls) < scene.count and (distances > scene.gap * (balls[:, 3] + radius)).all():
            balls = np.vstack([balls, [*centre, radius]])
    labels, radial = np.zeros(extent, np.int32), np.ones(extent, np.float32)
    for label, (*centre, radius) in enumerate(balls, 1):
        box = tuple(slice(max(int(c - 1.6 * radius), 0), int(c + 1.6 * radius)) for c in centre)
        offsets = np.stack(np.indices(labels[box].shape), -1) + [s.start for s in box] - centre
        stretch = rng.normal(0, scene.flattening, 3)
        axes = Rotation.random(random_state=rng).as_matrix() / np.exp(stretch - stretch.mean())
        own = np.linalg.norm(offsets @ axes, axis=-1) / radius
        labels[box][own < radial[box]] = label
        radial[box] = np.minimum(radial[box], own)
    return labels, radial


def _stain(scene, labels, radial, rng):
    inside = labels > 0
    levels = np.exp(rng.normal(0, scene.unevenness, labels.max() + 1))
    levels[1 : 1 + scene.brilliant] *= 5
    light = levels[labels] * inside
    rim = ndimage.maximum_filter(labels, 3) != ndimage.minimum_filter(labels, 3)
    if scene.stain == "membrane":
        light = 0.08 * inside + 2.0 * rim
    elif scene.stain == "hollow":
        light *= 0.35 + 1.2 * (radial > 0.8)
    else:  # chromatin keeps a little away from where two nuclei press
        light *= 1 - 0.4 * (rim & ndimage.binary_erosion(inside))
    grain = ndimage.gaussian_filter(rng.normal(size=labels.shape), scene.diameter / 14)
    light *= np.exp(scene.texture * grain / grain.std())
    light += scene.haze * (ndimage.distance_transform_edt(~inside) < 0.6 * scene.diameter)
    free = np.argwhere(ndimage.distance_transform_edt(~inside) > 7) if scene.specks else []
    for _ in range(scene.specks):
        offsets = np.stack(np.indices(labels.shape), -1) - free[rng.integers(len(free))]
        light[np.linalg.norm(offsets, axis=-1) < rng.uniform(1.5, 2.5)] = rng.uniform(2, 10)
    return light.astype(np.float32)
