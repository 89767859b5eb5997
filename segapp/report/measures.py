"""What can be plotted, what is likeliest to be wanted, and its values."""

import math
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Floats, Ints
from segapp.core.settings import TRAITS
from segapp.report.reading import TRUTHS, as_number, as_text, header_of, rows_of
from segapp.report.run import Run

_NOT_MEASURED = {"image", "scene", "scene_name", "mask", "t", "z", "label", "class", "parent"}
_MOST_LIKELY = 5


@dataclass(frozen=True)
class Measure:
    column: str
    layer: str | None = None
    """None for a column of images.csv."""
    of_class: str | None = None
    """In a layer of classes, whose rows mean nothing when they are averaged."""

    @property
    def subject(self) -> str:
        """What has a value."""
        if self.of_class is not None:
            return f"{self.layer}: {self.of_class}"
        return self.layer or "whole images"

    @property
    def name(self) -> str:
        """As it is typed."""
        return ":".join(filter(None, [self.layer, self.of_class, self.column]))

    @property
    def title(self) -> str:
        return f"{self.column} of {self.subject}" if self.layer else self.column


@dataclass(frozen=True, eq=False)
class Values:
    measure: Measure
    means: Floats
    """For each image, over its objects or its frames; NaN if it has none."""
    objects: Floats
    """Empty unless objects were measured."""
    owners: Ints
    """The image of each object."""
    is_gate: bool

    @property
    def title(self) -> str:
        return f"fraction {self.measure.title}" if self.is_gate else self.measure.title


def measures_of(run: Run) -> list[Measure]:
    others = _NOT_MEASURED | set(run.conditions)
    found = [
        Measure(column)
        for column in run.columns
        if column not in others
        and any(not math.isnan(as_number(image[column])) for image in run.images)
    ]
    for layer in run.layers:
        if (table := run.table_of(layer)).is_file():
            header = header_of(table)
            classes: list[str | None] = [None]
            if "class" in header[len(run.conditions) + 2 :] and "pieces" in header:
                classes = list(dict.fromkeys(as_text(c) for (c,) in rows_of(table, ["class"])))
            columns = [column for column in header if column not in others]
            found += [Measure(c, layer, name) for name in classes for c in columns]
    return found


def likeliest(run: Run, measures: Sequence[Measure]) -> list[Measure]:
    """What the recipe was probably written for, the likeliest first. There is always one."""
    return list(dict.fromkeys(_candidates(run, measures)))[:_MOST_LIKELY] or [measures[0]]


def _candidates(run: Run, measures: Sequence[Measure]) -> Iterator[Measure]:
    for layer in run.layers:
        for name in run.marking_gates(layer):
            fraction = Measure(run.column_of(layer, f"{name}_fraction"))
            if fraction in measures:
                yield fraction
    # A reporter is a channel that no layer was found in.
    used = {
        name.replace(" ", "_")
        for layer in run.layers
        if run.mode_of(layer) not in ("minus", "expansion")
        for name in run.images[0][run.column_of(layer, "channels")].split(" + ")
    }
    ratios = [m for m in measures if m.layer and "_ratio_to_" in m.column]
    rings = [layer for layer in run.layers if run.mode_of(layer) == "minus"]
    ratios = [m for m in ratios if m.column.partition("_ratio_to_")[2] in rings[:1]] or ratios
    ratios = [m for m in ratios if m.layer == ratios[0].layer]
    reporters = [m for m in ratios if m.column.partition("_ratio_to_")[0] not in used]
    gated = [m for m in ratios if run.gate_levels(m.layer or "", m.column)]
    yield from (gated or reporters or ratios[-1:])[:2]
    counts = [Measure(f"{name}_count", keys.get("within", "")) for name, keys in run.recipe.items()]
    yield from (count for count in counts if count in measures)
    yield from sizes_of_particles(run, measures)
    yield from (m for m in measures if m.layer and run.gate_levels(m.layer, m.column))
    if all(run.mode_of(layer) == "classes" for layer in run.layers):
        yield from [m for m in measures if m.of_class and m.column.startswith("fraction_of")][::-1]
    for layer in run.layers:
        count = Measure(run.column_of(layer, "count"))
        traits = TRAITS[run.mode_of(layer)]
        if count in measures and traits.are_instances and not traits.shares_ids:
            yield count


def sizes_of_particles(run: Run, measures: Sequence[Measure]) -> list[Measure]:
    layers = [
        layer
        for layer in run.layers
        if run.mode_of(layer) == "pieces" or run.recipe.get(layer, {}).get("model") == "particles"
    ]
    return [m for m in measures if m.layer in layers and m.column.startswith("equivalent_diameter")]


def read_values(run: Run, measure: Measure) -> Values:
    numbers, images, is_gate = array("d"), array("i"), False
    for image, cell in _cells(run, measure):
        is_gate = is_gate or cell in TRUTHS
        numbers.append(as_number(cell))
        images.append(image)
    is_known = ~np.isnan(numbers)
    values, owners = np.array(numbers)[is_known], np.array(images)[is_known]
    count = len(run.images)
    with np.errstate(invalid="ignore"):
        means = np.bincount(owners, values, count) / np.bincount(owners, minlength=count)
    kept = len(values) if measure.layer and measure.of_class is None else 0
    return Values(measure, means, values[:kept], owners[:kept], is_gate)


def _cells(run: Run, measure: Measure) -> Iterator[tuple[int, str]]:
    """Each with the index of its image."""
    if measure.layer is None:
        for index, image in enumerate(run.images):
            yield from ((index, row[measure.column]) for row in image.rows)
        return
    index_of = {image.masks[measure.layer]: index for index, image in enumerate(run.images)}
    columns = ["mask", measure.column, *(() if measure.of_class is None else ["class"])]
    for mask, cell, *name in rows_of(run.table_of(measure.layer), columns):
        index = index_of.get(mask if mask in index_of else as_text(mask), -1)
        if index >= 0 and (not name or as_text(name[0]) == measure.of_class):
            yield index, cell
