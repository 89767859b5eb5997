"""Write api.md from the public names' docstrings: `python docs/write_api_page.py`."""

import inspect
import re
import textwrap
from collections.abc import Callable
from pathlib import Path

import segapp

PAGE = Path(__file__).with_name("api.md")

INTRODUCTION = """\
<!-- Written by write_api_page.py. -->
# API reference

Every name here is an attribute of `segapp`; anything else is internal and may change.
[Python](python.md) shows them at work. The examples run in a checkout, after
`import numpy as np, segapp`. `segapp.__version__` is the release, as a string.
"""

GROUPS = {
    "Segmenting": ("segment", "segment_series", "analyze", "analyze_folder", "slic", "Settings"),
    "Results": ("Result", "Series", "Analysis"),
    "Images": ("open_image", "Image"),
    "Models": ("teach", "save_model", "load_model", "Model"),
    "Export": ("save_labels", "save_tracks", "save_figure", "write_report"),
    "Errors": ("SegappError",),
}

# A union of types cannot carry a docstring.
MODEL = """\
The type of what `teach` and `load_model` return, for annotations and `isinstance`.

Attributes
----------
settings : Settings
    Those that the model was taught with. They are its defaults in `segment`.
"""

_WIDTH = 100
_HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.M)


def methods_of(kind: type) -> list[Callable[..., object]]:
    """A method is public if its docstring says what it returns."""
    members = (member for name, member in vars(kind).items() if not name.startswith("_"))
    return [m for m in members if inspect.isfunction(m) and "Returns\n" in (m.__doc__ or "")]


def signature(name: str, call: Callable[..., object]) -> str:
    """Without annotations: the docstring names the types more briefly."""
    bare = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(call).parameters.values()
        if parameter.name != "self"
    ]
    line = name + str(inspect.Signature(bare)).replace("'", '"')
    line = line.replace("slice(None, None, None)", "slice(None)")
    return "```py\n" + textwrap.fill(line, _WIDTH, subsequent_indent="    ") + "\n```"


def entries(section: str) -> list[tuple[str, str]]:
    """Each unindented line of a numpydoc section, with the text below it."""
    found = re.findall(r"^(\S.*)((?:\n +.*)*)", section, re.M)
    return [(head, " ".join(text.split())) for head, text in found]


def table(heading: str, section: str) -> str:
    rows = [f"| {heading} | Type | Meaning |", "|---|---|---|"]
    for head, text in entries(section):
        names, _, kind = head.partition(" : ")
        cells = ", ".join(f"`{name}`" for name in names.split(", ")), kind, text
        rows.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(rows)


def markdown(docstring: str) -> list[str]:
    linked = re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", docstring)
    summary, *rest = _HEADING.split(linked)
    blocks = [summary.strip()]
    for heading, section in zip(rest[::2], rest[1::2], strict=True):
        if heading in ("Parameters", "Attributes"):
            blocks.append(table(heading.removesuffix("s"), section))
        elif heading == "Returns":
            returned = [(kind, text) for kind, text in entries(section) if kind != "None"]
            blocks += [f"Returns: {kind}. {text}".strip() for kind, text in returned]
        elif heading == "Examples":
            blocks.append(f"```pycon\n{section.strip()}\n```")
        else:
            raise ValueError(f"The page has no form for the section {heading}.")
    return blocks


def describe(name: str) -> list[str]:
    public, blocks = getattr(segapp, name), [f"### {name}"]
    if inspect.isfunction(public):
        blocks.append(signature(f"segapp.{name}", public))
    blocks += markdown(MODEL if name == "Model" else inspect.getdoc(public) or "")
    for method in methods_of(public) if inspect.isclass(public) else ():
        blocks += [f"#### {name}.{method.__name__}"]
        blocks += [signature(f"{name.lower()}.{method.__name__}", method)]
        blocks += markdown(inspect.getdoc(method) or "")
    return blocks


def page() -> str:
    contents, blocks = ["| Topic | Names |", "|---|---|"], []
    for group, names in GROUPS.items():
        links = ", ".join(f"[`{name}`](#{name.lower()})" for name in names)
        contents.append(f"| {group} | {links} |")
        blocks += [f"## {group}", *(block for name in names for block in describe(name))]
    return "\n\n".join([INTRODUCTION.rstrip(), "\n".join(contents), *blocks]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
