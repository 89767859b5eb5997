"""Each feature through the window, on a small image and on a large one."""

import gc
from dataclasses import replace
from functools import partial

import numpy as np
import psutil
import tifffile

from segapp.core.edits import Delete, Paint, Split
from tests.benchmarks.common import nuclei, row, tissue, took
from tests.benchmarks.desk import Desk


def run(folder):
    desk = Desk()
    _measure(desk, folder, 256)  # so that no import is timed
    small, large = (_measure(desk, folder, side) for side in (1024, 4096))
    row("In the window", "1024 x 1024", "4096 x 4096", "Longest stall of the window")
    row(*["---"] * 4)
    for name, (seconds, stall) in large.items():
        row(name, took(small[name][0]), took(seconds), took(max(stall, small[name][1])))
    _memory(desk, folder)
    desk.close()


def _measure(desk, folder, side):
    window, workspace, figures = desk.window, desk.workspace, {}

    def note(name, measure, *arguments, **keywords):
        desk.stall = 0
        figures[name] = measure(*arguments, **keywords), desk.stall

    rgb, grey, eight = (folder / f"{name}{side}.tif" for name in ("rgb", "grey", "eight"))
    tifffile.imwrite(rgb, tissue(side))
    tifffile.imwrite(grey, nuclei(side))
    tifffile.imwrite(
        eight, np.stack([nuclei(side, c) for c in range(8)]), imagej=True, metadata={"axes": "CYX"}
    )
    window.details.bring_forward("Spectrum")
    note("Open RGB, regions", desk.open, rgb)
    note("50,000 superpixels", desk.painted, partial(workspace.change, n_segments=50_000))
    note("Open 8 channels, regions", desk.open, eight)
    note("Open RGB, classes", desk.open, rgb, mode="classes", n_clusters=3)
    window.class_list.live.setChecked(True)
    for class_id, y in (1, 60), (2, 150), (1, 90):
        brush = Paint(((0, y, 100), (0, y, 140)), radius=3, class_id=class_id)
        note("A stroke, learning classes", desk.settled, window.corrections.make, brush)
    window.class_list.live.setChecked(False)
    note("Open, objects", desk.open, grey, mode="objects")
    note("Open, nuclei preset", desk.open, grey, "nuclei")
    for name in ("splitting", "detection"):
        note(f"Slider: {name}", desk.painted, partial(workspace.change, **{name: 0.3}))
    table = workspace.outcome.result.measure()
    points = np.column_stack([table["centroid_y_px"], table["centroid_x_px"]])
    desk.settled(window.details.fold, True)

    gestures = {
        "split": lambda y, x: Split(((0, y, x),)),
        "delete": lambda y, x: Delete(((0, y, x),)),
        "brush": lambda y, x: Paint(((0, y, x), (0, y + 20, x + 20)), radius=4),
        "wand": lambda y, x: Paint(((0, y, x),), tool="wand", radius=20),
    }

    def median(measure, command, gesture, some):
        return np.median([measure(command, gesture(*point)) for point in some])

    note(
        "Preview of a split",
        median,
        desk.settled,
        window.corrections.preview,
        gestures["split"],
        points[:5],
    )
    for i, (name, gesture) in enumerate(gestures.items()):
        note(
            f"Edit: {name}",
            median,
            desk.settled,
            window.corrections.make,
            gesture,
            points[5 * i :][:5],
        )
    earlier = workspace.image_layer.edits
    copies = tuple(
        replace(earlier[0], corner=(0, *np.minimum(p, side - 80).astype(int).tolist()))
        for p in points[30:1030]
    )
    entry = workspace.entry.with_work(workspace.layer.name, edits=earlier + copies)
    desk.settled(workspace.commit_entry, entry)
    note(
        "Edit: split, after up to 1,000 edits",
        median,
        desk.settled,
        window.corrections.make,
        gestures["split"],
        points[-5:],
    )
    note("Undo", desk.settled, workspace.undo)
    note("Measure again after edits", desk.settled, window.details.bring_forward, "Table")
    for suffix in ("tif", "png", "npy", "zip", "geojson", "zarr"):
        note(
            f"Export .{suffix}",
            desk.settled,
            window.exports.mask,
            folder / f"mask.{suffix}",
        )
    desk.settled(window.details.fold, True)
    note("Export table", desk.settled, window.exports.table, folder / "table.csv")
    note("Export figure", desk.settled, window.figures.save, folder / "figure.png")
    note("Save project", desk.settled, window.files.document.save, folder / "a.segapp")
    note("Open project", desk.settled, window.files.document.open_project, folder / "a.segapp")
    note("Contact sheet", desk.settled, window.sheet.begin)
    window.sheet.reject()
    return figures


def _memory(desk, folder):
    desk.window.details.bring_forward("Spectrum")
    desk.open(folder / "rgb256.tif", n_segments=200, n_clusters=8)
    slider, sizes = desk.window.settings_panel.controls["compactness"].slider, []
    desk.workspace.hold(True)
    for move in range(5500):
        desk.painted(slider.setValue, 200 + move * 7 % 800)
        if move in (499, 5499):
            gc.collect()
            sizes.append(psutil.Process().memory_info().rss / 2**20)
    print(f"\nMemory after 5,000 slider moves: {sizes[1] - sizes[0]:+.0f} MB.")
