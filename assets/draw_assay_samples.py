"""Draw the samples of the ready recipes, and the film: `python -m assets.draw_assay_samples`."""

from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray

from tests import assays, films

FOLDER = Path(__file__).parents[1] / "sample_images"


def write(
    name: str, image: NDArray[np.integer], pixel_size_um: float, axes: str, **layout: object
) -> None:
    tifffile.imwrite(
        FOLDER / f"drawn_{name}.tif",
        image,
        imagej=True,
        compression="zlib",
        resolution=(1 / pixel_size_um,) * 2,
        metadata={"axes": axes, "unit": "um", **layout},
    )


if __name__ == "__main__":
    for draw in assays.translocation, assays.foci, assays.positive:
        assay = draw()
        names = list(assay.channel_names)
        write(draw.__name__, assay.image, assay.spacing[-1], "CYX", mode="composite", Labels=names)
    particles = assays.particles()
    write("particles", particles.image, particles.spacing[-1], "YX")
    film = films.film(2, 18, (176, 256), count=16, dividing=0.5, step=2.2, persistence=0.7)
    write("film", (film.images // 6).astype(np.uint8), 0.65, "TYX", finterval=600)
