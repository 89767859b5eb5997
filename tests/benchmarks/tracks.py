"""Tracks in drawn films, and the time that linking takes.

python -m tests.benchmarks.tracks [SEED...]
"""

import sys
import time

import numpy as np

import segapp
from segapp.core.volume import Volume
from segapp.engine.tracking import mending
from segapp.engine.tracking.detections import Detections
from segapp.engine.tracking.lineage import link
from tests import films
from tests.benchmarks.common import row, took

USUAL = {"frames": 24, "shape": (320, 320), "count": 50, "step": 2, "dividing": 0.5}
FILMS = {
    "plain": {},
    "crowded": {"count": 130},
    "dim": {"dimmest": 0.015, "brightness": 1200, "offset": 32768, "count": 70},
    "bleaching": {"bleaching": 0.1, "dimmest": 0.2},
    "fast": {"step": 6, "persistence": 0.6},
    "jumping": {"drift": (1, -1), "jumps": {7: (-50, 35), 15: (45, 10)}},
    "stacks": {"shape": (16, 128, 128), "count": 20, "frames": 12, "radius": 8},
}


def follow(images, labels, spacing=(1, 1, 1), mends=True):
    """Link, mend and link again. Labels have axes TZYX, and come back as track ids."""
    images, labels = images.reshape(labels.shape), labels.copy()
    ndim, shape = 3 if labels.shape[1] > 1 else 2, labels.shape[1:]
    frames = list(map(films.detections, labels, images))
    lineage = link(frames, spacing, ndim, shape=shape)
    if mends:
        for t, own in mending.propose(frames, lineage).items():
            volume = Volume(images[t][..., None], ("nuclei",))
            labels[t] = films.mended(
                labels[t], mending.apply(own, labels[t], volume, (0,), False, t)
            )
            frames[t] = films.detections(labels[t], images[t])
        lineage = link(frames, spacing, ndim, shape=shape)
    return np.array([ids[own] for ids, own in zip(lineage.ids, labels, strict=True)]), lineage


def segmented(images):
    axes = "ZYX"[-images[0].ndim :]
    labels = np.array([segapp.segment(image, "nuclei", axes=axes).labels for image in images])
    return labels.reshape(len(images), -1, *images.shape[-2:]).astype(np.int32)


def swarm(frame_count, count):
    """Detections alone: 2% are missed, and in each frame 0.5% divide and as many die."""
    rng, side = np.random.default_rng(0), int(np.ceil(count**0.5))
    places = np.argwhere(np.ones((1, side, side)))[:count] * 45.0
    places[:, 1:] += rng.uniform(-10, 10, (count, 2))
    sizes, brightness = rng.uniform(250, 400, count), rng.uniform(50, 200, count)
    usual, frames = sizes.copy(), []
    for _ in range(frame_count):
        places[:, 1:] += rng.normal(0.3, 1.5, (count, 2))
        sizes = np.minimum(usual, sizes * 1.1)
        mothers, dead = rng.choice(count, (2, count // 200), replace=False)
        places[dead], places[mothers] = places[mothers] + (0, 9, 9), places[mothers] - (0, 9, 9)
        sizes[dead] = sizes[mothers] = sizes[mothers] / 2
        brightness[dead] = brightness[mothers]
        seen = sizes * rng.normal(1, 0.04, count) * (rng.random(count) > 0.02)
        covariances = seen[:, None, None] / (4 * np.pi) * np.diag([0, 1, 1])
        frames.append(Detections(seen, places.copy(), covariances, seen * brightness, seen < 0))
    return frames


def run(folder=None, seeds=(10, 11, 12)):
    row("Film", "Found, links, divisions: linked", "Mended")
    row(*["---"] * 3)
    for name, options in FILMS.items():
        found = []
        for seed in seeds:
            film = films.film(seed, **USUAL | options)
            labels, spacing = segmented(film.images), (2 if film.images.ndim == 4 else 1, 1, 1)
            followed = [follow(film.images, labels, spacing, mends) for mends in (False, True)]
            found.append([films.scores(film, ids, lineage.tracks) for ids, lineage in followed])
        row(name, *("; ".join(f"{score:.3f}" for score in own) for own in np.mean(found, 0)))
    print()
    row("Frames × objects", "CPU time to link, propose mends and link again")
    row(*["---"] * 2)
    for frame_count, count in (100, 1000), (1000, 100), (4, 100_000):
        frames, start = swarm(frame_count, count), time.process_time()
        mending.propose(frames, link(frames, (1, 1, 1), 2))
        link(frames, (1, 1, 1), 2)
        row(f"{frame_count:,} × {count:,}", took(time.process_time() - start))


if __name__ == "__main__":
    run(seeds=[int(seed) for seed in sys.argv[1:]] or (10, 11, 12))
