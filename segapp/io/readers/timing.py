"""The interval between frames, from a stated one in any unit or from the frames' own times."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from segapp.core.scene import Scene

_PREFIXES = {
    "y": ("yocto", -24), "z": ("zepto", -21), "a": ("atto", -18), "f": ("femto", -15),
    "p": ("pico", -12), "n": ("nano", -9), "u": ("micro", -6), "m": ("milli", -3),
    "c": ("centi", -2), "d": ("deci", -1), "": ("", 0), "da": ("deca", 1), "h": ("hecto", 2),
    "k": ("kilo", 3), "M": ("mega", 6), "G": ("giga", 9), "T": ("tera", 12), "P": ("peta", 15),
    "E": ("exa", 18), "Z": ("zetta", 21), "Y": ("yotta", 24),
}  # fmt: skip
_SECONDS = {
    **{
        name: 10.0**power
        for symbol, (word, power) in _PREFIXES.items()
        for name in (f"{symbol}s", f"{symbol}sec", f"{word}sec", f"{word}second")
    },
    **dict.fromkeys(("m", "min", "minute"), 60.0),
    **dict.fromkeys(("h", "hr", "hour"), 3600.0),
    **dict.fromkeys(("d", "day"), 86400.0),
}
_MICRO = "\u00b5", "\u03bc", "\\u00B5", "\\u00b5", "\\u03BC", "\\u03bc"  # ImageJ writes the escapes
_JITTER = 0.25  # of the interval; more is a pause or a change of pace
_SAMPLES = 5


def seconds(duration: float | str | None, unit: str | None) -> float | None:
    """Convert a duration. One of 0, or without a known unit, is none."""
    name = (unit or "").strip().rstrip(".")
    for micro in _MICRO:
        name = name.replace(micro, "u")
    # The case goes first, as it alone tells ms from Ms.
    for form in name, name.lower(), name.lower().removesuffix("s"):
        if duration is not None and form in _SECONDS:
            with suppress(ValueError):
                return float(duration) * _SECONDS[form] or None
    return None


def some_frames(count: int) -> list[int]:
    """A few from the first to the last, for files in which each time costs a read."""
    return sorted({step * (count - 1) // (_SAMPLES - 1) for step in range(_SAMPLES)})


def timed(stored: Scene, times: Mapping[int, float | None], planned: float | None = None) -> Scene:
    """`times` has the seconds at which frames were taken, by their numbers.

    They go before the `planned` interval, since a microscope that cannot keep up takes longer.
    """
    known = {t: time for t, time in sorted(times.items()) if time is not None and np.isfinite(time)}
    frames, moments = np.array(list(known)), np.array(list(known.values()))
    steps = np.diff(moments) / np.diff(frames)
    if not steps.size or (usual := float(np.median(steps))) <= 0:
        return replace(stored, frame_interval_s=planned)
    if np.abs(steps - usual).max() <= _JITTER * usual:  # the mean evens out a coarse clock
        usual = float((moments[-1] - moments[0]) / (frames[-1] - frames[0]))
    else:
        stored = stored.noting(
            f"The frames are unevenly spaced in time. Times and speeds take the usual interval, "
            f"{usual:.4g} s, for all."
        )
    return replace(stored, frame_interval_s=float(f"{usual:.9g}"))
