"""Large jobs through the command and Python."""

import mrcfile
import numpy as np
import tifffile
import zarr
from PIL import Image
from pylibCZIrw import czi

import segapp
from segapp.engine.measure.scores import compare
from segapp.io.samples import sample_images
from tests.benchmarks.common import SEGAPP, clock, nuclei, process, race, row, took


def run(folder):
    row("Job", "Figure")
    row("---", "---")
    _folders(folder)
    _tiles(folder)
    _many_objects(folder)
    _readers(folder)
    _stacks_and_teaching()


def _folders(folder):
    for count, side in (300, 512), (2000, 256):
        (folder / str(count)).mkdir()
        for turn in range(count):
            tifffile.imwrite(folder / f"{count}/{turn}.tif", nuclei(side, turn))

    def segment(count, out, *prefix):
        return process(
            *prefix,
            *SEGAPP,
            "segment",
            folder / str(count),
            "-o",
            folder / out,
            "--settings",
            "nuclei",
        )

    turns = [
        [segment(300, f"{turn}on{cores}", "taskset", "-c", cores) for cores in ("0", "0,1")]
        for turn in range(3)
    ]
    one, two = np.median(turns, 0)
    row(
        "300 images of 512 x 512, nuclei preset",
        f"{took(one[0])} on 1 core, {took(two[0])} on 2 ({one[0] / two[0]:.2f}x); "
        f"{two[1]:.0f} MB per process",
    )
    first, again = segment(2000, "many"), segment(2000, "many")
    row(
        "2,000 images of 256 x 256",
        f"{took(first[0])}, {first[1]:.0f} MB per process; {took(again[0])} to run again",
    )


def _tiles(folder):
    image = nuclei(4096)
    tifffile.imwrite(folder / "4096.tif", image)
    for name, words, settings in (
        ("objects mode", ("--mode", "objects"), segapp.Settings(mode="objects")),
        ("nuclei preset", ("--settings", "nuclei"), "nuclei"),
    ):
        process(
            *SEGAPP, "segment", folder / "4096.tif", "-o", folder / name, "--tile", 1024, *words
        )
        tiled = tifffile.imread(folder / name / "4096_masks.tif")
        row(
            f"Tiled against untiled, 4096 x 4096, {name}",
            f"F1 {compare(segapp.segment(image, settings).labels, tiled).f1():.3f}",
        )

    side, path = 30_000, folder / "slide.tif"
    starts = np.arange(0, side, 512) % 1024
    tiles = (image[y : y + 512, x : x + 512] for y in starts for x in starts)
    tifffile.imwrite(
        path,
        tiles,
        shape=(side, side),
        dtype=image.dtype,
        tile=(512, 512),
        compression="zstd",
        bigtiff=True,
    )

    def ours(at):
        segapp.open_image(path).plane(y=slice(at, at + 512), x=slice(at, at + 512))

    def theirs(at):
        with tifffile.imread(path, aszarr=True) as store:
            zarr.open(store, mode="r")[at : at + 512, at : at + 512]

    times = race(lambda turn: 5000 + 900 * turn, ours, theirs, turns=7)
    row(
        "Open a tiled 30,000 x 30,000 TIFF and read 512 x 512",
        f"{took(times[0])}; tifffile {took(times[1])}",
    )
    seconds, peak = process(
        *SEGAPP, "segment", path, "-o", folder / "slide", "--mode", "objects", "--format", "zarr"
    )
    (single,) = race(
        lambda turn: nuclei(2048, turn), lambda a: segapp.segment(a, mode="objects").measure()
    )
    ratio = (seconds / side**2) / (single / 2048**2)
    row(
        "Segment and measure it, objects mode",
        f"{took(seconds)}, {peak:.0f} MB; {ratio:.2f}x the time per pixel of one tile",
    )


def _many_objects(folder):
    y, x = np.ogrid[:4096, :4096]
    dots = (
        150 * (np.hypot(y % 13 - 6, x % 13 - 6) < 4.5)
        + np.random.default_rng(0).integers(0, 20, (4096, 4096))
    ).astype(np.uint8)
    results = []
    times = {"segment": clock(lambda: results.append(segapp.segment(dots, mode="objects")))}
    times["measure"] = clock(results[0].measure)
    for suffix in ("geojson", "zip"):
        times[f".{suffix}"] = clock(
            segapp.save_labels, folder / f"dots.{suffix}", results[0].labels
        )
    row(
        f"{results[0].labels.max():,} objects",
        ", ".join(f"{name} {took(t)}" for name, t in times.items()),
    )


def _readers(folder):
    image = nuclei(4096)
    tifffile.imwrite(folder / "read.tif", image, compression="zlib")
    mrcfile.write(folder / "read.mrc", image.astype(np.int16))
    segapp.save_labels(folder / "read.zarr", image)
    for suffix in ("png", "jpg", "bmp"):
        Image.fromarray(image.astype(np.uint8)).save(folder / f"read.{suffix}")
    with czi.create_czi(str(folder / "read.czi")) as file:
        file.write(image[..., None])
    times = {
        path.suffix: race(lambda _, path=path: path, lambda p: segapp.open_image(p).plane())[0]
        for path in sorted(folder.glob("read.*"))
    }
    row("Read 4096 x 4096", ", ".join(f"{name} {took(t)}" for name, t in times.items()))


def _stacks_and_teaching():
    spheres = segapp.open_image(sample_images()["drawn_spheres"]).read()[..., 0]
    stack, options = np.tile(spheres, (3, 4, 4)), {"axes": "ZYX", "spacing": (1, 0.5, 0.5)}
    times = {
        mode: clock(segapp.segment, stack, mode=mode, **options)
        for mode in ("regions", "objects", "classes")
    }
    row("A stack of 72 x 512 x 512", ", ".join(f"{name} {took(t)}" for name, t in times.items()))
    frames = np.stack([np.roll(nuclei(1024), 2 * t, 1) for t in range(20)])
    seconds = clock(segapp.segment_series, frames, "nuclei", axes="TYX")
    row("20 frames of 1024 x 1024, segmented, linked and measured", took(seconds))
    sample = sample_images()["nuclei"]
    seconds = clock(segapp.teach, [sample], [sample.with_stem("nuclei_true_masks")])
    row("Teach objects from an image of 512 x 512", took(seconds))
