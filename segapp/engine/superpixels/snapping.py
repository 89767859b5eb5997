"""Move the borders of regions off the superpixels' outlines, to where the pixels change."""

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Planes, frozen
from segapp.engine.jit import helper, kernel
from segapp.engine.pixels.runs import ROW, START, STOP
from segapp.engine.superpixels.nodes import Superpixels

f32 = np.float32

# Chosen on drawn shapes of low contrast, and on fields of nuclei.
_REACH = 0.6  # of a superpixel's side
_SMOOTHNESS = 0.15  # what each neighbour's label counts for; a pixel's colour counts for -1 to 1
_RING = (-1, -1, -1, 0, 1, 1, 1, 0), (-1, 0, 1, 1, 1, 0, -1, -1)


def snap_borders(superpixels: Superpixels, regions: Ints, planes: Planes) -> Labels:
    """Paint the superpixels' `regions`, and let each take the pixels beside it that fit it better.

    Borders move within their plane. No region is worn away, or parted there.
    """
    runs = superpixels.runs.relabelled(np.append(0, regions))
    labels, areas = runs.paint(), superpixels.areas
    if not len(regions):
        return labels
    # Halfway to its region's mean, since a superpixel on a border is often a mixture.
    sizes = np.bincount(regions, areas)
    sums = np.column_stack([np.bincount(regions, areas * mean) for mean in superpixels.means.T])
    colours = (superpixels.means + sums[regions] / sizes[regions, None]) / 2
    side = areas.mean() ** (1 / (3 if min(labels.shape) > 1 else 2))
    _advance(
        labels,
        frozen(planes),
        (runs.spans, runs.contacts, runs.labels, superpixels.runs.labels),
        np.ascontiguousarray(colours, f32),
        (sizes // 3).astype(np.int64),
        max(round(_REACH * side), 1),
    )
    return labels


@kernel
def _advance(
    labels: Labels,
    planes: Planes,
    runs: tuple[Ints, Ints, Ints, Ints],
    colours: Floats,
    spare: Ints,
    reach: int,
) -> None:
    """From each pixel's face on a border, go straight into either region while pixels change."""
    spans, contacts, regions, nodes = runs
    channels, _, height, width = planes.shape
    for i in range(len(contacts)):
        a, b = contacts[i, 0], contacts[i, 1]
        if regions[a] == regions[b] or not (regions[a] and regions[b]):
            continue
        z, row = divmod(spans[b, ROW], height)
        if spans[a, ROW] < z * height:
            continue
        down = spans[b, ROW] - spans[a, ROW]
        first, past = max(spans[a, START], spans[b, START]), min(spans[a, STOP], spans[b, STOP])
        for column in range(first, past + 1 - down):
            for back in range(2):
                taker, giver = (b, a) if back else (a, b)
                dy, dx = (1 - 2 * back) * down, (1 - 2 * back) * (1 - down)
                y, x = row - back * down, column - back * (1 - down)
                new, old = regions[taker], regions[giver]
                for _ in range(reach):
                    if not (0 < y < height - 1 and 0 < x < width - 1 and spare[old]):
                        break
                    if labels[z, y, x] != old or labels[z, y - dy, x - dx] != new:
                        break
                    along, squared = f32(0), f32(1)
                    for c in range(channels):
                        to, fro = colours[nodes[taker] - 1, c], colours[nodes[giver] - 1, c]
                        along += (f32(2) * planes[c, z, y, x] - to - fro) * (to - fro)
                        squared += (to - fro) ** 2
                    if not _changes(labels, z, y, x, new, float(along / squared)):
                        break
                    labels[z, y, x], y, x = new, y + dy, x + dx
                    spare[old] -= 1


@helper
def _changes(labels: Labels, z: int, y: int, x: int, new: int, fit: float) -> bool:
    """Whether colour and neighbours favour `new`, and the pixel is no bridge of its own region."""
    old, votes, arcs = labels[z, y, x], 0, 0
    was_old = labels[z, y, x - 1] == old
    for i in range(8):
        label = labels[z, np.uintp(y + _RING[0][i]), np.uintp(x + _RING[1][i])]
        votes += int(label == new) - int(label == old)
        arcs += (label == old) & (not was_old)
        was_old = label == old
    return arcs == 1 and min(max(fit, -1.0), 1.0) + _SMOOTHNESS * votes > 0
