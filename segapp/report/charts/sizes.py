"""The distribution of particle sizes, by number."""

import numpy as np

from segapp.report.charts.drawing import Axis, Chart, Look, left_axis
from segapp.report.measures import Values
from segapp.report.statistics import percentiles
from segapp.report.wording import count_of, number


def plot_sizes(values: Values, look: Look) -> Chart:
    """There must be some objects."""
    chart, sizes = Chart(look, f"Distribution of {values.title}"), values.objects
    largest = min(float(sizes.max()), 1.5 * float(np.percentile(sizes, 99))) * 1.02
    counts, edges = np.histogram(sizes, int(np.clip(2 * len(sizes) ** 0.5, 10, 50)), (0, largest))
    shares, bottom = 100 * counts / len(sizes), look.height - 46
    up = Axis(0, 1.05 * shares.max(), bottom, 46)
    left = left_axis(chart, up, "% of particles")
    across = Axis(0, largest, left, look.width - 12, room=80)
    xs = across.along(edges)
    for x, y in zip(xs[:-1], up.along(shares), strict=True):
        chart.add(
            "rect", x=x + 0.5, y=y, width=xs[1] - xs[0] - 1, height=bottom - y, fill=look.accent
        )
    chart.line(left, bottom, across.end, bottom, look.faint)
    for text, value in across.ticks.items():
        chart.line(across.at(value), bottom, across.at(value), bottom + 4, look.faint)
        chart.text(across.at(value), bottom + 14, text, colour=look.faint)
    chart.text((left + look.width) / 2, look.height - 11, values.title)
    places = ("D10", "end", 32), ("D50", "middle", 12), ("D90", "start", 32)
    for size, (name, anchor, y) in zip(percentiles(sizes), places, strict=True):
        chart.line(across.at(size), bottom, across.at(size), y + 9, look.ink)
        chart.text(across.at(size), y, f"{name} {number(size)}", anchor)
    hidden = len(sizes) - int(counts.sum())
    off = f", of which {hidden:,} lie off the scale" if hidden else ""
    chart.caption = f"All images pooled: {count_of(len(sizes), 'particle')}{off}."
    return chart
