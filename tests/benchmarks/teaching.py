"""What teaching from ten corrections gains, on that image and on others of its set.

    python -m tests.benchmarks.teaching PRESET=FOLDER...

Each FOLDER holds `images` and `masks`.
"""

import sys
from pathlib import Path

import numpy as np
import tifffile

import segapp
from segapp.engine.measure.scores import compare
from tests.benchmarks.click_lessons import matched
from tests.benchmarks.common import row

IMAGES, CORRECTIONS = 4, 10


def corrected(labels, truth):
    """Some mistakes, chosen by chance: a true object is drawn as it is, or a false one deleted."""
    sizes = np.bincount(labels.ravel())
    is_false = np.bincount(labels[truth == 0], minlength=len(sizes)) > 0.7 * sizes
    missed = np.setdiff1d(truth, np.flatnonzero(matched(truth[None], labels[None])))
    mistakes = [*missed[missed > 0], *-np.flatnonzero(is_false[1:]) - 1]
    edited = labels.copy()
    for mistake in np.random.default_rng(0).permutation(mistakes)[:CORRECTIONS]:
        if mistake < 0:
            edited[edited == -mistake] = 0
            continue
        is_covered = np.bincount(labels[truth == mistake], minlength=len(sizes)) > sizes / 2
        edited[is_covered[labels] & (edited == labels)] = 0
        edited[truth == mistake] = len(sizes) + mistake
    return edited


def f1s(pairs, model):
    return [compare(truth, segapp.segment(path, model).labels).f1() for path, truth in pairs]


def score(sets):
    row("Set", "That image", "taught", "The others", "taught")
    rows = []
    for preset, folder in sets:
        pairs = [
            (path, tifffile.imread(folder / "masks" / f"{path.stem}.tif").astype(np.int32))
            for path in sorted((folder / "images").iterdir())[:IMAGES]
        ]
        path, truth = pairs[0]
        model = segapp.teach([path], [corrected(segapp.segment(path, preset).labels, truth)])
        before, after = f1s(pairs, preset), f1s(pairs, model)
        rows.append([before[0], after[0], np.mean(before[1:]), np.mean(after[1:])])
        row(folder.name, *(f"{value:.2f}" for value in rows[-1]))
    row("Mean", *(f"{value:.2f}" for value in np.mean(rows, 0)))


if __name__ == "__main__":
    score([(word.partition("=")[0], Path(word.partition("=")[2])) for word in sys.argv[1:]])
