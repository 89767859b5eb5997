"""What an image's channels are called, by its file and by the user."""

from segapp.core.channel_colours import channel_colours
from segapp.core.errors import ImageError
from segapp.core.scene import Colour, Scene

Names = tuple[str, ...]

_RGB_NAMES = ("red", "green", "blue")
_RGB_COLOURS = ((255, 0, 0), (0, 255, 0), (0, 0, 255))


def describe_channels(stored: Scene, count: int, is_rgb: bool) -> tuple[Names, tuple[Colour, ...]]:
    """The file's names, with numbers where it has none, and the colours to show them in."""
    if is_rgb:
        return _RGB_NAMES, _RGB_COLOURS
    names, given = dict(enumerate(stored.channel_names)), dict(enumerate(stored.given_names))
    own = tuple(names.get(c) or f"channel {c}" for c in range(count))
    known_as = [f"{given.get(c, '')} {name}" for c, name in enumerate(own)]
    return own, channel_colours(known_as, stored.channel_colours)


def renamed(own: Names, given: Names, image_name: str) -> Names:
    """An empty name among the `given` keeps the file's."""
    if not given:
        return own
    if len(given) != len(own):
        raise ImageError(
            f"The channel names ({', '.join(given)}) do not fit {image_name}: their number is "
            f"{len(given)}, and that of its channels {len(own)}."
        )
    names = tuple(name or kept for name, kept in zip(given, own, strict=True))
    folded = [name.casefold() for name in names]
    for name in filter(None, given):
        if folded.count(name.casefold()) > 1:
            raise ImageError(f"Two channels of {image_name} would be called '{name}'.")
    return names


def about_swapped_names(own: Names, names: Names) -> tuple[str, ...]:
    """Names from a recipe may have been given for files with another order of channels."""
    folded = [name.casefold() for name in own]
    return tuple(
        f"Channel {c} is now called {name}, which is the file's name for channel "
        f"{folded.index(name.casefold())}. Check the order of the names."
        for c, name in enumerate(names)
        if name.casefold() in folded and name.casefold() != folded[c]
    )
