"""A zip of ROIs for ImageJ's ROI Manager: one per label and plane."""

import zipfile
from pathlib import Path

import numpy as np
from roifile import ROI_TYPE, ImagejRoi

from segapp.core.arrays import Ints
from segapp.io.writers.common import MaskExport, Unfit

_FARTHEST = 60_535  # ImageJ reads coordinates as 16 bits, from -5,000
_MOST_CORNERS = 32_767
_MOVE, _LINE, _CLOSE = 0, 1, 4


def write(path: Path, mask: MaskExport) -> None:
    if max(mask.shape[2:]) > _FARTHEST:
        raise Unfit(f"ImageJ's ROIs reach to {_FARTHEST:,} pixels. Use .geojson.")
    with zipfile.ZipFile(path, "w") as archive:
        archive.comment = mask.record.encode()[:65_535]
        for t, z in mask.planes():
            # Positions count from 1, and 0 means every plane.
            positions = {axis: i + 1 for axis, i in (("T", t), ("Z", z)) if axis in mask.axes}
            place = "".join(f"-{axis.lower()}{i}" for axis, i in positions.items())
            for label, polygons in mask.outlines(t, z):
                roi = _roi([ring for polygon in polygons for ring in polygon])
                roi.name = f"{label:04}{place}"
                if "Z" in positions:
                    roi.z_position, roi.t_position = z + 1, positions.get("T", 0)
                if len(positions) == 1:  # ImageJ ignores Z and T on a stack with one such axis
                    (roi.position,) = positions.values()
                archive.writestr(f"{roi.name}.roi", roi.tobytes())


def _roi(rings: list[Ints]) -> ImagejRoi:
    corners = np.concatenate(rings)
    (left, top), (right, bottom) = corners.min(0).tolist(), corners.max(0).tolist()
    roi = ImagejRoi(left=left, top=top, right=right, bottom=bottom)
    if (
        len(rings) == 1
        and len(corners) <= _MOST_CORNERS
        and max(right - left, bottom - top) < 2**15
    ):
        roi.roitype, roi.n_coordinates = ROI_TYPE.TRACED, len(corners)
        roi.integer_coordinates = corners - np.array([left, top], np.int32)
        return roi
    segments = []  # a composite ROI is a path of Java's, filled by the even-odd rule
    for ring in rings:
        steps = np.column_stack([np.full(len(ring), _LINE), ring])
        steps[0, 0] = _MOVE
        segments += [steps.ravel(), np.array([_CLOSE])]
    roi.roitype, roi.multi_coordinates = ROI_TYPE.RECT, np.concatenate(segments).astype(np.float32)
    roi.shape_roi_size = len(roi.multi_coordinates)
    return roi
