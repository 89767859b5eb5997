"""Flags that several commands share."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import get_args

from segapp.cli.meter import tell
from segapp.core.derived import as_channel_names
from segapp.core.errors import SegappError, SettingsError
from segapp.core.image import Stack
from segapp.core.layer import LayerSpec
from segapp.core.project import Project
from segapp.core.settings import FIELDS, Settings, flag
from segapp.core.source import Source
from segapp.io.arrays import as_frame_interval, as_pixel_size, as_z_step
from segapp.io.methods import check_mode, load_channel_names, load_layers
from segapp.io.opening import guessed


def define_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings")
    group.add_argument("--settings", metavar="X", help="a recipe, or nuclei, cells or particles")
    group.add_argument("--model", metavar="FILE", help="a taught model, with its settings")
    for name, field in FIELDS.items():
        text = f"{field.help} {field.allowed().capitalize()}; default {getattr(Settings, name)}."
        group.add_argument(flag(name), type=field.parse, metavar="X", help=text.replace("%", "%%"))


def chosen_layers(arguments: argparse.Namespace, project: Project) -> Project:
    """A project with the recipe or model of the flags, and their settings in its layers."""
    is_named = bool(arguments.settings or arguments.model)
    if is_named:
        try:
            layers = load_layers(arguments.settings, arguments.model)
            if arguments.channel_names is None:  # a recipe's names count as that flag
                arguments.channel_names = load_channel_names(arguments.settings) or None
        except SegappError as error:
            raise SettingsError(str(error)) from None
        project = project.with_recipe(layers)
    given = {name: value for name in FIELDS if (value := getattr(arguments, name)) is not None}
    # A flag that suits the nuclei would mislead their foci, so it goes to those only if it must.
    segmented = [layer.settings for layer in project.layers if layer.traits.is_cut]
    rest = {n: v for n, v in given.items() if not any(FIELDS[n].applies(s) for s in segmented)}
    specs = tuple(x.with_settings(**(given if x.traits.is_cut else rest)) for x in project.layers)
    if idle := [flag(n) for n in given if not any(FIELDS[n].applies(s.settings) for s in specs)]:
        tell(f"This mode and method ignore {', '.join(idle)}.")
    for spec in specs if is_named else ():
        check_mode(spec)
    return replace(project, layers=specs)


def chosen_method(arguments: argparse.Namespace, base: LayerSpec | None = None) -> LayerSpec:
    """For a command that works on one layer."""
    first, *others = chosen_layers(arguments, Project(layers=(base or LayerSpec(),))).layers
    if others:
        raise SettingsError(f"{arguments.settings} has several layers, and this command takes one.")
    return first


def define_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument("--scene", type=int, metavar="N", help="only this scene, counted from 0")
    group.add_argument("--axes", help="what the file's axes are, such as TYX or ZCYX")
    group.add_argument(
        "--stack", choices=get_args(Stack), help="how a Z-stack is taken; default 3d"
    )
    group.add_argument("--level", type=int, metavar="N", help="resolution in a pyramid")
    group.add_argument(
        "--channel-names", metavar="A,B", help="a name for each channel, such as DAPI,GFP"
    )
    group.add_argument(
        "--pixel-size", metavar="UM", help="in micrometres: one number, or Y,X or Z,Y,X"
    )
    group.add_argument(
        "--z-step", metavar="PIXELS", help="in pixel widths, in place of the estimate"
    )
    group.add_argument("--frame-interval", metavar="SECONDS", help="in place of the file's")


def chosen_source(path: Path, arguments: argparse.Namespace, base: Source | None = None) -> Source:
    """How the flags say that a file is read, over what `base` says."""
    steps = arguments.pixel_size.split(",") if arguments.pixel_size else None
    if steps and len(steps) == 2 and all(step.isdecimal() for step in steps):
        raise SettingsError(
            f"--pixel-size {arguments.pixel_size} is ambiguous. Write {'.'.join(steps)} for one "
            f"number, or {steps[0]}.0,{steps[1]}.0 for Y and X."
        )
    try:
        size = as_pixel_size(steps)
        given = {name: getattr(arguments, name) for name in ("scene", "axes", "stack", "level")}
        if arguments.z_step is not None:
            given["z_step"] = as_z_step(arguments.z_step)
        if arguments.frame_interval is not None:
            given["frame_interval_s"] = as_frame_interval(arguments.frame_interval)
    except SegappError as error:
        raise SettingsError(str(error)) from None
    given = {name: value for name, value in given.items() if value is not None}
    if names := as_channel_names(arguments.channel_names):
        given["channel_names"] = names
    source = replace(base or Source(path), **given)
    source = source.with_pixel_size(size) if size else source
    return source if base else guessed(source)
