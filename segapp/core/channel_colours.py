"""The colours in which channels are shown when their file gives none."""

import re
from collections.abc import Sequence

from segapp.core.scene import Colour

# Pure blue is too dark to see on a screen.
BLUE, GREEN, RED, MAGENTA = (40, 110, 255), (0, 255, 0), (255, 50, 30), (255, 0, 255)
CYAN, YELLOW, GREY = (0, 230, 255), (255, 255, 0), (255, 255, 255)

_IN_TURN = GREEN, MAGENTA, (0, 160, 255), YELLOW, (255, 64, 0)
_CUSTOMARY = {
    MAGENTA: r"cy ?[57]|far.?red|draq|\bapc|(?<!\d)(63[3-9]|64[07]|680)(?!\d)|magenta",
    BLUE: r"dapi|hoechst|\bdna|\bnucle(i|us|ar)\b|bfp|(?<!\d)(350|405)(?!\d)|\bblue",
    GREEN: r"gfp|fitc|cy ?2|neon|calcein|(?<!\d)488(?!\d)|green",
    RED: r"rfp|tritc|cy ?3|cherry|tomato|scarlet|rhod|(?<!\d)(546|555|56[18]|594)(?!\d)|red\b",
    CYAN: r"cfp|turquoise|cerulean|cyan",
    YELLOW: r"yfp|venus|citrine|yellow",
    GREY: r"bright.?field|\b(bf|dic|phase|trans|transmitted|t.?pmt)\b",
}


def channel_colours(names: Sequence[str], stored: Sequence[Colour | None]) -> tuple[Colour, ...]:
    """The file's own, else the customary one of the dye, else one that no other channel has."""
    colours = {c: x for c, x in enumerate(stored[: len(names)]) if x and any(x)}
    if len(names) == 1:
        return (colours.get(0, GREY),)
    if len(set(stored)) == 1:  # one colour for all is a placeholder
        colours = {}
    for channel, name in enumerate(names):
        words = name.lower().replace("_", " ")
        usual = next((x for x, dyes in _CUSTOMARY.items() if re.search(dyes, words)), None)
        if usual and usual not in colours.values():
            colours.setdefault(channel, usual)
    for channel in range(len(names)):
        free = (x for x in _IN_TURN if not any(_are_alike(x, y) for y in colours.values()))
        colours.setdefault(channel, next(free, _IN_TURN[channel % len(_IN_TURN)]))
    return tuple(colours[channel] for channel in range(len(names)))


def _are_alike(first: Colour, second: Colour) -> bool:
    return sum(abs(a - b) for a, b in zip(first, second, strict=True)) < 180
