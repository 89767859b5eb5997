"""An image as the rest of the program sees it: five named axes, read only when asked."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from segapp.core.arrays import Array, Spacing
from segapp.core.channel_colours import channel_colours
from segapp.core.errors import ImageError, SegappError
from segapp.core.guessing.axis import Guess
from segapp.core.guessing.z_step import estimate_z_step
from segapp.core.lazy import lazy
from segapp.core.volume import PixelSize, Volume, ZStep, spacing_of

Colour = tuple[int, int, int]
Stack = Literal["3d", "planes", "projection"]
"""How a Z-stack is segmented: whole, plane by plane, or as its maximum along Z."""

AXES = "TZYXC"
MOST_PIXELS = 10**12
LONGEST_SIDE = 2_000_000
MOST_CHANNELS = 1024
MOST_BYTES_AT_ONCE = 8 << 30
EVERYTHING = slice(None)

_RGB_NAMES = ("red", "green", "blue")
_RGB_COLOURS = ((255, 0, 0), (0, 255, 0), (0, 0, 255))
_REASONS = {
    "": "",
    "Z": ": objects swell and vanish along it, or its ends are emptier, as in a stack",
    "T": ": objects keep their size along it and move, as in a film",
}


@dataclass(frozen=True)
class Level:
    """An array at one resolution, in the order of axes in which it is stored."""

    shape: tuple[int, ...]
    read: Callable[[tuple[slice, ...]], Array]
    """Takes one slice per axis, each with a start and a stop and no step."""

    def at(self, axis: int, index: int) -> "Level":
        """Drop an axis by fixing its index."""

        def read(key: tuple[slice, ...]) -> Array:
            return self.read((*key[:axis], slice(index, index + 1), *key[axis:])).squeeze(axis)

        return Level(self.shape[:axis] + self.shape[axis + 1 :], read)


@dataclass(frozen=True)
class Scene:
    """What a reader reports of one image in a file."""

    axes: str
    """One letter per stored axis: T, Z, Y, X, C, or ? where the file does not say."""
    levels: tuple[Level, ...]
    """Full resolution first."""
    dtype: np.dtype[np.generic]
    is_rgb: bool = False
    pixel_size_um: PixelSize = (None, None, None)
    channel_names: tuple[str | None, ...] = ()
    channel_colours: tuple[Colour | None, ...] = ()
    scene_names: tuple[str, ...] = ("",)
    """Of all the scenes in the file."""
    notes: tuple[str, ...] = ()
    axis_notes: tuple[str, ...] = ()
    """About guessed axes; these lapse once the user names the axes."""
    guessed_axis: Guess = ""
    """What the pixels say of an axis that could be Z or T."""
    assumed_axis: str = ""
    """What such an axis has been taken as. `Image` fills it in."""
    level_scales: tuple[tuple[float, float, float], ...] = ()
    """Each level's steps along Z, Y and X as multiples of the first's, if the file gives them."""
    finer_shapes: tuple[tuple[int, int], ...] = ()
    """Of the file's levels that are passed over."""
    planes_per_time: int = 1
    """Above 1 where T counts the planes of stacks that are segmented one by one."""
    frame_interval_s: float | None = None
    z_step: float | None = None
    """The user's, in pixel widths, for a stack whose calibration does not give it."""
    files: tuple[Path, ...] = ()
    """Those that it is joined from, if several."""
    title: str = ""
    given_names: tuple[str, ...] = ()
    """The user's for the channels. They go before the file's, and before red, green and blue."""

    def noting(self, note: str) -> "Scene":
        return replace(self, notes=(*self.notes, note))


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
        stored = self._name_axes(_without_single_axes(stored), axes)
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
        self.own_channel_names, self.channel_colours = _describe_channels(stored, self)
        self.channel_names = _named(self, stored.given_names)
        self.notes += _about_swapped_names(self)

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
        return dict(zip(self.axes, self._levels[level].shape, strict=True)).get("Z", 1)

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
        self._check_index("Z", z)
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
        self._check_index("T", t)
        wanted = {"T": slice(t, t + 1), "Z": z, "Y": y, "X": x, "C": slice(self.sizes["C"])}
        stored = self._levels[level]
        ranges = [range(size)[wanted[a]] for a, size in zip(self.axes, stored.shape, strict=True)]
        size = math.prod(max(r.stop - r.start, 0) for r in ranges) * self.dtype.itemsize
        if size > MOST_BYTES_AT_ONCE:
            raise ImageError(
                f"{self.name} is too large to read at once: {size / 2**30:,.0f} GiB, and the limit "
                f"is {MOST_BYTES_AT_ONCE >> 30} GiB."
            )
        block = stored.read(tuple(slice(r.start, r.stop) for r in ranges))
        block = np.asarray(block, self.dtype)[tuple(slice(None, None, r.step) for r in ranges)]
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

    def _name_axes(self, stored: Scene, axes: str | None) -> Scene:
        shape = stored.levels[0].shape
        if axes is not None:
            axes = checked_axes(axes, shape, self.name)
            named = replace(stored, axes=axes, axis_notes=(), assumed_axis="")
            if axes.find("C") == stored.axes.find("C"):
                return named
            return replace(named, is_rgb=False, channel_names=(), channel_colours=())
        letters, notes = list(stored.axes), stored.axis_notes
        free = [axis for axis in "ZTC" if axis not in letters]
        is_either = letters.count("?") == 1 and free[:2] == ["Z", "T"]
        guess = stored.guessed_axis if is_either else ""
        if guess == "T":
            free[:2] = "T", "Z"
        if is_either:
            stored = replace(stored, assumed_axis=free[0])
        for i in reversed(range(len(letters))):
            if letters[i] == "?" or letters[i] in letters[i + 1 :]:
                if not free:
                    raise ImageError(f"{self.name} has more axes than T, Z, Y, X and C: {shape}.")
                letters[i] = free.pop(0)
                notes += (
                    f"The file does not say what its axis of length {shape[i]} is, so it is taken "
                    f"as {letters[i]}{_REASONS[guess]}. Set the axes if that is wrong.",
                )
        return replace(stored, axes="".join(letters), axis_notes=notes)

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

    def _check_index(self, axis: str, index: int) -> None:
        if not 0 <= index < self.sizes[axis]:
            last = self.sizes[axis] - 1
            raise ImageError(f"{axis} runs from 0 to {last} in {self.name}; there is no {index}.")

    def __repr__(self) -> str:
        return f"<segapp.Image {self.name} {self.sizes} {self.dtype}>"


def checked_axes(axes: str, shape: tuple[int, ...], name: str) -> str:
    """Axes as a user typed them, in their one form. S, tifffile's letter for RGB, is C."""
    axes = axes.strip().upper().replace("S", "C")
    if len(axes) != len(shape) or len(set(axes) & set(AXES)) != len(axes):
        raise ImageError(
            f"Axes '{axes}' do not fit {name}, whose shape is {shape}. Give one letter per axis, "
            "each of T, Z, Y, X and C at most once."
        )
    return axes


def _without_single_axes(stored: Scene) -> Scene:
    axes, levels = stored.axes, stored.levels
    for i in reversed(range(len(axes))):
        if levels[0].shape[i] == 1 and axes[i] not in "YX":
            axes, levels = axes[:i] + axes[i + 1 :], tuple(level.at(i, 0) for level in levels)
    return replace(stored, axes=axes, levels=levels)


def _merged(chosen: PixelSize | None, stored: Scene) -> PixelSize:
    """A pixel size that is given for Y and X alone leaves the file's Z step."""
    if chosen is None:
        return stored.pixel_size_um
    z, y, x = stored.pixel_size_um
    return chosen[0] or z, chosen[1] or y, chosen[2] or x


def _calibration(size: float | None) -> float | None:
    """Files write 0, NaN or 1e-19 m for unknown, and a step may be negative."""
    return abs(float(size)) if size is not None and 1e-7 < abs(size) < 1e9 else None


def _named(image: Image, given: tuple[str, ...]) -> tuple[str, ...]:
    own = image.own_channel_names
    if not given:
        return own
    if len(given) != len(own):
        raise ImageError(
            f"The channel names ({', '.join(given)}) do not fit {image.name}: their number is "
            f"{len(given)}, and that of its channels {len(own)}."
        )
    names = tuple(name or kept for name, kept in zip(given, own, strict=True))
    folded = [name.casefold() for name in names]
    for name in filter(None, given):
        if folded.count(name.casefold()) > 1:
            raise ImageError(f"Two channels of {image.name} would be called '{name}'.")
    return names


def _about_swapped_names(image: Image) -> tuple[str, ...]:
    """Names from a recipe may have been given for files with another order of channels."""
    own = [name.casefold() for name in image.own_channel_names]
    return tuple(
        f"Channel {c} is now called {name}, which is the file's name for channel "
        f"{own.index(name.casefold())}. Check the order of the names."
        for c, name in enumerate(image.channel_names)
        if name.casefold() in own and name.casefold() != own[c]
    )


def _describe_channels(stored: Scene, image: Image) -> tuple[tuple[str, ...], tuple[Colour, ...]]:
    if image.is_rgb:
        return _RGB_NAMES, _RGB_COLOURS
    names, given = dict(enumerate(stored.channel_names)), dict(enumerate(stored.given_names))
    own = tuple(names.get(c) or f"channel {c}" for c in range(image.sizes["C"]))
    known_as = [f"{given.get(c, '')} {name}" for c, name in enumerate(own)]
    return own, channel_colours(known_as, stored.channel_colours)
