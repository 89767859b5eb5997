"""The icons, as SVG on a grid of 24 pixels. `icons` gives them their stroke and their colour."""


def _line(path: str) -> str:
    return f'<path d="{path}"/>'


def _tinted(path: str) -> str:
    return f'<path d="{path}" fill="currentColor" fill-opacity=".3"/>'


def _solid(path: str) -> str:
    return f'<path d="{path}" fill="currentColor" stroke="none"/>'


def _circle(x: float, y: float, radius: float) -> str:
    return _oval(x, y, radius, radius)


def _oval(x: float, y: float, across: float, down: float) -> str:
    half = f"a{across} {down} 0 1 0"
    return f"M{x - across} {y}{half} {2 * across} 0{half} {-2 * across} 0z"


_FRAME = "M6 4h12a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z"
_CORNERS = "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4"

DRAWINGS = {
    # Commands
    "open": _line(_FRAME + "M4 17l5-5 4 4 2-2 5 4") + _solid(_circle(15, 9, 1.6)),
    "folder": _line("M3 7a2 2 0 0 1 2-2h4l2 3h8a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z"),
    "save": _line(
        "M6 4h10l4 4v10a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM8 4v4h6M8 20v-7h8v7"
    ),
    "undo": _line("M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-4"),
    "redo": _line("M16 5l4 4-4 4M20 9H10a5 5 0 0 0 0 10h4"),
    "run": _tinted("M7 5l12 7-12 7z"),
    "pause": _tinted("M7 5h3v14H7zM14 5h3v14h-3z"),
    "export": _line("M12 15V4M8 8l4-4 4 4M4 14v4a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-4"),
    "search": _line(_circle(10.5, 10.5, 6.5) + "M15.5 15.5L20 20"),
    "results": _line("M4 4v16h16M9 16v-4M13 16V6M17 16V9"),
    "add": _line("M12 5v14M5 12h14"),
    "remove": _line("M5 12h14"),
    "close": _line("M6 6l12 12M18 6L6 18"),
    "reset": _line("M4 4v5h5M4.5 9A8 8 0 1 1 4.3 14"),
    "expand": _line("M9 6l6 6-6 6"),
    "collapse": _line("M6 9l6 6 6-6"),
    "up": _line("M6 15l6-6 6 6"),
    "approve": _line("M5 13l4.5 4.5L19 7"),
    "sheet": _line("M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z"),
    "contrast": _line(_circle(12, 12, 8)) + _solid("M12 4a8 8 0 0 1 0 16z"),
    "adjust": _line("M4 8h8M18 8h2M4 16h2M12 16h8" + _circle(15, 8, 2.5) + _circle(9, 16, 2.5)),
    "eye": _line("M2.5 12C7 4 17 4 21.5 12 17 20 7 20 2.5 12z" + _circle(12, 12, 2.5)),
    "note": _line(_circle(12, 12, 9) + "M12 11v5") + _solid(_circle(12, 7.8, 1.1)),
    "warning": _line("M12 4l9.5 16h-19zM12 10v4") + _solid(_circle(12, 17, 1.1)),
    # What there is to find
    "nuclei": _tinted(_oval(7.5, 8, 4.5, 3.7) + _oval(17.5, 10.5, 3.2, 4) + _oval(10, 18, 4, 3)),
    "cells": _line("M4 8l7-5 8 3 2 8-6 7-10-3z") + _tinted(_circle(12, 12, 3)),
    "particles": _tinted("M3 7l4-4 5 3-1 5-6 1zM16 7l4-1 1 5-4 1zM10 16l5-1 3 3-2 3H11z"),
    "spots": _line(_circle(12, 12, 9))
    + _solid("".join(_circle(x, y, 1.4) for x, y in ((9, 8), (15.5, 10), (8, 14), (13.5, 16)))),
    "objects": _tinted(_circle(8, 8, 4.5) + "M13 14h8v7h-8z"),
    "classes": _line(_FRAME)
    + _tinted("M4 13c5-5 9 4 16-2v7a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2z")
    + _solid(_circle(14.5, 8, 1.8)),
    "regions": _line(_FRAME + "M11 4l-1 7-6 2M10 11l5 3 5-4M15 14l-2 6"),
    # Tools
    "move": _line("M6 3.5v15l4.2-3.8 2.6 5.8 2.6-1.2-2.6-5.7H18.5z"),
    "split": _line(_circle(6, 6.5, 2.7) + _circle(6, 17.5, 2.7) + "M8.2 8.2L20 19M8.2 15.8L20 5"),
    "join": _tinted("M12 8a5.8 5.8 0 1 0 0 8 5.8 5.8 0 1 0 0-8z"),
    "new object": _line(_circle(12, 12, 8.5) + "M12 8v8M8 12h8"),
    "delete": _line("M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5"),
    "finer": _line(_FRAME + "M12 4v16M4 12h16M16 12v8M12 16h8"),
    "coarser": _line(_FRAME + "M7 12h3M8.5 9.5L11 12l-2.5 2.5M17 12h-3M15.5 9.5L13 12l2.5 2.5"),
    "assign": _line("M8 3l9 9-7 7-7-7 7-7M3.5 12H17")
    + _tinted("M19.5 15c3 4 1.5 5.5 0 5.5s-3-1.5 0-5.5z"),
    "wand": _line("M4 20l10-10M16 2.5v3M21.5 8h-3M20 4l-1.5 1.5M19.5 12.5l-1-1M11.5 4.5l1 1"),
    "brush": _line("M10 13l8-9a1.6 1.6 0 0 1 2.5 2L12 15")
    + _tinted("M10 13c-5 0-3 5-7 6.5 4 2 10 1 9-4.5z"),
    "snap brush": _line("M13 10l5-6a1.6 1.6 0 0 1 2.5 2L15 12")
    + _tinted("M4 13l5-3 5 3v5l-5 3-5-3z"),
    "eraser": _line("M8 20l-4.5-4.5L14 5l7 7-8 8M8 20h12") + _tinted("M8.5 10.5L14 5l7 7-5.5 5.5z"),
    "link": _line("M10 7l2-2a4.5 4.5 0 0 1 7 7l-2 2M14 17l-2 2a4.5 4.5 0 0 1-7-7l2-2M9 15l6-6"),
    "unlink": _line(
        "M11 6l1-1a4.5 4.5 0 0 1 7 7l-1 1M13 18l-1 1a4.5 4.5 0 0 1-7-7l1-1M7 3v2.5M3 7h2.5"
        "M17 21v-2.5M21 17h-2.5"
    ),
    "divide": _line("M8 11l7-4M8 13l7 4")
    + _tinted(_circle(5.5, 12, 2.7) + _circle(18, 6, 2.7) + _circle(18, 18, 2.7)),
    "diameter": _line("M3 16L16 3l5 5L8 21zM7 12l2 2M10 9l2 2M13 6l2 2"),
    "include": _line(_CORNERS) + _tinted(_circle(12, 12, 4)),
    "exclude": _line(_CORNERS + "M9 9l6 6M15 9l-6 6"),
}
