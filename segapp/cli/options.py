"""Flags that several commands share."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import get_args

from segapp.core.errors import SegappError, SettingsError
from segapp.core.image import Stack
from segapp.core.project import Project, Source
from segapp.core.settings import FIELDS, Settings, flag
from segapp.io.arrays import as_pixel_size
from segapp.io.methods import check_mode, load_method


def define_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings")
    group.add_argument(
        "--settings", metavar="X", help="a recipe or the preset 'nuclei'; flags override it"
    )
    group.add_argument("--model", metavar="FILE", help="a taught model, with its settings")
    for name, field in FIELDS.items():
        text = f"{field.help} {field.allowed().capitalize()}; default {getattr(Settings, name)}."
        group.add_argument(flag(name), type=field.parse, metavar="X", help=text.replace("%", "%%"))


def chosen_method(arguments: argparse.Namespace, base: Project | None = None) -> Project:
    """The settings and model of the flags, over those of `base` unless others are named."""
    project = base or Project()
    if arguments.settings or arguments.model:
        try:
            settings, model = load_method(arguments.settings, arguments.model)
        except SegappError as error:
            raise SettingsError(str(error)) from None
        project = project.with_method(settings, model)
    given = {name: value for name in FIELDS if (value := getattr(arguments, name)) is not None}
    settings = project.settings.replace(**given)
    if idle := [flag(name) for name in given if not FIELDS[name].applies(settings)]:
        print(f"segapp: This mode and method ignore {', '.join(idle)}.", file=sys.stderr)
    if arguments.settings or arguments.model:
        check_mode(settings, project.model)
    return replace(project, settings=settings)


def define_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument("--scene", type=int, metavar="N", help="only this scene, counted from 0")
    group.add_argument("--axes", help="what the file's axes are, such as TYX or ZCYX")
    group.add_argument(
        "--stack", choices=get_args(Stack), default="3d", help="how a Z-stack is taken"
    )
    group.add_argument("--level", type=int, default=0, metavar="N", help="resolution in a pyramid")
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
        return Source(
            path,
            arguments.scene or 0,
            arguments.axes,
            as_pixel_size(steps),
            arguments.stack,
            arguments.level,
        )
    except SegappError as error:
        raise SettingsError(str(error)) from None
