"""The accuracy of regions: `python -m tests.benchmarks.regions PHOTOS NUCLEI`.

Each folder has `images` and `masks`, with TIFF masks of the same stem; a photograph's has a page
for each person. The constants of `engine/graph/salience.py` were chosen on the 1st, 3rd, 5th...
photograph, so the others show what to expect.
"""

import sys
from pathlib import Path

import numpy as np
import tifffile
from scipy import sparse

import segapp
from tests.benchmarks.common import row

WAYS = {
    "k-means": {},
    "Cuts": {"method": "ncut"},
    "Cuts, mean colours alone": {"method": "ncut", "boundary_weight": 0},
    "k-means with `nuclei`": {"network": "nuclei"},
}


def results(folder, settings):
    for path in sorted((Path(folder) / "images").iterdir()):
        truth = tifffile.imread(Path(folder) / "masks" / f"{path.stem}.tif")
        yield truth, segapp.segment(segapp.open_image(path), **settings).labels


def fits(truth, labels):
    """For each true id, its area and its best IoU with a region."""
    table = sparse.coo_array((np.ones(truth.size), (truth.ravel(), labels.ravel()))).toarray()
    areas = table.sum(1)
    return areas, (table / np.maximum(table.sum(0) + areas[:, None] - table, 1)).max(1)


def covering(truths, labels):
    return np.mean([np.dot(*fits(truth, labels)) / truth.size for truth in truths])


def f1(truth, labels):
    """One region is taken to be the background."""
    areas, best = fits(truth, labels)
    return 2 * (best[1:] > 0.5).sum() / (np.count_nonzero(areas[1:]) + labels.max() - 1)


def main(photos, nuclei):
    row("Regions by", "Covering, tuned on", "Covering, the others", "F1 of nuclei")
    for name, settings in WAYS.items():
        halves = ["", ""]
        if "network" not in settings:
            scores = [covering(*pair) for pair in results(photos, settings)]
            halves = [f"{np.mean(scores[first::2]):.3f}" for first in (0, 1)]
        row(name, *halves, f"{np.mean([f1(*pair) for pair in results(nuclei, settings)]):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
