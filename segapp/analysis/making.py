"""The layers of a frame, from what they need. The window, Python and runs all come through here."""

from collections.abc import Iterator, Mapping, Sequence

from segapp.analysis.deriving import Derivation
from segapp.analysis.frame import Frame
from segapp.analysis.parallel import Workers
from segapp.analysis.result import Result
from segapp.analysis.segmentation import Segmentation
from segapp.core.boxes import Box, overlap
from segapp.core.errors import ImageError
from segapp.core.project import ImageLayer
from segapp.core.relations import in_order
from segapp.engine.cache import StageCache


def segmentation_of(
    frame: Frame,
    layer: ImageLayer,
    box: Box | None = None,
    cache: StageCache | None = None,
    workers: Workers | None = None,
    made: Mapping[str, Result] | None = None,
) -> Segmentation:
    """Of the whole frame, unless a `box` is given. `made` holds the layers that it needs."""
    spec, edits, saved = layer.spec, layer.edits_at(frame.t), layer.saved.get(frame.t)
    if not spec.traits.is_cut and frame.image.sizes["T"] > 1:
        saved = None  # linking may have mended the layers that it was made from
    fits = all(overlap(edit.box, frame.box) == edit.box for edit in edits)
    if not fits or (saved and saved.labels.shape != frame.shape):
        raise ImageError(f"The corrections of {frame.image.name} were made at another size.")
    included = edits[: saved.included_edits] if saved else ()
    common = frame, spec, box or frame.box, cache or StageCache(), workers or Workers()
    if spec.traits.is_cut:
        return Segmentation(*common, saved, included)
    return Derivation(*common, saved, included, {name: (made or {})[name] for name in spec.needs})


def make_layers(
    frame: Frame,
    layers: Sequence[ImageLayer],
    workers: Workers | None = None,
    in_pixels: bool = False,
    known: Mapping[str, Result] | None = None,
) -> Iterator[tuple[str, Result]]:
    """Each after those that it is made from. `known` holds results that need not be made again."""
    by_name, cache, made = {x.spec.name: x for x in layers}, StageCache(), dict(known or {})
    for name in (spec.name for spec in in_order([layer.spec for layer in layers])):
        if name not in made:
            segmentation = segmentation_of(frame, by_name[name], None, cache, workers, made)
            made[name] = Result(segmentation, by_name[name].edits_at(frame.t), in_pixels)
        yield name, made[name]
