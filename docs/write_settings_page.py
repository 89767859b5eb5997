"""Write settings.md from the definition of the settings: `python docs/write_settings_page.py`."""

from pathlib import Path
from typing import get_args

from segapp.core.fields import Field, Number
from segapp.core.settings import FIELDS, Mode, Settings

PAGE = Path(__file__).with_name("settings.md")

INTRODUCTION = """\
<!-- Written by write_settings_page.py. -->
# Settings

Each setting is a control in the window, a keyword in Python, a key in a
[recipe](formats.md#recipes-models-and-projects) and a flag: `n_segments` is `--n-segments`.

- `auto` is estimated from the image. The window and `result.settings` show the value used.
- A count larger than the image allows is lowered to what it allows.
- The same image and settings give the same labels on any number of threads.
- Distances d are in Lab units for RGB. Other channels are scaled to about 0..100.
- A model brings its own defaults. A class model ignores the groups Features and Clusters.
- The presets are models in the mode `objects`. Three modes belong to
  [derived layers](measure-per-cell.md#layers-that-are-made-from-others):
  `around` is cells around nuclei, `expansion` a ring, and `pieces` the particles of a class.
"""


def modes_of(field: Field) -> str:
    modes = [
        mode
        for mode in get_args(Mode)
        if any(field.applies(Settings(mode=mode, method=method)) for method in ("kmeans", "ncut"))
    ]
    return "all" if len(modes) == len(get_args(Mode)) else ", ".join(modes)


def page() -> str:
    lines, group = [INTRODUCTION.rstrip()], ""
    for name, field in FIELDS.items():
        if field.group != group:
            group = field.group
            lines += ["", f"## {group}", ""]
            lines += [
                "| Name | In the window | Modes | Default | Values | Effect |",
                "|---" * 6 + "|",
            ]
        unit = f" ({field.unit})" if isinstance(field, Number) and field.unit else ""
        cells = f"`{name}`", field.label, modes_of(field), getattr(Settings, name)
        lines.append(
            "| " + " | ".join(map(str, (*cells, field.allowed() + unit, field.help))) + " |"
        )
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
