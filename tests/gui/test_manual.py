"""The manual and the guide name the commands as the window does."""

import html
import re
from pathlib import Path

from segapp.gui.commands.help import GUIDE

ROOT = Path(__file__).parents[2]


def paths_in(menu, place=()):
    """Hidden commands too, such as those that wait for a film or a run."""
    for action in menu.actions():
        path = (*place, action.text().replace("&", "").removesuffix("…"))
        yield " > ".join(path)
        if submenu := action.menu():
            submenu.aboutToShow.emit()
            yield from paths_in(submenu, path)


def test_every_menu_path_in_the_manual_exists(user):
    paths = set(paths_in(user.window.menuBar()))
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"), GUIDE):
        text = re.sub("`.*?`", "", page.read_text("utf-8"))
        text = html.unescape(re.sub("</?b>", "**", text))
        named = {" ".join(bold.split()) for bold in text.split("**")[1::2]}
        assert {name for name in named if " > " in name} - paths == set(), page.name
