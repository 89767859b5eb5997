"""A map of each plate, its wells coloured by the mean of their images."""

import math
from dataclasses import replace

import numpy as np

from segapp.render.palette import ramp
from segapp.report.charts.drawing import Axis, Chart, Look, Mark, shortened
from segapp.report.grouping import order
from segapp.report.measures import Values
from segapp.report.run import Run
from segapp.report.wells import ROW_NAMES, Plates, Well, well_name
from segapp.report.wording import count_of, number

_BAR_ROOM, _MARGIN, _LARGEST_PITCH = 110, 26, 56


def plot_plates(run: Run, values: Values, plates: Plates, look: Look) -> Chart:
    chart = Chart(look, f"{values.title} by well", caption="A well is the mean of its images.")
    members: dict[str, dict[Well, list[int]]] = {}
    for image, (name, well) in enumerate(zip(plates.names, plates.wells, strict=True)):
        if well:
            members.setdefault(name, {}).setdefault(well, []).append(image)
    means = {
        (name, well): float(np.mean(known))
        for name, wells in members.items()
        for well, images in wells.items()
        if (known := [value for value in values.means[images] if not math.isnan(value)])
    }
    heading = 18 if any(members) else 0
    pitch, across = max(
        (_pitch(plates.shape, len(members), n, look, heading), n)
        for n in range(1, len(members) + 1)
    )
    height, width = (_MARGIN + side * pitch for side in plates.shape)
    height, down = height + heading, -(-len(members) // across)
    left, top = (look.width - _BAR_ROOM - across * width) / 2, (look.height - down * height) / 2
    ends = min(means.values(), default=0), max(means.values(), default=0)
    half = min(max(down * height - _MARGIN - 12, 100), 300) / 2
    middle = (look.height + _MARGIN - 8) / 2
    axis = Axis(*ends, middle + half, middle - half)
    shares = (np.array(list(means.values())) - axis.low) / (axis.high - axis.low)
    colours = dict(zip(means, _colours(shares.tolist()), strict=True))
    for place, name in enumerate(sorted(members, key=order)):
        x = left + place % across * width + _MARGIN - 4
        y = top + place // across * height + _MARGIN + heading - 6
        _draw_frame(chart, name, plates.shape, x, y, pitch)
        for row, column in np.ndindex(plates.shape):
            well, key = (row, column), (name, (row, column))
            mark = Mark(x + (column + 0.5) * pitch, y + (row + 0.5) * pitch, 0.43 * pitch, (), "")
            if images := members[name].get(well):
                first = run.images[images[0]].title
                more = f" and {count_of(len(images) - 1, 'more image')}" if images[1:] else ""
                text = f"{well_name(well)}: {number(means.get(key, math.nan))} ({first}{more})"
                mark = replace(mark, images=tuple(images), text=text)
                chart.dot(mark, colours.get(key, look.rule), look.faint)
            else:
                chart.add(
                    "circle",
                    cx=mark.x,
                    cy=mark.y,
                    r=mark.radius,
                    fill="none",
                    stroke=look.rule,
                    stroke_width=0.6,
                )
    if means:
        _draw_colour_bar(chart, axis, left + across * width + 14, values.title)
    if len(means) < sum(map(len, members.values())):
        chart.caption += " Grey wells have no value."
    return chart


def _pitch(shape: tuple[int, int], count: int, across: int, look: Look, heading: int) -> float:
    """From one well to the next, with so many plates in a row."""
    width = (look.width - _BAR_ROOM) / across - _MARGIN
    height = look.height / -(-count // across) - _MARGIN - heading
    return max(1, min(width / shape[1], height / shape[0], _LARGEST_PITCH))


def _colours(shares: list[float]) -> list[str]:
    return [f"#{bytes(rgb).hex()}" for rgb in ramp(np.array(shares)).tolist()] if shares else []


def _draw_frame(
    chart: Chart, name: str, shape: tuple[int, int], x: float, y: float, pitch: float
) -> None:
    look, (height, width) = chart.look, (side * pitch for side in shape)
    box = {"x": x - 2, "y": y - 2, "width": width + 4, "height": height + 4}
    chart.add("rect", "", **box, rx=5, fill="none", stroke=look.rule)
    for row in range(0, shape[0], math.ceil(12 / pitch)):
        chart.text(x - 6, y + (row + 0.5) * pitch, ROW_NAMES[row], "end", look.faint)
    for column in range(0, shape[1], math.ceil(17 / pitch)):
        chart.text(x + (column + 0.5) * pitch, y - 11, str(column + 1), colour=look.faint)
    if name:
        chart.text(x + width / 2, y - 28, shortened(f"plate {name}", width))


def _draw_colour_bar(chart: Chart, axis: Axis, x: float, title: str) -> None:
    edges = np.linspace(axis.start, axis.end, 65)
    for top, colour in zip(edges[1:], _colours(np.linspace(0, 1, 64).tolist()), strict=True):
        # Steps overlap, so that no seam shows between them.
        height = min(axis.start - top, 2 * (edges[0] - edges[1]) + 1)
        chart.add("rect", x=x, y=top, width=12, height=height, fill=colour)
    for text, value in axis.ticks.items():
        chart.line(x + 12, axis.at(value), x + 16, axis.at(value), chart.look.faint)
        chart.text(x + 19, axis.at(value), text, "start", chart.look.faint)
    place = x + 34 + 7 * min(7, max(map(len, axis.ticks), default=0))
    middle = (axis.start + axis.end) / 2
    chart.text(place, middle, shortened(title, 2 * (chart.look.height - middle)), turn=90)
