"""How well gestures mend a preset's mistakes, and how well `doubt` finds those.

    python -m tests.benchmarks.clicks PRESET=FOLDER...
    python -m tests.benchmarks.clicks --fit DATA

Each FOLDER holds `images` and `masks`. DATA is the folder that `segapp train --data` takes. Fitting
writes the pointer's weights, and prints the coefficients of the doubts.
"""

import sys
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
import tifffile
from scipy import ndimage
from sklearn.linear_model import LogisticRegression

import segapp
from segapp.analysis.correcting import edit_for
from segapp.core.edits import Add, Paint, Split
from segapp.engine.editing.pointer import WEIGHTS
from tests.benchmarks.click_lessons import click_samples, doubt_samples, matched, spoiled_runs
from tests.benchmarks.common import nuclei, row

IMAGES, OBJECTS = 4, 12  # of a set, and of an image


def middle(mask):
    (box,) = ndimage.find_objects(mask.astype(np.uint8))
    depths = ndimage.distance_transform_edt(np.pad(mask[box], 1))
    y, x = np.unravel_index(depths.argmax(), depths.shape)
    return int(y + box[0].start - 1), int(x + box[1].start - 1)


def best_iou(target, labels):
    held = np.bincount(labels[target], minlength=2)
    label = held[1:].argmax() + 1
    return held[label] / (target.sum() + (labels == label).sum() - held[label])


def mend(result, target):
    """Join its pieces, split it off, or else delete its piece and add it."""
    labels = result.labels
    held, sizes = (
        np.bincount(labels[target], minlength=labels.max() + 1),
        np.bincount(labels.ravel()),
    )
    held[0] = 0
    pieces = [middle(labels == label) for label in np.flatnonzero(2 * held > sizes)]
    if len(pieces) > 1:
        return result.join(*pieces)
    if 2 * held.max() > target.sum():
        return result.split(middle(target & (labels == held.argmax())))
    result = result.delete(pieces[0]) if pieces else result
    free = target & (result.labels == 0)
    return result.add(middle(free)) if free.any() else result


def drags(target, rng):
    """A loose loop and a loose box around an object, and the wand from its middle."""
    pixels, radius = np.argwhere(target) + 0.5, np.sqrt(target.sum() / np.pi)
    angles = np.linspace(0, 2 * np.pi, 40)
    outward = np.column_stack([np.sin(angles), np.cos(angles)])
    slack = radius * (0.3 + 0.12 * np.sin(3 * angles + rng.uniform(0, 7)))
    loop = pixels[(pixels @ outward.T).argmax(0)] + outward * slack[:, None]
    box = np.array([pixels.min(0), pixels.max(0)]) + radius * rng.uniform(0, 0.35, (2, 2)) * [
        [-1],
        [1],
    ]
    return {
        "loop": Add(tuple((0.5, y, x) for y, x in loop)),
        "box": Add(tuple((0.5, y, x) for y, x in box)),
        "wand": Paint(((0.5, *middle(target)),), tool="wand", radius=1.3 * radius),
    }


def score_image(result, truth, scores):
    rng, areas = np.random.default_rng(0), np.bincount(truth.ravel())
    is_right = matched(truth[None], result.stack)
    is_wrong = ~matched(result.stack, truth[None])[1:][np.argsort(-result.doubts, kind="stable")]
    for name, share in ("tenth", 0.1), ("fifth", 0.2):
        scores[name] += [i < round(share * len(is_wrong)) for i in np.flatnonzero(is_wrong)]
    is_large = np.append(False, areas[1:] > 0.3 * np.median(areas[1:]))
    for label in rng.permutation(np.flatnonzero(is_large))[: OBJECTS // 2]:
        target = truth == label
        emptied = result.delete(middle(target))
        for name, gesture in drags(target, rng).items():
            scores[name].append(best_iou(target, emptied.after(gesture).labels))
    for label in np.random.default_rng(0).permutation(np.flatnonzero(is_large & ~is_right))[
        :OBJECTS
    ]:
        target = truth == label
        for _ in range(2):
            result = result if best_iou(target, result.labels) > 0.5 else mend(result, target)
        scores["mended"].append(best_iou(target, result.labels) > 0.5)
    scores["unharmed"] += matched(truth[None], result.stack)[is_right].tolist()


def score(sets):
    names, rows = ("mended", "unharmed", "loop", "box", "wand", "tenth", "fifth"), []
    row("Set", *names)
    for model, folder in sets:
        paths, scores = sorted((folder / "images").iterdir()), defaultdict(list)
        for path in paths[:: -(-len(paths) // IMAGES)]:
            truth = tifffile.imread(folder / "masks" / f"{path.stem}.tif").astype(np.int32)
            score_image(segapp.segment(path, model), truth, scores)
        rows.append([np.mean(scores[name]) for name in names])
        row(folder.name, *(f"{value:.3f}" for value in rows[-1]))
    row("Mean", *(f"{value:.3f}" for value in np.nanmean(rows, 0)))


def clock_gestures(result):
    """The CPU time from a gesture to the corrected labels."""
    rng, times = np.random.default_rng(0), defaultdict(list)
    for label in rng.permutation(result.labels.max())[:31] + 1:
        target = result.labels == label
        click, emptied = ((0.5, *middle(target)),), result.delete(middle(target))
        gestures = drags(target, rng) | {"add": Add(click), "split": Split(click)}
        gestures["eraser"] = Paint(gestures["box"].points, radius=2, erases=True)
        for name, gesture in gestures.items():
            before = result if name in ("split", "eraser") else emptied
            corrected, start = before.corrected, time.thread_time()
            if edit := edit_for(before, gesture):
                corrected.following((*before.edits, edit))
            times[name].append(1000 * (time.thread_time() - start))
    for name, taken in times.items():
        row(name, f"median {np.median(taken[1:]):.1f} ms", f"worst {max(taken[1:]):.1f} ms")


def fit(data):
    from tests.benchmarks.click_fitting import fit_pointer

    rng, clicks, doubts = np.random.default_rng(0), [], []
    for pipeline, truth in islice(spoiled_runs(data, rng), 2000):
        if truth.any():
            doubts += [doubt_samples(pipeline, truth)] if pipeline.labels.any() else []
            clicks += click_samples(pipeline, truth, rng)
    # Each image counts by the root of its number of objects.
    weights = np.concatenate([[len(wrong) ** -0.5] * len(wrong) for _, wrong in doubts])
    features, is_wrong = map(np.concatenate, zip(*doubts, strict=True))
    found = LogisticRegression(max_iter=500).fit(features, is_wrong, weights / weights.mean())
    print(
        "Coefficients and intercept:", found.coef_[0].round(2).tolist(), found.intercept_.round(2)
    )
    np.savez(WEIGHTS, **fit_pointer(clicks, steps=4000))


if __name__ == "__main__":
    if sys.argv[1] == "--fit":
        fit(Path(sys.argv[2]))
    else:
        score([(word.partition("=")[0], Path(word.partition("=")[2])) for word in sys.argv[1:]])
        clock_gestures(segapp.segment(nuclei(1024), "nuclei"))
