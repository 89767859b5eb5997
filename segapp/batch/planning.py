"""Decide for each image where its files go, and whether they need to be made at all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from segapp.batch.inputs import Input, chosen_channels
from segapp.batch.jobs import Job, Report, RunOptions
from segapp.batch.ledger import Ledger, Origin, Written, folded
from segapp.batch.naming import Outputs, choose_stems, offers, outputs_for
from segapp.batch.records import Record, digest, read_record
from segapp.core.errors import FileError
from segapp.core.layer import LayerSpec
from segapp.core.project import ImageLayer
from segapp.core.version import __version__
from segapp.io.fingerprint import fingerprint
from segapp.io.methods import as_recipe


@dataclass(frozen=True)
class Planned:
    job: Job
    report: Report | None = None
    """If the job need not, or cannot, be run."""
    record: Record | None = None
    is_staged: bool = False
    remark: str = ""

    @property
    def record_path(self) -> Path:
        return self.job.staged_record_path if self.is_staged else self.job.record_path


class Planner:
    def __init__(
        self,
        inputs: Sequence[Input],
        identity: str,
        ledger: Ledger,
        options: RunOptions,
        in_pixels: bool,
    ) -> None:
        self._inputs, self._identity, self._ledger = inputs, identity, ledger
        self._options, self._in_pixels = options, in_pixels
        self._layers = chosen_channels(inputs, ledger.hidden / "channels.json")
        self._sources = [found.entry.source.moved(Path.resolve) for found in inputs]
        self._paths = [source.path for source in self._sources]
        self._path_set = set(self._paths)
        self._has_scenes = any(len(found.scene_names) > 1 for found in inputs)
        self._claims = {folded(w.name): w.origin for w in ledger.present() if w.origin}
        self._by_image: dict[tuple[str, int], list[Written]] = {}
        for written in ledger.present():
            if origin := written.origin:
                key = Path(origin.path).name, origin.scene
                self._by_image.setdefault(key, []).append(written)

    def plan(self) -> list[Planned]:
        images = range(len(self._inputs))
        kept = {image: planned for image in images if (planned := self._kept(image))}
        folder = self._ledger.folder.resolve()
        taken = {
            folded(path.name) for s in self._sources for path in s.paths if path.parent == folder
        }
        taken |= {folded(name) for p in kept.values() for name in p.job.outputs.names}
        rest = [image for image in images if image not in kept]
        stems = choose_stems(
            {image: [origin.stem for origin, _ in self._earlier(image)] for image in rest},
            {image: offers(self._sources[image], self._scene_in_name(image)) for image in rest},
            lambda stem: self._outputs(stem).names,
            self._may_write,
            taken,
        )
        return [kept.get(image) or self._planned(image, stems[image]) for image in images]

    def _scene_in_name(self, image: int) -> int | None:
        found = self._inputs[image]
        scene = found.entry.source.scene
        is_one_of_many = self._options.with_all_scenes and len(found.scene_names) > 1
        return scene if scene or is_one_of_many else None

    def _outputs(self, stem: str) -> Outputs:
        names = [layer.spec.name for layer in self._layers[0]]
        return outputs_for(stem, names, self._options.suffix)

    def _is_of(self, image: int, origin: Origin) -> bool:
        """Whether an earlier file is of this image: at its place, or moved with its contents."""
        found, path, earlier = self._inputs[image], self._paths[image], Path(origin.path)
        source = found.entry.source
        if (origin.scene, bool(origin.files)) != (source.scene, bool(source.group)):
            return False
        if earlier == path:
            return True
        is_copy = (origin.fingerprint, earlier.name) == (found.fingerprint, path.name)
        # A second copy gets its own files, unless there is work on the first to go by.
        has_left = not earlier.exists() or (bool(origin.owner) and earlier not in self._path_set)
        return is_copy and has_left

    def _earlier(self, image: int) -> list[tuple[Origin, str]]:
        """Where earlier files of an image came from, with their names; this project's first."""
        key = self._paths[image].name, self._inputs[image].entry.source.scene
        known = [(w.origin, w.name) for w in self._by_image.get(key, ()) if w.origin]
        ours = [(origin, name) for origin, name in known if self._is_of(image, origin)]
        return sorted(ours, key=lambda pair: pair[0].owner != self._identity)

    def _may_write(self, image: int, name: str) -> bool:
        """Another image's file stays, and so does one with another project's work in it."""
        claim = self._claims.get(folded(name))
        return claim is None or (self._is_of(image, claim) and claim.owner in ("", self._identity))

    def _others_work(self, image: int) -> list[tuple[Origin, str]]:
        return [
            (o, name) for o, name in self._earlier(image) if o.owner not in ("", self._identity)
        ]

    def _kept(self, image: int) -> Planned | None:
        """Someone's work on an image stands for it, if it was done with this run's method."""
        found = self._inputs[image]
        if found.has_work or any(o.owner == self._identity for o, _ in self._earlier(image)):
            return None
        for origin, name in self._others_work(image):
            job = self._job(image, origin.stem)
            record = read_record(job.record_path)
            if origin.fingerprint != found.fingerprint or not record:
                continue
            if record.method == job.record.method and _is_intact(record, job.folder):
                message = (
                    f"{job.folder / name} was corrected by hand or approved, and is kept as it is."
                )
                return Planned(job, Report("kept", message, record.count, record.doubt), record)
        return None

    def _planned(self, image: int, stem: str) -> Planned:
        job, remark = self._job(image, stem), ""
        if others := [n for o, n in self._others_work(image) if n.endswith(self._options.suffix)]:
            remark = (
                f"{job.folder / others[0]} was corrected by hand or approved in another run, and "
                f"is left as it is. The tables describe {job.outputs.names[0]}, which lacks that "
                "work."
            )
        for is_staged, path in (False, job.record_path), (True, job.staged_record_path):
            record = read_record(path)
            folder = job.stage if is_staged else job.folder
            if record and record.key == job.record.key and _is_intact(record, folder):
                report = Report("unchanged", remark, record.count, record.doubt)
                return Planned(job, report, record, is_staged)
        try:
            for name in job.outputs.names:
                self._ledger.check_free(name)
        except FileError as error:
            return Planned(job, Report("failed", str(error)))
        return Planned(job, remark=remark)

    def _job(self, image: int, stem: str) -> Job:
        found, layers, options = self._inputs[image], self._layers[image], self._options
        layers = tuple(replace(layer, spec=_as_segmented(layer.spec)) for layer in layers)
        source, outputs = self._sources[image], self._outputs(stem)
        # An earlier run's figures and tracks are made again, or they would be of another mask.
        figures = {
            layer: name
            for layer, name in outputs.figures.items()
            if options.with_figure or self._ledger.is_ours(name)
        }
        tracks = {
            (layer, kind): name
            for (layer, kind), name in outputs.tracks.items()
            if (kind in options.tracks and found.frame_count > 1) or self._ledger.is_ours(name)
        }
        outputs = replace(outputs, figures=figures, tracks=tracks)
        scene_name = found.scene_names[source.scene] if self._has_scenes else None
        owner = self._identity if found.has_work else ""
        method = digest(
            as_recipe([_as_segmented(layer.spec) for layer in found.layers]),
            (source.grid, source.pixel_size_um, self._in_pixels, scene_name),
            *([found.channel_names] if source.channel_names or source.group else []),
            *([typed] if any(typed := (source.z_step, source.frame_interval_s)) else []),
        )
        key = digest(
            method,
            (__version__, found.fingerprint, source.name, outputs, owner, found.entry.area),
            (options.tile, options.for_napari),
            *(part for layer in layers for part in _work_in(layer)),
        )
        origin = Origin(str(source.path), source.scene, found.fingerprint, stem, owner)
        origin = replace(origin, guessed_axis=source.guessed_axis, axes=source.axes)
        if source.group:
            origin = replace(origin, files=list(map(str, source.paths)), shape=source.group.shape)
        return Job(
            source,
            found.entry.area,
            layers,
            options,
            self._in_pixels,
            scene_name,
            self._ledger.folder,
            outputs,
            origin,
            Record(method, key),
        )


def _as_segmented(spec: LayerSpec) -> LayerSpec:
    """A gate that drops nothing is left to the run's tables, so moving it redoes no image."""
    return replace(spec, gates=tuple(gate for gate in spec.gates if gate.drop))


def _work_in(layer: ImageLayer) -> list[object]:
    """All of a layer that its recipe does not say."""
    parts: list[object] = [layer.spec.settings.channels, layer.spec.class_names, layer.is_approved]
    for edit in layer.edits:
        parts += [(edit.t, edit.corner, edit.pins.shape, edit.by_hand), edit.pins.data]
    for t, mask in sorted(layer.saved.items()):
        parts += [t, mask.labels.data]
    return [*parts, *layer.links]


def _is_intact(record: Record, folder: Path) -> bool:
    return all(
        (folder / name).exists() and fingerprint(folder / name) == known
        for name, known in record.files.items()
    )
