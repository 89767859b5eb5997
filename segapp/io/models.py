"""Model files, and the presets that come with segapp."""

import dataclasses
import hashlib
import json
import os
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from segapp.core.errors import SettingsError
from segapp.core.model import ClassModel, Forest, Model, Network, NetworkModel, ObjectModel, Subject
from segapp.core.settings import Settings
from segapp.engine.evidence.objects.network.architecture import CONVOLUTIONS
from segapp.io.archive import Arrays, Kind, read_archive, write_archive

SUFFIX = ".segmodel"
PRESETS: tuple[Subject, ...] = get_args(Subject)
_FORMAT_1 = Kind("model", 256 << 20)
# Format 2 adds networks, and class models that refine their rims.
_MODEL = replace(_FORMAT_1, migrations={1: lambda content, arrays: content})


def save_model(path: str | os.PathLike[str], model: Model) -> None:
    """Write a taught model, with its settings, as plain data.

    Parameters
    ----------
    path : path
        Ends in .segmodel.
    model : Model
        From `teach` or `load_model`.

    Returns
    -------
    None

    Examples
    --------
    >>> strokes = np.pad([[1, 2]], 20)
    >>> segapp.save_model("a.segmodel", segapp.teach([strokes * 9.0], [strokes], "classes"))
    """
    if not isinstance(model, Model):
        raise SettingsError(f"save_model takes a model from teach or load_model, not {model!r}.")
    kind = _FORMAT_1 if _is_of_format_1(model) else _MODEL
    write_archive(Path(path), kind, partial(pack_model, model))


def _is_of_format_1(model: Model) -> bool:
    if isinstance(model, ClassModel):
        return not model.refines_rims
    return isinstance(model, ObjectModel)


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model that `save_model`, `segapp teach` or the window wrote.

    Parameters
    ----------
    path : path
        Of a .segmodel file.

    Returns
    -------
    Model
        For `segment(..., model=model)`.

    Examples
    --------
    >>> strokes = np.pad([[1, 2]], 20)
    >>> segapp.save_model("a.segmodel", segapp.teach([strokes * 9.0], [strokes], "classes"))
    >>> segapp.load_model("a.segmodel").settings.mode
    'classes'
    """
    return read_archive(Path(path), _MODEL, unpack_model)


@cache
def preset(name: str) -> NetworkModel:
    model = load_model(Path(__file__).parents[1] / "presets" / f"{name}{SUFFIX}")
    assert isinstance(model, NetworkModel)
    return model


@lru_cache(maxsize=4)
def preset_name(model: Model | None) -> str | None:
    """The preset that a model is, also after a trip through a project file."""
    if isinstance(model, NetworkModel) and digest(preset(model.subject)) == digest(model):
        return model.subject
    return None


@lru_cache(maxsize=8)
def digest(model: Model) -> str:
    """The same for models that give the same labels."""
    arrays, hashed = Arrays(), hashlib.sha256()
    hashed.update(json.dumps(pack_model(model, arrays)).encode())
    for array in arrays.added.values():
        hashed.update(array.tobytes())
    return hashed.hexdigest()[:16]


def pack_model(model: Model, arrays: Arrays) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return arrays.add(value)
        if dataclasses.is_dataclass(value):
            return {f.name: plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
        return list(map(plain, value)) if isinstance(value, tuple) else value

    content: dict[str, Any] = plain(model)
    if _is_of_format_1(model):  # as it was written, so that it keeps its digest
        content.pop("refines_rims", None)
    return content


def unpack_model(content: dict[str, Any], arrays: Arrays) -> Model:
    """Every index and shape is checked here, because the kernels trust them."""
    settings = Settings().replace(**content["settings"])
    if "subject" in content:
        return _network_model(content, arrays, settings)
    from segapp.engine.evidence.classes.views import FEATURES_PER_CHANNEL
    from segapp.engine.evidence.objects.perceptron.patches import LINK_FEATURES, PLACE_FEATURES

    if settings.mode == "objects":
        return ObjectModel(
            settings,
            _network(content["foreground"], arrays, PLACE_FEATURES),
            _network(content["links"], arrays, LINK_FEATURES),
            content["blobs"] and _network(content["blobs"], arrays, PLACE_FEATURES),
        )
    ids, names = tuple(map(int, content["ids"])), tuple(map(str, content["channel_names"]))
    ranges = tuple((float(low), float(high)) for low, high in content["ranges"])
    _require(settings.mode == "classes" and 0 < min(ids) <= max(ids) < 2**16, "its classes")
    _require(len(ranges) == len(names) and all(low < high for low, high in ranges), "its channels")
    forest = _forest(content["forest"], arrays, FEATURES_PER_CHANNEL * len(names), len(ids))
    is_colour, dtype = bool(content["is_colour"]), str(content["dtype"])
    class_names, refines = tuple(map(str, content["names"])), bool(content.get("refines_rims"))
    return ClassModel(settings, forest, ids, names, is_colour, dtype, ranges, class_names, refines)


def _network_model(content: dict[str, Any], arrays: Arrays, settings: Settings) -> NetworkModel:
    weights, biases = (
        tuple(np.ascontiguousarray(arrays[name], np.float32) for name in content[part])
        for part in ("weights", "biases")
    )
    for step, weight, bias in zip(CONVOLUTIONS, weights, biases, strict=True):
        _require((weight.shape, bias.shape) == (step.shape, (step.outputs,)), "its layers")
        _require(np.isfinite(weight).all() and np.isfinite(bias).all(), "its weights")
    _require(content["subject"] in get_args(Subject) and settings.mode == "objects", "its settings")
    usual = content.get("usual_diameter") and float(content["usual_diameter"])
    _require(usual is None or 0 < usual < 1e5, "its sizes")
    return NetworkModel(settings, content["subject"], weights, biases, usual)


def _network(content: dict[str, Any], arrays: Arrays, inputs: int) -> Network:
    weights, biases = (
        tuple(arrays[n].astype(np.float32) for n in content[k]) for k in ("weights", "biases")
    )
    for matrix, bias in zip(weights, biases, strict=True):
        _require(
            matrix.shape == (inputs, *bias.shape) and np.isfinite(matrix + bias).all(), "its layers"
        )
        inputs = len(bias)
    _require(inputs == 1, "its layers")
    return Network(weights, biases)


def _forest(content: dict[str, Any], arrays: Arrays, inputs: int, classes: int) -> Forest:
    roots, children, features = (
        np.ascontiguousarray(arrays[content[k]], np.int32)
        for k in ("roots", "children", "features")
    )
    thresholds, votes = (
        np.ascontiguousarray(arrays[content[k]], np.float32) for k in ("thresholds", "votes")
    )
    size = len(features)
    shapes = children.shape, features.shape, thresholds.shape, votes.shape, roots.ndim
    _require(shapes == ((size, 2), (size,), (size,), (size, classes), 1), "its trees")
    leads_on = ((children > np.arange(size)[:, None]) & (children < size)).all(1)
    _require(
        (leads_on | (children == 0).all(1)).all() and 0 <= roots.min() <= roots.max() < size,
        "its trees",
    )
    _require(
        0 <= features.min() <= features.max() < inputs and (votes.sum(1) > 0).all(), "its trees"
    )
    return Forest(roots, children, features, thresholds, votes)


def _require(holds: object, part: str) -> None:
    if not holds:
        raise ValueError(f"{part} do not fit together")
