"""Drawn images of the common assays, with their true answers. Each follows from its seed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

OFFSET, HAZE = 100, 12
"""The camera's zero, and the photons of the background above it."""


@dataclass(frozen=True, eq=False)
class Assay:
    """Row i of `ratios`, `counts` and `is_positive` is that of label i + 1."""

    image: np.ndarray
    """With `axes`: CYX, or CZYX."""
    channel_names: tuple[str, ...]
    spacing: tuple[float, ...]
    """Micrometres along (Z,) Y and X."""
    nuclei: np.ndarray
    cells: np.ndarray
    ratios: np.ndarray
    """Of GFP in the nucleus over that in the cytoplasm, without the background."""
    counts: np.ndarray
    """Of foci."""
    places: np.ndarray
    """The (z,) y and x of each focus."""
    is_positive: np.ndarray
    """For Ki67."""

    @property
    def axes(self):
        return "CZYX" if self.image.ndim == 4 else "CYX"

    def channel(self, name):
        return self.image[self.channel_names.index(name)]


@dataclass(frozen=True, eq=False)
class Particles:
    image: np.ndarray
    spacing: tuple[float, ...]
    labels: np.ndarray

    @property
    def diameters(self):
        """The equivalent ones, in pixels."""
        return 2 * np.sqrt(np.bincount(self.labels.ravel())[1:] / np.pi)


def translocation(side=352, seed=0, nuclear_share=0.5):
    """DAPI, tubulin and GFP, which is nuclear in some cells and cytoplasmic in the others."""
    culture = Culture((side, side), seed, nuclear_share=nuclear_share)
    return culture.assay(("DAPI", "tubulin", "GFP"), 0.65)


def foci(side=448, seed=0, counts=(0, 14), **changes):
    """DAPI and gH2AX, in large nuclei. `counts` of (0, 0) make a negative control."""
    culture = Culture((side, side), seed, **{"radius": 24, "pitch": 2.7} | changes, counts=counts)
    return culture.assay(("DAPI", "gH2AX"), 0.25)


def positive(side=448, seed=0, positive_share=1 / 3):
    """DAPI and Ki67."""
    culture = Culture((side, side), seed, radius=10, pitch=2.9, positive_share=positive_share)
    return culture.assay(("DAPI", "Ki67"), 0.65)


def four_channels(side=320, seed=0, **changes):
    """DAPI, tubulin, GFP and foci."""
    culture = Culture((side, side), seed, **{"radius": 14} | changes)
    return culture.assay(("DAPI", "tubulin", "GFP", "foci"), 0.5)


def stack(side=128, seed=0, depth=16, **changes):
    """The same four channels in a stack, whose Z step is twice the pixel size."""
    culture = Culture((depth, side, side), seed, **{"radius": 13} | changes)
    return culture.assay(("DAPI", "tubulin", "GFP", "foci"), 0.5)


def particles(side=512, seed=0, radius=10, cover=0.3):
    """Bright particles of log-normal sizes in a darker matrix. Some touch; none meets the edge."""
    rng = np.random.default_rng(seed)
    radii = (radius * rng.lognormal(0, 0.45, side**2 // 50)).clip(4, side / 8)
    radii = np.sort(radii[np.cumsum(np.pi * radii**2) < cover * side**2])[::-1]
    placed = np.zeros((0, 3))
    for own in radii:
        tries = rng.uniform(1.2 * own + 3, side - 1.2 * own - 3, (40, 2))
        gaps = np.linalg.norm(tries[:, None] - placed[:, :2], axis=2) - placed[:, 2] - own
        is_free = (gaps > -0.2 * own).all(1)
        if is_free.any():
            placed = np.vstack([placed, [*tries[is_free.argmax()], own]])
    labels, powers = np.zeros((side, side), np.int32), np.zeros((side, side))
    for label, (*centre, own) in enumerate(placed, 1):
        box, (y, x) = _around(centre, 1.2 * own, labels.shape)
        angles, turns = np.arctan2(y, x), rng.uniform(0, 2 * np.pi, 2)
        rim = own * (
            1 + 0.06 * np.cos(2 * angles + turns[0]) + 0.02 * np.cos(3 * angles + turns[1])
        )
        power = rim**2 - y**2 - x**2
        labels[box][power > powers[box]] = label
        np.maximum(powers[box], power, out=powers[box])
    levels = np.append(75, rng.normal(170, 4, len(placed)))[labels] + 2 * grain(
        rng, labels.shape, 9
    )
    image = ndimage.gaussian_filter(levels, 0.9) + rng.normal(0, 5, labels.shape)
    return Particles(image.clip(0, 255).astype(np.uint8), (0.05, 0.05), labels)


def grain(rng, shape, scale):
    """Smooth noise of deviation 1."""
    values = ndimage.gaussian_filter(rng.standard_normal(shape, np.float32), scale, mode="wrap")
    return values / values.std()


def gaussian_spots(shape, places, heights, widths):
    """`widths` are deviations: one for all axes, or one for each."""
    image, widths = np.zeros(shape), np.broadcast_to(widths, len(shape))
    for place, height in zip(places, np.broadcast_to(heights, len(places)), strict=True):
        box, offsets = _around(place, 5 * widths.max(), shape)
        image[box] += height * np.exp(
            -sum((o / w) ** 2 for o, w in zip(offsets, widths, strict=True)) / 2
        )
    return image


def _around(centre, reach, shape):
    """The box within `reach` of a point, and its pixels' offsets from that along each axis."""
    box = tuple(
        slice(max(int(c - reach), 0), min(int(c + reach) + 2, n))
        for c, n in zip(centre, shape, strict=True)
    )
    return box, [grid - c for grid, c in zip(np.ogrid[box], centre, strict=True)]


@dataclass(eq=False)
class Culture:
    """Cells on a slide. Its methods give each stain in photons, before the camera."""

    shape: tuple[int, ...]
    seed: int
    radius: float = 12
    """Of a typical nucleus."""
    pitch: float = 3.9
    """The least distance between nuclei, in radii."""
    nuclear_share: float = 0.5
    positive_share: float = 1 / 3
    counts: tuple[int, int] = (0, 6)
    """The fewest and the most foci in a nucleus."""
    focus_width: float = 1.3
    focus_heights: tuple[float, float] = (110, 320)
    nucleoplasm: tuple[float, float] = (30, 90)
    """Its brightness under the foci."""
    texture: float = 0.05
    """Its contrast."""

    def __post_init__(self):
        rng = self.rng = np.random.default_rng(self.seed)
        self.steps = np.array([2, 1, 1][-len(self.shape) :])
        self.centres = self._scatter()
        count = self.count = len(self.centres)
        pixels = np.indices(self.shape[-2:]).transpose(1, 2, 0)
        warp = np.stack([grain(rng, self.shape[-2:], 0.7 * self.radius) for _ in "yx"], -1)
        tree = KDTree(self.centres)

        nearest = tree.query(pixels)[1]
        y, x = (pixels + 0.04 * self.radius * warp - self.centres[nearest]).transpose(2, 0, 1)
        turn, stretch, size = rng.uniform((0, 1, 0.88), (np.pi, 1.2, 1.1), (count, 3))[
            nearest
        ].transpose(2, 0, 1)
        along, across = y * np.sin(turn) + x * np.cos(turn), y * np.cos(turn) - x * np.sin(turn)
        self.nuclear_reach = np.hypot(along / stretch, across * stretch) / (size * self.radius)

        distances, owners = tree.query(pixels + 0.25 * self.radius * warp)
        self.reach = distances / (self.radius * rng.uniform(2.2, 3.1, count)[owners])
        if len(self.shape) == 3:
            z = np.linspace(-1, 1, self.shape[0])[:, None, None]
            self.nuclear_reach = np.hypot(self.nuclear_reach, z / 0.62)
            self.reach = np.hypot(self.reach, z / 0.88)
        self.nuclei = ((nearest + 1) * (self.nuclear_reach < 1)).astype(np.int32)
        self.cells = np.where(self.nuclei, self.nuclei, (owners + 1) * (self.reach < 1)).astype(
            np.int32
        )

        is_nuclear, self.is_positive = (
            rng.permutation(count) < round(share * count)
            for share in (self.nuclear_share, self.positive_share)
        )
        self.ratios = np.where(is_nuclear, 2.6, 0.55) * rng.lognormal(0, 0.14, count)
        self.places, self.focus_counts = self._place_foci()

    def assay(self, names, pixel_size):
        stains = {
            "DAPI": self.dapi,
            "tubulin": self.tubulin,
            "GFP": self.gfp,
            "Ki67": self.ki67,
            "gH2AX": self.gh2ax,
            "foci": self.gh2ax,
        }
        photons = np.array([stains[name]() for name in names]).clip(0) + HAZE
        image = (self.rng.poisson(photons) + OFFSET).astype(np.uint16)
        spacing = tuple((pixel_size * self.steps).tolist())
        truth = self.ratios, self.focus_counts, self.places, self.is_positive
        return Assay(image, names, spacing, self.nuclei, self.cells, *truth)

    def dapi(self):
        chromatin = (1 + 0.09 * self._grain(1.4)) * (1 - 0.3 * self.nucleoli)
        return self._blurred(self._each(280, 460) * self._nuclear_thickness * chromatin)

    def tubulin(self):
        fibres = np.exp(-((self._grain(2.5) / 0.35) ** 2))
        cells = self.cells
        seams = ndimage.maximum_filter(cells, 3, axes=(-2, -1)) != ndimage.minimum_filter(
            cells, 3, axes=(-2, -1)
        )
        body = (1 - 0.55 * self.reach.clip(0, 1)) * (0.85 + 0.3 * fibres) * (1 - 0.4 * seams)
        return self._blurred(self._each(170, 340) * body * np.where(self.nuclei, 0.55, 1))

    def gfp(self):
        enrichment = np.append(1, self.ratios)[self.nuclei]
        return self._blurred(self._each(90, 190) * enrichment * (1 + 0.04 * self._grain(2)))

    def ki67(self):
        levels = np.where(self.is_positive, 300, 30) * self.rng.lognormal(0, 0.22, self.count)
        pattern = (1 + 0.1 * self._grain(1.5)) * (1 + 0.6 * self.nucleoli)
        return self._blurred(np.append(0, levels)[self.nuclei] * pattern)

    def gh2ax(self):
        pattern = (1 + self.texture * self._grain(2)) * (1 - 0.5 * self.nucleoli)
        ground = self._blurred(self._each(*self.nucleoplasm) * (self.nuclei > 0) * pattern)
        heights = self.rng.uniform(*self.focus_heights, len(self.places))
        widths = self.focus_width * np.array([0.9, 1, 1][-len(self.shape) :])
        return ground + gaussian_spots(self.shape, self.places, heights, widths)

    @cached_property
    def nucleoli(self):
        return (self._grain(self.radius / 5) > 1.25) & (self.nuclear_reach < 0.75)

    @property
    def _nuclear_thickness(self):
        return (self.nuclei > 0) * (1 - 0.2 * self.nuclear_reach.clip(0, 1) ** 2)

    def _scatter(self):
        margin, least = 1.45 * self.radius, self.pitch * self.radius
        sides, centres = np.array(self.shape[-2:]), np.zeros((0, 2))
        for centre in self.rng.uniform(
            margin, sides - margin, (int(6 * sides.prod() / least**2) + 1, 2)
        ):
            if (np.hypot(*(centres - centre).T) > least).all():
                centres = np.vstack([centres, centre])
        return centres

    def _place_foci(self):
        """No nearer to each other than can be resolved, so a full nucleus may get fewer."""
        places, counts = [], []
        inner = ndimage.value_indices(self.nuclei * (self.nuclear_reach < 0.88), ignore_value=0)
        for label in range(1, self.count + 1):
            wanted = self.rng.integers(self.counts[0], self.counts[1] + 1)
            tries = self.rng.choice(np.transpose(inner[label]), 20 * wanted)
            own = np.zeros((0, len(self.shape)))
            for place in tries + self.rng.uniform(-0.5, 0.5, tries.shape):
                if len(own) == wanted:
                    break
                if (np.linalg.norm(own - place, axis=1) > 3.6 * self.focus_width).all():
                    own = np.vstack([own, place])
            places.append(own)
            counts.append(len(own))
        return np.vstack(places), np.array(counts)

    def _each(self, low, high):
        return np.append(0, self.rng.uniform(low, high, self.count))[self.cells]

    def _grain(self, scale):
        return grain(self.rng, self.shape, scale / self.steps)

    def _blurred(self, photons):
        return ndimage.gaussian_filter(photons, 0.9)
