"""Flags that several commands share."""

import argparse
from pathlib import Path

from segapp.core.errors import SegappError, SettingsError
from segapp.core.project import Source
from segapp.core.settings import FIELDS, Settings, flag
from segapp.io.arrays import as_pixel_size
from segapp.io.recipe import load_recipe


def define_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings")
    group.add_argument("--settings", metavar="RECIPE", help="a recipe, which the flags override")
    for name, field in FIELDS.items():
        text = f"{field.help} {field.allowed().capitalize()}; default {getattr(Settings, name)}."
        group.add_argument(flag(name), type=field.parse, metavar="X", help=text.replace("%", "%%"))


def chosen_settings(arguments: argparse.Namespace) -> Settings:
    try:
        base = load_recipe(Path(arguments.settings)) if arguments.settings else Settings()
    except SegappError as error:
        raise SettingsError(str(error)) from None
    given = {name: getattr(arguments, name) for name in FIELDS}
    return base.replace(**{name: value for name, value in given.items() if value is not None})


def define_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument("--scene", type=int, metavar="N", help="only this scene, counted from 0")
    group.add_argument("--axes", help="what the file's axes are, such as TYX or ZCYX")
    group.add_argument(
        "--pixel-size", metavar="UM", help="in micrometres: one number, or Y,X or Z,Y,X"
    )


def chosen_source(path: Path, arguments: argparse.Namespace) -> Source:
    steps = arguments.pixel_size.split(",") if arguments.pixel_size else None
    if steps and len(steps) == 2 and all(step.isdecimal() for step in steps):
        raise SettingsError(
            f"--pixel-size {arguments.pixel_size} is ambiguous. Write {'.'.join(steps)} for one "
            f"number, or {steps[0]}.0,{steps[1]}.0 for Y and X."
        )
    try:
        return Source(path, arguments.scene or 0, arguments.axes, as_pixel_size(steps))
    except SegappError as error:
        raise SettingsError(str(error)) from None
