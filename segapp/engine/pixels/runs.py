"""Label images as runs of equal pixels along X.

Labels change at few pixels, so whatever works on runs (pieces, neighbours, sums, painting) is many
times quicker than a pass over the image.
"""

from dataclasses import dataclass, replace

import numpy as np

from segapp.core.arrays import Floats, Ints, Labels, Mask, Planes, frozen
from segapp.engine.jit import helper, kernel
from segapp.engine.threads import in_bands

ROW, START, STOP = range(3)


@dataclass(frozen=True, eq=False)
class Census:
    """How many pixels each label from 0 has, and where they are."""

    sizes: Ints
    bounds: Ints
    """The first (z, y, x) of each, and the one past its last."""


@dataclass(frozen=True, eq=False)
class Runs:
    shape: tuple[int, int, int]
    spans: Ints
    """Row (z * height + y), first x and the x past the end of each run, in raster order."""
    labels: Ints
    """The label of each run. Runs of 0 are kept, so that the runs tile the image."""
    contacts: Ints
    """Pairs of runs that share a face, the earlier one first."""

    def relabelled(self, table: Ints) -> "Runs":
        """Replace each label by its entry in `table`."""
        return replace(self, labels=frozen(table.astype(np.int32, copy=False).take(self.labels)))

    def compacted(self) -> tuple[Ints, "Runs"]:
        """The labels that occur, after 0, and the runs with each replaced by its place in those."""
        ids = np.union1d(0, self.labels)
        return ids, replace(self, labels=frozen(ids.searchsorted(self.labels).astype(np.int32)))

    def census(self) -> Census:
        count = int(self.labels.max())
        return Census(self.sizes(count).astype(np.int64), self.bounds(count))

    def paint(self) -> Labels:
        image = np.empty(self.shape, np.int32)
        rows = image.reshape(-1, self.shape[2])
        in_bands(_paint, len(self.labels), image.size // 4, self.spans, self.labels, rows)
        return image

    def pieces(self) -> tuple["Runs", int]:
        """Number the connected pieces of each label from 1, in raster order, and count them."""
        labels, count = _number_pieces(self.labels, self.contacts)
        return replace(self, labels=frozen(labels)), count

    def sizes(self, count: int) -> Floats:
        """The number of pixels with each label from 0 to `count`."""
        lengths = self.spans[:, STOP] - self.spans[:, START]
        return np.bincount(self.labels, lengths, count + 1).astype(float)

    def bounds(self, count: int) -> Ints:
        """For each label from 0 to `count`, its first (z, y, x) and the one past its last."""
        z, y = np.divmod(self.spans[:, ROW], self.shape[1])
        bounds = np.empty((2, 3, count + 1), np.int32)
        bounds[0], bounds[1] = max(self.shape), 0
        for axis, (first, past) in enumerate(
            [(z, z + 1), (y, y + 1), (self.spans[:, START], self.spans[:, STOP])]
        ):
            np.minimum.at(bounds[0, axis], self.labels, np.ascontiguousarray(first))
            np.maximum.at(bounds[1, axis], self.labels, np.ascontiguousarray(past))
        return bounds.transpose(2, 0, 1)

    def on_edge(self, area: Mask | None = None) -> Mask:
        """Which runs touch a side of the image, or of the (Y, X) `area`."""
        _, height, width = self.shape
        y, start, stop = self.spans[:, ROW] % height, self.spans[:, START], self.spans[:, STOP]
        touches: Mask = (y == 0) | (y == height - 1) | (start == 0) | (stop == width)
        if area is not None:
            outside = np.pad(~area, 1)
            rim = outside[:-2, 1:-1] | outside[2:, 1:-1] | outside[1:-1, :-2] | outside[1:-1, 2:]
            rims_before = np.flatnonzero(rim).searchsorted
            touches |= rims_before(y * width + stop) > rims_before(y * width + start)
        return touches

    def sums(self, planes: Planes, count: int) -> Floats:
        """For labels 0..count: the number of pixels, and their sums of z, y, x and each channel."""
        totals = np.empty((len(self.labels), len(planes)), np.float32)
        rows = frozen(planes.reshape(len(planes), self.shape[0] * self.shape[1], self.shape[2]))
        in_bands(_sum_runs, len(totals), planes.size, self.spans, self.labels, rows, totals)
        return _sum_labels(self.spans, self.labels, totals, self.shape[1], count)


def encode(labels: Ints) -> Runs:
    depth, height, width = labels.shape
    rows = frozen(np.ascontiguousarray(labels, np.int32).reshape(-1, width))
    first = np.zeros(len(rows) + 1, np.int64)
    _count_runs(rows, first)
    spans, run_labels = np.empty((first[-1], 3), np.int32), np.empty(first[-1], np.int32)
    in_bands(_find_runs, len(rows), rows.size, rows, first, spans, run_labels)
    contacts = _find_contacts(first, spans, height)
    return Runs((depth, height, width), frozen(spans), frozen(run_labels), frozen(contacts))


def fill_around(shape: tuple[int, int, int], spans: Ints, labels: Ints) -> Runs:
    """Runs from spans that have labels, with 0 between them."""
    depth, height, width = shape
    line_starts = np.arange(depth * height + 1, dtype=np.int64) * width
    lines = line_starts[spans[:, ROW]]
    edges = np.concatenate([line_starts, lines + spans[:, START], lines + spans[:, STOP]])
    edges.sort()
    edges = edges[np.append(True, np.diff(edges) > 0)]
    all_labels = np.zeros(len(edges) - 1, np.int32)
    all_labels[edges.searchsorted(lines + spans[:, START])] = labels
    all_spans = np.empty((len(all_labels), 3), np.int32)
    all_spans[:, ROW], all_spans[:, START] = np.divmod(edges[:-1], width)
    all_spans[:, STOP] = all_spans[:, START] + np.diff(edges)
    contacts = _find_contacts(edges.searchsorted(line_starts), all_spans, height)
    return Runs(shape, frozen(all_spans), frozen(all_labels), frozen(contacts))


@kernel
def _count_runs(rows: Ints, first: Ints) -> None:
    for row in range(len(rows)):
        count = np.int32(1)
        for x in range(rows.shape[1] - 1):
            count = np.int32(count + (rows[row, x] != rows[row, x + 1]))
        first[row + 1] = first[row] + count


@kernel
def _find_runs(start: int, stop: int, rows: Ints, first: Ints, spans: Ints, labels: Ints) -> None:
    width = rows.shape[1]
    stops = np.empty(width, np.int32)
    for row in range(start, stop):
        count = np.uintp(0)
        for x in range(width - 1):  # without a branch, which would be mispredicted at every run
            stops[count] = x + 1
            count += np.uintp(rows[row, x] != rows[row, x + 1])
        stops[count] = width
        left = 0
        for i in range(first[row + 1] - first[row]):
            run = first[row] + i
            spans[run, ROW], spans[run, START], spans[run, STOP] = row, left, stops[i]
            labels[run] = rows[row, left]
            left = stops[i]


def _find_contacts(first: Ints, spans: Ints, height: int) -> Ints:
    # NumPy asks for large pages, and a kernel's own arrays do not.
    room = np.empty((len(spans) * (5 if len(first) > height + 1 else 3), 2), np.int32)
    return room[: _list_contacts(first, spans, height, room)]


@kernel
def _list_contacts(first: Ints, spans: Ints, height: int, contacts: Ints) -> int:
    count = 0
    for row in range(len(first) - 1):
        for run in range(first[row], first[row + 1] - 1):
            contacts[count, 0], contacts[count, 1] = run, run + 1
            count += 1
        if row % height:
            count = _overlaps(first[row - 1], first[row], first[row + 1], spans, contacts, count)
        if row >= height:
            count = _overlaps(
                first[row - height], first[row], first[row + 1], spans, contacts, count
            )
    return count


@helper
def _overlaps(earlier: int, later: int, end: int, spans: Ints, contacts: Ints, count: int) -> int:
    a, b = np.uintp(earlier), np.uintp(later)
    while b < np.uintp(end):
        contacts[count, 0], contacts[count, 1] = a, b
        count += 1
        stop_a, stop_b = spans[a, STOP], spans[b, STOP]
        a += np.uintp(stop_a <= stop_b)
        b += np.uintp(stop_b <= stop_a)
    return count


@kernel
def _number_pieces(labels: Ints, contacts: Ints) -> tuple[Ints, int]:
    parent = np.empty(len(labels), np.int32)
    for run in range(len(labels)):
        parent[run] = run
    for i in range(len(contacts)):
        a, b = contacts[i, 0], contacts[i, 1]
        if labels[a] == labels[b]:
            a, b = _root(parent, a), _root(parent, b)
            parent[max(a, b)] = min(a, b)
    pieces, count = np.empty(len(labels), np.int32), 0
    for run in range(len(labels)):
        if labels[run] == 0:
            pieces[run] = 0
        elif parent[run] == run:
            count += 1
            pieces[run] = count
        else:
            pieces[run] = pieces[parent[run]]
    return pieces, count


@helper
def _root(parent: Ints, item: int) -> int:
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item


@kernel
def _sum_runs(
    start: int, stop: int, spans: Ints, labels: Ints, rows: Floats, totals: Floats
) -> None:
    for run in range(start, stop):
        row, left, right = spans[run, ROW], spans[run, START], spans[run, STOP]
        for c in range(len(rows)):
            total = np.float32(0)
            if labels[run]:
                for x in range(np.uintp(left), np.uintp(right)):
                    total += rows[c, row, x]
            totals[run, c] = total


@kernel
def _sum_labels(spans: Ints, labels: Ints, totals: Floats, height: int, count: int) -> Floats:
    sums = np.zeros((count + 1, 4 + totals.shape[1]))
    for run in range(len(labels)):
        label, left, right = labels[run], spans[run, START], spans[run, STOP]
        z, y = divmod(np.uint32(spans[run, ROW]), np.uint32(height))
        length = float(right - left)
        sums[label, 0] += length
        sums[label, 1] += length * z
        sums[label, 2] += length * y
        sums[label, 3] += length * (left + right - 1) / 2
        for c in range(totals.shape[1]):
            sums[label, 4 + c] += totals[run, c]
    return sums


@kernel
def _paint(start: int, stop: int, spans: Ints, labels: Ints, rows: Ints) -> None:
    for run in range(start, stop):
        row, label = spans[run, ROW], labels[run]
        for x in range(np.uintp(spans[run, START]), np.uintp(spans[run, STOP])):
            rows[row, x] = label
