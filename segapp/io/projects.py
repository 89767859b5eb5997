"""Project files."""

import math
import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

from segapp.core.arrangement import Arrangement
from segapp.core.derived import as_channel_names
from segapp.core.edits import UNTOUCHED, Edit, Outline
from segapp.core.gates import gates_from
from segapp.core.labels import PackedLabels
from segapp.core.layer import ClassStyle, LayerSpec, Sources
from segapp.core.links import LinkEdit, Sighting
from segapp.core.model import Model
from segapp.core.project import Entry, Project, SavedMask
from segapp.core.relations import in_order
from segapp.core.settings import Mode, Settings
from segapp.core.source import Group, Source
from segapp.io.archive import Arrays, Kind, read_archive, write_archive
from segapp.io.arrays import as_frame_interval, as_z_step
from segapp.io.migrations import pack_labels, project_1_to_2
from segapp.io.models import pack_model, unpack_model
from segapp.io.verifying import relocated

SUFFIX = ".segapp"
_PROJECT = Kind("project", 32 << 30, {1: project_1_to_2})


def save_project(path: Path, project: Project) -> None:
    def describe(arrays: Arrays) -> dict[str, Any]:
        return _Packer(project, path.absolute().parent, arrays).content()

    write_archive(path, _PROJECT, describe, project.files)


def load_project(path: Path) -> Project:
    folder = path.absolute().parent
    project = read_archive(path, _PROJECT, lambda c, arrays: _Unpacker(c, folder, arrays).project)
    return relocated(project, folder)


class _Packer:
    def __init__(self, project: Project, folder: Path, arrays: Arrays) -> None:
        self._project, self._folder, self._arrays = project, folder, arrays
        self._models: dict[Model, int] = {}

    def content(self) -> dict[str, Any]:
        project = self._project
        content = {
            "identity": project.identity,
            "layers": [self._layer(layer) for layer in project.layers],
            "spare_models": [self._model(model) for model in project.spare_models],
            "images": [self._entry(entry) for entry in project.entries],
            "channel_names": project.channel_names,
            "arrangement": {
                **vars(arrangement := project.arrangement),
                "inputs": [self._place(name) for name in arrangement.inputs],
                "sheet": arrangement.sheet and self._place(arrangement.sheet),
            },
        }
        return content | {"models": [pack_model(model, self._arrays) for model in self._models]}

    def _model(self, model: Model | None) -> int | None:
        return self._models.setdefault(model, len(self._models)) if model else None

    def _layer(self, layer: LayerSpec) -> dict[str, Any]:
        return {
            "name": layer.name,
            "settings": layer.settings.as_dict(),
            "model": self._model(layer.model),
            "classes": [asdict(style) for style in layer.classes],
            "sources": asdict(layer.sources),
            "gates": {gate.name: gate.as_dict() for gate in layer.gates},
        }

    def _place(self, path: Path) -> dict[str, str]:
        path, folder = path.absolute(), self._folder
        # Windows has no relative path from one drive to another.
        relative = Path(os.path.relpath(path, folder)) if path.anchor == folder.anchor else path
        return {
            "path": relative.as_posix(),
            **({"last_seen": path.as_posix()} if ".." in relative.parts else {}),
        }

    def _entry(self, entry: Entry) -> dict[str, Any]:
        source, group = entry.source, entry.source.group
        return {
            **vars(source),
            **self._place(source.path),
            "group": group and {**vars(group), "paths": list(map(self._place, group.paths))},
            "fingerprint": entry.fingerprint,
            "area": [asdict(outline) for outline in entry.area],
            "approved": [self._layer(layer) for layer in entry.approved],
            "work": {
                layer.name: self._work(entry, layer.name)
                for layer in self._project.layers
                if layer.name in entry.work
            },
            "set_aside": [self._entry(other) for other in entry.set_aside],
        }

    def _work(self, entry: Entry, name: str) -> dict[str, Any]:
        """Only masks that still hold are kept."""
        arrays = self._arrays
        return {
            "edits": [
                {**vars(edit), "pins": pack_labels(edit.pins, arrays)}
                for edit in entry.work[name].edits
            ],
            "links": [asdict(edit) for edit in entry.work[name].links],
            "masks": {
                t: {
                    "labels": pack_labels(mask.labels, arrays),
                    "doubts": None if mask.doubts is None else arrays.add(mask.doubts),
                    "used": dict(mask.used),
                    "included_edits": mask.included_edits,
                }
                for t, mask in self._project.layer_on(entry, name).saved.items()
            },
        }


class _Unpacker:
    """Whatever does not fit raises an error, which the archive reports as damage."""

    def __init__(self, content: dict[str, Any], folder: Path, arrays: Arrays) -> None:
        self._folder, self._arrays = folder, arrays
        self._models = [unpack_model(model, arrays) for model in content["models"]]
        self._bare = Project(
            layers=tuple(map(self._layer, content["layers"])),
            spare_models=tuple(self._models[index] for index in content["spare_models"]),
            identity=str(content["identity"]),
            arrangement=self._arrangement(content.get("arrangement", {})),
            channel_names=as_channel_names(content.get("channel_names")),
        )
        if not content["images"]:
            raise ValueError("it names no image")
        self.project = replace(self._bare, entries=tuple(map(self._entry, content["images"])))

    def _layer(self, layer: dict[str, Any]) -> LayerSpec:
        return LayerSpec(
            layer["name"],
            Settings().replace(**layer["settings"]),
            None if layer["model"] is None else self._models[layer["model"]],
            tuple(
                ClassStyle(str(style["name"]), style["colour"] and tuple(style["colour"]))
                for style in layer["classes"]
            ),
            Sources(**layer.get("sources", {})),
            gates_from(layer.get("gates", {})),
        )

    def _path(self, place: dict[str, Any]) -> Path:
        path = Path(os.path.normpath(self._folder / place["path"]))
        if not path.exists() and Path(place.get("last_seen", path)).exists():
            return Path(place["last_seen"])  # the project has moved
        return path

    def _arrangement(self, stored: dict[str, Any]) -> Arrangement:
        return Arrangement(
            tuple(map(self._path, stored.get("inputs", ()))),
            bool(stored.get("subfolders")),
            str(stored.get("pattern", "")),
            self._path(stored["sheet"]) if stored.get("sheet") else None,
        )

    def _group(self, stored: dict[str, Any]) -> Group:
        t, z, c = map(int, stored["shape"])
        paths, names = tuple(map(self._path, stored["paths"])), stored["channel_names"]
        if min(t, z, c) < 1 or not 1 < len(paths) == t * z * c or len(names) not in (0, c):
            raise ValueError("a group of files is malformed")
        return Group(paths, (t, z, c), tuple(map(str, names)))

    def _source(self, image: dict[str, Any]) -> Source:
        group = self._group(image["group"]) if image.get("group") else None
        return Source(
            group.paths[0] if group else self._path(image),
            int(image["scene"]),
            image["axes"],
            image["pixel_size_um"] and tuple(image["pixel_size_um"]),
            image["stack"],
            int(image["level"]),
            as_channel_names(image.get("channel_names")),
            group,
            str(image.get("title", "")),
            image["guessed_axis"] if image.get("guessed_axis") in ("Z", "T") else "",
            as_z_step(step) if (step := image.get("z_step")) else None,
            as_frame_interval(seconds) if (seconds := image.get("frame_interval_s")) else None,
        )

    def _entry(self, image: dict[str, Any]) -> Entry:
        entry = Entry(
            self._source(image),
            str(image["fingerprint"]),
            tuple(
                Outline(tuple((float(y), float(x)) for y, x in o["points"]), bool(o["include"]))
                for o in image["area"]
            ),
            approved=tuple(map(self._layer, image["approved"])),
            set_aside=tuple(map(self._entry, image["set_aside"])),
        )
        for spec in in_order(self._bare.layers):  # a derived mask was made from the others' work
            if stored := image["work"].get(spec.name):
                entry = entry.with_work(
                    spec.name,
                    edits=tuple(map(self._edit, stored["edits"])),
                    links=tuple(map(_link, stored.get("links", ()))),
                    saved={int(t): self._mask(mask) for t, mask in stored["masks"].items()},
                    saved_from=self._bare.layer_on(entry, spec.name).inputs,
                )
        return entry

    def _edit(self, edit: dict[str, Any]) -> Edit:
        corner = tuple(map(int, edit["corner"]))
        if edit["mode"] not in get_args(Mode) or len(corner) != 3 or min(corner) < 0:
            raise ValueError("an edit is malformed")
        pins = self._labels(edit["pins"], UNTOUCHED)
        return Edit(edit["mode"], int(edit["t"]), corner, pins, bool(edit["by_hand"]))

    def _mask(self, mask: dict[str, Any]) -> SavedMask:
        labels = self._labels(mask["labels"], 0)
        doubts = None if mask["doubts"] is None else self._arrays[mask["doubts"]].astype(float)
        if doubts is not None and doubts.shape != (labels.largest,):
            raise ValueError("a mask is malformed")
        checked = Settings().replace(**mask["used"])
        used = {name: getattr(checked, name) for name in mask["used"]}
        return SavedMask(labels, doubts, used, int(mask["included_edits"]))

    def _labels(self, stored: dict[str, Any], least: int) -> PackedLabels:
        depth, height, width = shape = tuple(map(int, stored["shape"]))
        runs = PackedLabels(shape, 0, data := self._arrays[stored["runs"]].tobytes()).runs()
        size, largest = math.prod(shape), int(runs.values.max())
        is_tiled_by_runs = runs.ends[-1] == size and runs.lengths.min() > 0
        is_in_range = least <= runs.values.min() and largest <= size + 2**16
        if not (is_tiled_by_runs and is_in_range and min(depth, height, width) > 0):
            raise ValueError("a mask is malformed")
        return PackedLabels(shape, max(largest, 0), data)


def _link(edit: dict[str, Any]) -> LinkEdit:
    places = [(int(t), *map(float, point)) for t, point in edit["sightings"]]
    if len(places) != {"unlink": 1, "link": 2, "divide": 3}[edit["kind"]]:
        raise ValueError("a link is malformed")
    return LinkEdit(edit["kind"], tuple(Sighting(int(t), (z, y, x)) for t, z, y, x in places))
