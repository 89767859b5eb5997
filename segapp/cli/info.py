"""Describe image files: axes, sizes, channels and calibration."""

import argparse
from pathlib import Path

from segapp.cli.meter import tell
from segapp.cli.options import chosen_source, define_reading
from segapp.core.errors import FileError, ImageError
from segapp.core.image import Image
from segapp.io.opening import files_of, open_source


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE")
    define_reading(parser)


def run(arguments: argparse.Namespace) -> int:
    status = 0
    for path in arguments.images:
        try:
            print(_describe(open_source(chosen_source(path, arguments))))
        except (FileError, ImageError) as error:
            tell(str(error))
            status = 1
    return status


def _z_step(image: Image) -> str:
    step = f"{image.z_step.value:.3g} × the pixel width"
    if image.z_step.is_estimated:
        return f"{step}, estimated from the objects' shapes"
    return f"{step}, assumed: the objects' shapes do not tell" if image.lacks_z_step else step


def _describe(image: Image) -> str:
    steps = [f"{axis} {size:.6g} µm" for axis, size in image.pixel_size_um.items() if size]
    rows = [
        ("scene", f"{image.scene} of {image.n_scenes}, counted from 0"),
        ("axes", image.axes),
        ("sizes", ", ".join(f"{axis} {size}" for axis, size in image.sizes.items())),
        ("type", f"{image.dtype}, RGB" if image.is_rgb else str(image.dtype)),
        ("channels", ", ".join(f"{i} {name}" for i, name in enumerate(image.channel_names))),
        ("pixel size", ", ".join(steps) or "not calibrated"),
        ("levels", ", ".join(f"{width} x {height}" for height, width in image.level_shapes)),
    ]
    if image.sizes["Z"] > 1:
        rows.append(("Z step", _z_step(image)))
    if image.frame_interval_s:
        rows.append(("interval", f"{image.frame_interval_s:.6g} s"))
    if image.n_scenes > 1:
        rows.append(("scenes", ", ".join(f"{i} {n}" for i, n in enumerate(image.scene_names))))
    if image.path and len(files := files_of(image.path)) > 1:
        rows.append(("files", f"a set of {len(files)}, from {files[0].name} to {files[-1].name}"))
    rows += [("note", note) for note in image.notes]
    return "\n".join([str(image.path), *(f"  {name:<12}{value}" for name, value in rows)])
