"""A SuperPlot: objects faint behind, a dot for each image, and each group's mean and interval."""

import math
from collections.abc import Sequence

import numpy as np

from segapp.core.arrays import Floats
from segapp.report.charts.drawing import LETTER, Axis, Chart, Look, Mark, left_axis, shortened
from segapp.report.measures import Values
from segapp.report.run import Run
from segapp.report.statistics import Group
from segapp.report.wording import count_of, number

_MOST_OBJECTS = 5000
_WIDEST = 110  # of a group's cloud
_NARROWEST = 4  # of a group's place; any closer, and the bars would hide the dots


def plot_replicates(
    run: Run, values: Values, by: str, groups: Sequence[Group], look: Look
) -> Chart:
    chart = Chart(look, f"{values.title} by {by}")
    if np.isnan(values.means).all():
        chart.text(look.width / 2, look.height / 2, "No image has a value.", colour=look.faint)
        return chart
    has_replicates = any(len(group.images) > 1 for group in groups)
    longest = LETTER * max(len(group.name) for group in groups)
    is_turned = longest + 8 > (look.width - 90) / len(groups)
    room = min(longest, look.height / 3) if is_turned else longest + LETTER
    bottom = look.height - (34 + 0.7 * room if is_turned else 46) - 16 * has_replicates
    axis = Axis(*_limits(values, groups), bottom, 12)
    left = left_axis(chart, axis, values.title)
    slot = (look.width - 12 - left) / len(groups)
    chart.line(left, bottom, look.width - 12, bottom, look.faint)
    chart.text((left + look.width) / 2, look.height - 11, shortened(by, look.width - left))
    reach, hidden = min(0.8 * slot, _WIDEST) / 2, 0
    has_bars = has_replicates and slot >= _NARROWEST
    counts = np.bincount(values.owners, minlength=len(values.means))
    for place, group in enumerate(groups):
        x = left + (place + 0.5) * slot
        if not values.is_gate:
            hidden += _draw_objects(
                chart, group.objects, axis, x, reach, _MOST_OBJECTS // len(groups)
            )
        radius = min(5, max(1.8, min(slot / 2.5, 5.5 * (12 / max(len(group.images), 1)) ** 0.3)))
        for image, shift in zip(
            group.images.tolist(), _side_by_side(len(group.images)), strict=True
        ):
            value = float(values.means[image])
            text = f"{run.images[image].title}: {number(value)}"
            text += f", over {count_of(counts[image], 'object')}" if counts[image] else ""
            mark = Mark(x + 0.7 * reach * shift, axis.at(value), radius, (image,), text)
            chart.dot(mark, look.accent, look.ground)
        if has_bars and len(group.images) > 1:
            _draw_interval(chart, group, axis, x, reach)
        if place % math.ceil(18 / slot) == 0:
            if has_replicates:
                stated = f"n = {len(group.images)}" if slot > 48 else str(len(group.images))
                chart.text(x, bottom + 12, stated, colour=look.faint)
            y = bottom + 13 + 16 * has_replicates
            if is_turned:
                chart.text(x + 3, y - 2, shortened(group.name, min(room, 1.4 * x)), "end", turn=45)
            else:
                chart.text(x, y, group.name)
    for name, level in run.gate_levels(values.measure.layer or "", values.measure.column):
        if axis.low < level < axis.high:
            y, right = axis.at(level), look.width - 12
            chart.add(
                "path", d=f"M{left} {y:.1f}H{right}", stroke=look.mark, stroke_dasharray="6 4"
            )
            chart.text(right, y - 9, f"{name}: {number(level)}", "end", look.mark)
    if has_replicates and slot <= 48:
        chart.text(left - 6, bottom + 12, "n =", "end", look.faint)
    chart.caption = _caption(run, values, has_bars, hidden)
    return chart


def _limits(values: Values, groups: Sequence[Group]) -> tuple[float, float]:
    """All images and nearly all objects. An interval that is far wider is cut."""
    low, high = float(np.nanmin(values.means)), float(np.nanmax(values.means))
    is_positive = min(low, values.objects.min(initial=0)) >= 0
    if len(values.objects) and not values.is_gate:
        least, most = np.percentile(values.objects, [0.5, 99.5])
        low, high = min(low, least), max(high, most)
    spare, bounded = (high - low) / 2, [g for g in groups if len(g.images) > 1]
    low = max(low - spare, min([low, *(g.mean - g.margin for g in bounded)]))
    high = min(high + spare, max([high, *(g.mean + g.margin for g in bounded)]))
    if values.is_gate or (values.measure.column.endswith("_fraction") and is_positive):
        high, low = min(high, 1) or 1, 0
    if is_positive and (low < high / 2 or values.measure.column.endswith("count")):
        low = 0
    spare = 0.04 * (high - low)
    return low - spare, high + spare


def _side_by_side(count: int) -> list[float]:
    """From -1 to 1. A few dots stay close together."""
    return [float(place) * min(1, (count - 1) / 3) for place in np.linspace(-1, 1, count)]


def _draw_objects(
    chart: Chart, objects: Floats, axis: Axis, x: float, reach: float, most: int
) -> int:
    """The cloud is as wide as objects are common there. Return how many lie off the scale."""
    inside = objects[(objects >= axis.low) & (objects <= axis.high)]
    if len(inside) and most:
        rng = np.random.default_rng(0)
        counts, edges = np.histogram(inside, 40, (axis.low, axis.high))
        some = rng.choice(inside, min(most, len(inside)), replace=False)
        widths = counts.take(edges.searchsorted(some, "right") - 1, mode="clip") / counts.max()
        xs = x + reach * widths**0.7 * rng.uniform(-1, 1, len(some))
        steps = "".join(map("M{:.1f} {:.1f}h.1".format, xs, axis.along(some)))
        colour = chart.look.faint
        chart.add(
            "path",
            d=steps,
            stroke=colour,
            stroke_opacity=0.38,
            stroke_width=3,
            stroke_linecap="round",
        )
    return len(objects) - len(inside)


def _draw_interval(chart: Chart, group: Group, axis: Axis, x: float, reach: float) -> None:
    ink, y, ends = chart.look.ink, axis.at(group.mean), (-group.margin, group.margin)
    chart.line(x - 0.55 * reach, y, x + 0.55 * reach, y, ink, 2)
    for end in (group.mean + margin for margin in ends):
        chart.line(x, y, x, axis.at(end), ink, 1.2)
        if axis.low <= end <= axis.high:
            chart.line(x - 0.2 * reach, axis.at(end), x + 0.2 * reach, axis.at(end), ink, 1.2)


def _caption(run: Run, values: Values, has_bars: bool, hidden: int) -> str:
    sentences = ["A dot is one image."]
    if len(values.objects) and values.is_gate:
        sentences = ["A dot is the fraction of one image's objects that pass."]
    elif len(values.objects):
        some = "a sample of " if len(values.objects) > _MOST_OBJECTS else ""
        off = f", {hidden:,} off the scale" if hidden else ""
        total = count_of(len(values.objects), "object")
        sentences = [f"A dot is the mean of one image. In grey: {some}{total}{off}."]
    if any(len(image.rows) > 1 for image in run.images):
        sentences.append("An image's frames are pooled.")
    if has_bars:
        sentences.append("Bars: mean and 95% confidence interval of n images.")
    if empty := int(np.isnan(values.means).sum()):
        sentences.append(f"Left out, with no value: {count_of(empty, 'image')}.")
    return " ".join(sentences)
