"""An image as the rest of the program sees it: five named axes, read only when asked."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from segapp.core.arrays import Array, Spacing
from segapp.core.boxes import selection, shape_of
from segapp.core.channels import about_swapped_names, describe_channels, renamed
from segapp.core.errors import ImageError, SegappError
from segapp.core.guessing.z_step import estimate_z_step
from segapp.core.lazy import lazy
from segapp.core.scene import AXES, Level, Scene, with_named_axes
from segapp.core.volume import PixelSize, Volume, ZStep, spacing_of

Stack = Literal["3d", "planes", "projection"]
"""How a Z-stack is segmented: whole, plane by plane, or as its maximum along Z."""

MOST_PIXELS = 10**12
LONGEST_SIDE = 2_000_000
MOST_CHANNELS = 1024
MOST_BYTES_AT_ONCE = 8 << 30
EVERYTHING = slice(None)


class Image:
    """One scene of a file, or an array. Made by `segapp.open_image`; pixels are read on demand.

    Attributes
    ----------
    sizes : dict of str to int
        Length of each of T, C, Z, Y and X. Red, green and blue count as C; alpha is dropped.
    pixel_size_um : dict of str to float or None
        Micrometres along Z, Y and X; None where the image is not calibrated.
    axes : str
        The stored axes that are longer than 1, in their order.
    channel_names : sequence of str
        Those that were given, or else the file's.
    n_scenes : int
        How many images the file holds.
    frame_interval_s : float or None
        Seconds from one time point to the next, if that is known.
    z_step : (float, bool)
        The distance between planes in pixel widths, and whether it was estimated from the objects.
    notes : sequence of str
        What had to be assumed, as sentences for the user.

    Examples
    --------
    >>> segapp.open_image("sample_images/drawn_spheres.tif").axes
    'ZYX'
    """

    def __init__(
        self,
        stored: Scene,
        path: Path | None = None,
        scene: int = 0,
        axes: str | None = None,
        pixel_size_um: PixelSize | None = None,
    ) -> None:
        self.path, self.scene = path, scene
        self.name = stored.title or (path.name if path else "the array")
        self.paths = stored.files or ((path,) if path else ())
        stored = with_named_axes(stored, axes, self.name)
        self.planes_per_time = stored.planes_per_time
        self.stored = stored = replace(stored, pixel_size_um=_merged(pixel_size_um, stored))
        self._levels, self.axes = stored.levels, stored.axes
        self.notes = stored.axis_notes + stored.notes
        self.dtype = stored.dtype.newbyteorder("=")
        lengths = dict(zip(self.axes, stored.levels[0].shape, strict=True))
        self.sizes = {axis: lengths.get(axis, 1) for axis in "TCZYX"}
        self.is_rgb = stored.is_rgb and self.sizes["C"] in (3, 4)
        if self.is_rgb and self.sizes["C"] == 4:
            self.sizes["C"] = 3
            self.notes += ("The fourth channel is taken as alpha, and is dropped.",)
        self._check()

        z, y, x = map(_calibration, stored.pixel_size_um)
        self.pixel_size_um = {"Z": z if self.sizes["Z"] > 1 else None, "Y": y or x, "X": x or y}
        self.scene_names = tuple(n or f"Scene {i}" for i, n in enumerate(stored.scene_names))
        own, self.channel_colours = describe_channels(stored, self.sizes["C"], self.is_rgb)
        self.own_channel_names = own
        self.channel_names = renamed(own, stored.given_names, self.name)
        self.notes += about_swapped_names(own, self.channel_names)

    @property
    def n_scenes(self) -> int:
        return len(self.scene_names)

    @property
    def pixel_size(self) -> PixelSize:
        """`pixel_size_um` as (Z, Y, X)."""
        return self.pixel_size_um["Z"], self.pixel_size_um["Y"], self.pixel_size_um["X"]

    @property
    def frame_shape(self) -> tuple[int, int, int]:
        return self.sizes["Z"], self.sizes["Y"], self.sizes["X"]

    @property
    def assumed_axis(self) -> str:
        """Z or T if the image could as well be the other, and nobody has said which. Else empty."""
        axis = self.stored.assumed_axis
        return axis if (set(self.axes) & set("ZT")) == {axis} else ""

    @property
    def likeness(self) -> tuple[object, ...]:
        """The same for images that probably come from one kind of acquisition."""
        return self.axes, self.dtype, *(self.sizes[axis] for axis in "YXC")

    @property
    def lacks_z_step(self) -> bool:
        """Whether it is a stack whose step neither the file nor the user has given."""
        z, _, x = self.pixel_size
        return self.sizes["Z"] > 1 and not (z and x) and not self.stored.z_step

    @lazy
    def z_step(self) -> ZStep:
        """(Value in pixel widths, whether it is estimated from the objects in the first frame).

        It is 1 where it is neither given nor clear from the objects.
        """
        shape = self.frame_shape
        if self.lacks_z_step and (step := estimate_z_step(partial(self.read, 0), shape)):
            return ZStep(step, is_estimated=True)
        return ZStep(spacing_of(self.pixel_size, shape[0], self.stored.z_step)[0])

    @property
    def spacing(self) -> Spacing:
        """The steps along Z, Y and X that guide the segmentation, in pixel widths."""
        return spacing_of(self.pixel_size, self.sizes["Z"], self.z_step.value)

    @property
    def frame_interval_s(self) -> float | None:
        """Seconds from one time point to the next, if that is known."""
        is_film = self.sizes["T"] > self.planes_per_time
        return _calibration(self.stored.frame_interval_s) if is_film else None

    @property
    def zoom(self) -> float:
        """How many pixels of the file's full resolution one of this image's spans."""
        return self.stored.finer_shapes[0][1] / self.sizes["X"] if self.stored.finer_shapes else 1

    @property
    def level_shapes(self) -> list[tuple[int, int]]:
        """Height and width at each resolution that the file holds, finest first."""
        named = [dict(zip(self.axes, level.shape, strict=True)) for level in self._levels]
        return [(sizes.get("Y", 1), sizes.get("X", 1)) for sizes in named]

    def depth_at(self, level: int) -> int:
        """How many planes a level has: some pyramids shrink Z too."""
        return dict(zip(self.axes, self._level(level).shape, strict=True)).get("Z", 1)

    def reinterpreted(
        self, axes: str | None, pixel_size_um: PixelSize | None, rgb: bool | None = None
    ) -> "Image":
        """The same pixels with other axes, calibration or colour model; None keeps what is."""
        stored = self.stored if rgb is None else replace(self.stored, is_rgb=rgb)
        if not axes and self.assumed_axis == "T" and pixel_size_um and pixel_size_um[0]:
            axes = self.axes.replace("T", "Z")  # only a stack has a Z step
        image = Image(stored, self.path, self.scene, axes, pixel_size_um)
        if rgb and not image.is_rgb:
            raise ImageError(f"RGB takes 3 or 4 channels, and {self.name} has {image.sizes['C']}.")
        return image

    def plane(
        self, t: int = 0, z: int = 0, y: slice = EVERYTHING, x: slice = EVERYTHING, level: int = 0
    ) -> Array:
        """Read one plane, or a region of it.

        Parameters
        ----------
        t, z : int
            The time point and the plane of the image itself, counted from 0.
        y, x : slice
            The rows and columns, in the pixels of `level`.
        level : int
            The resolution in a pyramid; 0 is the finest.

        Returns
        -------
        ndarray
            With axes (Y, X, C).

        Examples
        --------
        >>> segapp.open_image("sample_images/drawn_spheres.tif").plane(z=12, y=slice(64)).shape
        (64, 128, 1)
        """
        check_index("Z", z, self.sizes["Z"], self.name)
        z = z * self.depth_at(level) // self.sizes["Z"]
        plane: Array = self.read(t, slice(z, z + 1), y, x, level)[0]
        return plane

    def read(
        self,
        t: int = 0,
        z: slice = EVERYTHING,
        y: slice = EVERYTHING,
        x: slice = EVERYTHING,
        level: int = 0,
    ) -> Array:
        """Read a block of one time point.

        Parameters
        ----------
        t : int
            The time point, counted from 0.
        z, y, x : slice
            The planes, rows and columns, in the pixels of `level`.
        level : int
            The resolution in a pyramid; 0 is the finest.

        Returns
        -------
        ndarray
            With axes (Z, Y, X, C).

        Examples
        --------
        >>> segapp.open_image("sample_images/drawn_spheres.tif").read(z=slice(2, 5)).shape
        (3, 128, 128, 1)
        """
        check_index("T", t, self.sizes["T"], self.name)
        wanted = {"T": slice(t, t + 1), "Z": z, "Y": y, "X": x, "C": slice(self.sizes["C"])}
        stored = self._level(level)
        box, steps = selection(stored.shape, (wanted[axis] for axis in self.axes))
        size = math.prod(shape_of(box)) * self.dtype.itemsize
        if size > MOST_BYTES_AT_ONCE:
            raise ImageError(
                f"{self.name} is too large to read at once: {size / 2**30:,.0f} GiB, and the limit "
                f"is {MOST_BYTES_AT_ONCE >> 30} GiB."
            )
        block = np.asarray(stored.read(box), self.dtype)[steps]
        order = self.axes + "".join(axis for axis in AXES if axis not in self.axes)
        block = block.reshape(block.shape + (1,) * (len(AXES) - block.ndim))
        frame: Array = block.transpose([order.index(axis) for axis in AXES])[0]
        return frame

    def volume(self, t: int = 0) -> Volume:
        """Read one time point, to be segmented."""
        return self.as_volume(self.read(t))

    def as_volume(self, data: Array) -> Volume:
        """Some of its pixels, with its channels and proportions."""
        step = self.z_step.value
        return Volume(data, self.channel_names, self.is_rgb, self.pixel_size, z_step=step)

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        """Put the file's name before any message that lacks it."""
        try:
            yield
        except SegappError as error:
            if self.path is None or self.name in str(error):
                raise
            raise type(error)(f"{self.path}: {error}") from None

    def _check(self) -> None:
        sizes = ", ".join(f"{axis} = {size:,}" for axis, size in self.sizes.items())
        if 0 in self.sizes.values():
            raise ImageError(f"There are no pixels in {self.name} ({sizes}).")
        if self.dtype.kind not in "buif":
            raise ImageError(f"The values in {self.name} are {self.dtype}, not real numbers.")
        if (
            math.prod(self.sizes.values()) > MOST_PIXELS
            or max(self.sizes.values()) > LONGEST_SIDE
            or self.sizes["C"] > MOST_CHANNELS
        ):
            raise ImageError(
                f"The size of {self.name} ({sizes}) is past the limits: {LONGEST_SIDE:,} along one "
                f"axis, {MOST_CHANNELS:,} channels and {MOST_PIXELS:,} values in all."
            )

    def _level(self, level: int) -> Level:
        try:
            return self._levels[level]
        except (IndexError, TypeError):
            raise ImageError(
                f"{self.name} has no level {level!r}: it has {len(self._levels)}, counted from 0."
            ) from None

    def __repr__(self) -> str:
        return f"<segapp.Image {self.name} {self.sizes} {self.dtype}>"


def check_index(what: str, index: object, count: int, name: str) -> None:
    if not (isinstance(index, int | np.integer) and 0 <= index < count):
        shown = repr(index) if isinstance(index, str) else index
        raise ImageError(f"{what} runs from 0 to {count - 1} in {name}; there is no {shown}.")


def _merged(chosen: PixelSize | None, stored: Scene) -> PixelSize:
    """A pixel size that is given for Y and X alone leaves the file's Z step."""
    if chosen is None:
        return stored.pixel_size_um
    z, y, x = stored.pixel_size_um
    return chosen[0] or z, chosen[1] or y, chosen[2] or x


def _calibration(size: float | None) -> float | None:
    """Files write 0, NaN or 1e-19 m for unknown, and a step may be negative."""
    return abs(float(size)) if size is not None and 1e-7 < abs(size) < 1e9 else None
