"""The `segapp` command. Each subcommand is a module with `define(parser)` and `run(arguments)`."""

import argparse
import gc
import io
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

from segapp.core.errors import SegappError, SettingsError
from segapp.core.version import __version__

COMMANDS = {
    "segment": "write masks for images",
    "report": "write an HTML report of a folder of results",
    "figure": "draw one image of such a folder, for print",
    "teach": "learn a model from images and masks",
    "train": "train or tune a preset's network, with PyTorch",
    "score": "compare masks with true masks",
    "info": "describe an image file",
}


def start() -> None:
    """Run as a program of its own."""
    # The libraries make a great many objects that last. Searching them for garbage at Python's
    # usual pace would take a fifth of a short run.
    gc.set_threshold(700_000)
    status = main()
    gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 all done, 1 some input failed, 2 wrong usage."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe cannot encode every name, or σ
            stream.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0] not in COMMANDS and not Path(words[0]).exists():
        for meant in get_close_matches(words[0], COMMANDS, n=1, cutoff=0.75):
            print(f"segapp: There is no '{words[0]}'. Did you mean '{meant}'?", file=sys.stderr)
            return 2
    name = words.pop(0) if words and words[0] in COMMANDS else "window"
    command = import_module(f"segapp.cli.{name}")
    others = "\n".join(f"  segapp {other:<9}{summary}" for other, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="segapp" if name == "window" else f"segapp {name}",
        description=command.__doc__,
        epilog=f"other commands:\n{others}" if name == "window" else None,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"segapp {__version__}")
    command.define(parser)
    try:
        return int(command.run(parser.parse_intermixed_args(words)))
    except SegappError as error:
        print(f"segapp: {error}", file=sys.stderr)
        return 2 if isinstance(error, SettingsError) else 1
    except KeyboardInterrupt:
        print("segapp: stopped.", file=sys.stderr)
        return 130
