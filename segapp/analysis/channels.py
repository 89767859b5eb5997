"""Choose a model's channel once, so that no image or frame is counted in another."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from segapp.analysis.frame import Frame
from segapp.analysis.sampling import read_sample
from segapp.core.errors import SegappError
from segapp.core.image import Image
from segapp.core.layer import LayerSpec
from segapp.core.project import ImageLayer
from segapp.core.settings import Settings
from segapp.core.volume import channel_indices
from segapp.engine.cache import StageCache
from segapp.engine.modes import chooses_channel, make_pipeline

_MOST_VOTERS = 5


def has_a_choice(spec: LayerSpec, channel_names: tuple[str, ...]) -> bool:
    offered = channel_indices(channel_names, spec.settings.channels)
    return len(offered) > 1 and chooses_channel(spec.active_model)


def evenly_spread(count: int) -> list[int]:
    """The indices of the frames or images that vote."""
    return sorted({round(n * (count - 1) / (_MOST_VOTERS - 1)) for n in range(_MOST_VOTERS)})


def vote_for_channel(spec: LayerSpec, frames: Iterable[Frame]) -> int | None:
    """The channel that most frames would take. None if they take all, as stains do."""
    votes: Counter[tuple[int, ...]] = Counter()
    for frame in frames:
        with suppress(SegappError):  # it will be reported in its turn
            pipeline = make_pipeline(read_sample(frame), spec.settings, spec.active_model)
            votes[pipeline.channels] += 1
    winner = max(votes, key=votes.__getitem__, default=())
    return winner[0] if len(winner) == 1 else None


def with_channel(layer: ImageLayer, channel: int | None) -> ImageLayer:
    if channel is None:
        return layer
    saved = {
        t: m for t, m in layer.saved.items() if m.used.get("channels", (channel,)) == (channel,)
    }
    return replace(layer, spec=layer.spec.with_settings(channels=channel), saved=saved)


def with_one_channel(
    layer: ImageLayer, first: Frame, cache: StageCache | None = None
) -> ImageLayer:
    """For all frames of one film."""
    spec, image = layer.spec, first.image
    if image.sizes["T"] == 1 or not has_a_choice(spec, image.channel_names):
        return layer
    deciding = {name: getattr(spec.settings, name) for name in ("mode", "channels", "polarity")}
    bare = LayerSpec(settings=Settings(**deciding), model=spec.model)
    return with_channel(layer, (cache or StageCache())(_vote_in_film, bare, image))


def _vote_in_film(spec: LayerSpec, image: Image) -> int | None:
    return vote_for_channel(spec, (Frame(image, t) for t in evenly_spread(image.sizes["T"])))
