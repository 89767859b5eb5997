"""Draw the synthetic samples: `python sample_images/draw_samples.py`."""

from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray
from scipy import ndimage


def alloy(rng: np.random.Generator) -> NDArray[np.uint8]:
    """Three phases, one of them textured, above an information bar as an SEM adds."""
    field = ndimage.gaussian_filter(rng.normal(size=(440, 600)), 14)
    phases = np.digitize(field, np.quantile(field, [0.25, 0.7]))
    grain = ndimage.gaussian_filter(rng.normal(size=field.shape), 1.2) * 45 * (phases == 2)
    image = ndimage.gaussian_filter(np.array([60.0, 120, 185])[phases], 1.2) + grain
    image += rng.normal(0, 5, image.shape)
    bar = np.zeros((40, 600))
    bar[17:23, 470:570] = 255
    return np.vstack([image, bar]).clip(0, 255).astype(np.uint8)


def spheres(rng: np.random.Generator) -> NDArray[np.uint16]:
    """A stack of twelve spheres whose Z step is twice the pixel size."""
    z, y, x = np.ogrid[:24, :128, :128]
    image = np.zeros((24, 128, 128))
    for row, column in np.ndindex(3, 4):
        cz, cy, cx = (24, 26 + 38 * row, 22 + 28 * column) + rng.uniform(-1, 1, 3) * (9, 5, 3)
        inside = (2 * z - cz) ** 2 + (y - cy) ** 2 + (x - cx) ** 2 < rng.uniform(10, 13) ** 2
        image[inside] = rng.uniform(80, 160)
    return rng.poisson(ndimage.gaussian_filter(image, (0.6, 1.2, 1.2)) + 12).astype(np.uint16)


if __name__ == "__main__":
    folder, rng = Path(__file__).parent, np.random.default_rng(0)
    tifffile.imwrite(folder / "drawn_alloy.tif", alloy(rng), compression="zlib")
    tifffile.imwrite(
        folder / "drawn_spheres.tif",
        spheres(rng),
        imagej=True,
        compression="zlib",
        resolution=(2, 2),
        metadata={"axes": "ZYX", "unit": "um", "spacing": 1.0},
    )
