"""What a reader reports of an image, and how its axes get their names."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from segapp.core.arrays import Array
from segapp.core.errors import ImageError
from segapp.core.guessing.axis import Guess
from segapp.core.volume import PixelSize

Colour = tuple[int, int, int]

AXES = "TZYXC"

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


def with_named_axes(stored: Scene, axes: str | None, name: str) -> Scene:
    """With the user's `axes`, or else a letter for each that the file leaves open."""
    stored = _without_single_axes(stored)
    shape = stored.levels[0].shape
    if axes is not None:
        axes = checked_axes(axes, shape, name)
        if stored.files and _other_places(axes) != _other_places(stored.axes):
            raise ImageError(
                f"Axes '{axes}' do not fit {name}, whose files are joined as {stored.axes}. To "
                "join them as a film or a stack, use open_image(paths, along='T') or along='Z', "
                "or a pattern with {t} or {z}."
            )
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
                raise ImageError(f"{name} has more axes than T, Z, Y, X and C: {shape}.")
            letters[i] = free.pop(0)
            notes += (
                f"The file does not say what its axis of length {shape[i]} is, so it is taken "
                f"as {letters[i]}{_REASONS[guess]}. Set the axes if that is wrong.",
            )
    return replace(stored, axes="".join(letters), axis_notes=notes)


def checked_axes(axes: str, shape: tuple[int, ...], name: str) -> str:
    """Axes as a user typed them, in their one form. S, tifffile's letter for RGB, is C."""
    axes = axes.strip().upper().replace("S", "C")
    if len(axes) != len(shape) or len(set(axes) & set(AXES)) != len(axes):
        raise ImageError(
            f"Axes '{axes}' do not fit {name}, whose shape is {shape}. Give one letter per axis, "
            "each of T, Z, Y, X and C at most once."
        )
    return axes


def _other_places(axes: str) -> list[int]:
    """Where the axes are that are neither rows nor columns."""
    return [place for place, axis in enumerate(axes) if axis not in "YX"]


def _without_single_axes(stored: Scene) -> Scene:
    axes, levels = stored.axes, stored.levels
    for i in reversed(range(len(axes))):
        if levels[0].shape[i] == 1 and axes[i] not in "YX":
            axes, levels = axes[:i] + axes[i + 1 :], tuple(level.at(i, 0) for level in levels)
    return replace(stored, axes=axes, levels=levels)
