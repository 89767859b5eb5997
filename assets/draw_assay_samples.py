"""Draw the samples of the ready recipes: `python -m assets.draw_assay_samples`."""

from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray

from tests import assays

FOLDER = Path(__file__).parents[1] / "sample_images"


def write(
    name: str, image: NDArray[np.integer], pixel_size_um: float, channels: tuple[str, ...] = ()
) -> None:
    layout = (
        {"axes": "CYX", "mode": "composite", "Labels": list(channels)}
        if channels
        else {"axes": "YX"}
    )
    tifffile.imwrite(
        FOLDER / f"drawn_{name}.tif",
        image,
        imagej=True,
        compression="zlib",
        resolution=(1 / pixel_size_um,) * 2,
        metadata=layout | {"unit": "um"},
    )


if __name__ == "__main__":
    for draw in assays.translocation, assays.foci, assays.positive:
        assay = draw()
        write(draw.__name__, assay.image, assay.spacing[-1], assay.channel_names)
    particles = assays.particles()
    write("particles", particles.image, particles.spacing[-1])
