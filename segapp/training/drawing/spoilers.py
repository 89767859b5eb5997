"""What cameras and programs do to an image, none of which is an object."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from segapp.core.arrays import Floats, Ints
from segapp.engine.evidence.objects.network.crops import SIDE, Crop
from segapp.training.drawing import canvas as field
from segapp.training.drawing.canvas import Canvas, blurred

_WORDS = (
    "50 um",
    "100 nm",
    "20 µm",
    "15.0 kV  x2,000",
    "WD 9.8 mm",
    "t = 00:30",
    "DAPI 488",
    "A",
    "SE2 HV",
)


def recorded(canvas: Canvas, light: Floats) -> Floats:
    """(Y, X, C) light through a lens, with noise, and perhaps saturated, coarse or compressed."""
    focus = canvas.about(0.4, 1.1) if canvas.chance(0.85) else canvas.between(1.1, 2.2)
    light = np.dstack([blurred(plane, focus) for plane in np.moveaxis(light, 2, 0)]).clip(0)
    light /= np.percentile(light[::3, ::3], 99.5) + 1e-6
    contrast = max(float(light[::3, ::3].std()), 0.02)
    if canvas.chance(0.93):
        grain = np.dstack([canvas.grain(canvas.about(0.3, 0.9))] * light.shape[2])
        light += contrast * canvas.about(0.02, 0.55) * grain * np.sqrt(0.15 + light)
    light = light.clip(0, canvas.between(0.6, 1) if canvas.chance(0.12) else None)
    if light.shape[2] != 2 and canvas.chance(0.15):
        light = _as_jpeg(canvas.about(60, 230) * light, canvas.between(35, 90))
    return light.astype(np.float32)


def _as_jpeg(light: Floats, quality: float) -> Floats:
    file, picture = io.BytesIO(), Image.fromarray(light.clip(0, 255).astype(np.uint8).squeeze())
    picture.save(file, "JPEG", quality=int(quality))
    return np.atleast_3d(np.asarray(Image.open(file), np.float32))


def coarsely_stored(canvas: Canvas) -> Floats:
    """An empty field as JPEG blocks, or as single photons. No lens has blurred either."""
    shape = field.SIDE, field.SIDE, 1
    if canvas.chance(0.7):
        light = canvas.between(20, 200) + canvas.about(0.5, 5) * canvas.grain(60)[..., None]
        return _as_jpeg(canvas.rng.normal(light, canvas.about(0.7, 8)), canvas.about(8, 80))
    side = int(canvas.rng.integers(1, 4))
    photons = canvas.rng.poisson(canvas.about(0.005, 0.3), shape).astype(np.float32)
    return photons.repeat(side, 0).repeat(side, 1)[: field.SIDE, : field.SIDE]


def add_specks(canvas: Canvas, crop: Crop) -> None:
    """Dirt that is smaller than the objects, and many times as bright."""
    y, x = np.indices((SIDE, SIDE))
    for top, left in canvas.rng.uniform(0, SIDE, (canvas.rng.integers(1, 4), 2)):
        is_speck = np.hypot(y - top, x - left) < canvas.between(1, 5)
        if not crop.labels[is_speck].any():
            speck = blurred(is_speck.astype(np.float32), canvas.between(0.5, 1.2))
            crop.inputs[0] = np.minimum(crop.inputs[0] + canvas.about(5, 60) * speck, 50)


def draw_nothing(canvas: Canvas) -> tuple[Floats, Ints, bool]:
    """A background with shading, grain, stripes and dust."""
    light = 1 + canvas.about(0.003, 0.1) * canvas.grain(canvas.about(20, 70))
    light += canvas.about(0.002, 0.03) * canvas.mottle(canvas.about(0.4, 2))
    light += canvas.maybe(0.2, 0, 0.02) * canvas.rng.standard_normal(field.SIDE)
    light += canvas.maybe(0.4, -0.2, 0.3) * canvas.dots(canvas.about(1, 20), canvas.between(0.4, 1))
    if canvas.chance(0.3):  # black is cut off, and only the peaks of the noise are left
        peaks = canvas.grain(canvas.between(0.5, 1.4)) + 0.3 * canvas.grain(30)
        light = (peaks - canvas.between(0.8, 2.2)).clip(0) ** canvas.between(0.3, 1) + 1e-3
    elif canvas.chance(0.5):  # a few grey levels are all that is left
        light = np.round((light + 0.01 * canvas.grain(0.4)) * canvas.about(15, 150))
    return light[..., None], np.zeros(light.shape, np.int32), False


def burn_in(canvas: Canvas, crop: Crop) -> None:
    """A margin, the edge of a round field, or a scale bar with lettering."""
    picture = Image.new("L", (2 * SIDE, 2 * SIDE))
    draw, shade = (
        ImageDraw.Draw(picture),
        -canvas.about(0.03, 1) if canvas.chance(0.7) else canvas.about(1, 4),
    )
    kind = canvas.one_of({"margin": 1, "round": 0.4, "bar": 1.6, "data bar": 0.7})
    top = canvas.about(2, SIDE)
    if kind == "round":
        radius = canvas.about(1.2 * SIDE, 8 * SIDE)
        draw.rectangle((0, 0, 2 * SIDE, 2 * SIDE), 255)
        draw.circle((canvas.between(0, 2 * SIDE), top + radius), radius, 0)
    elif kind != "bar":
        draw.rectangle((0, 0, 2 * SIDE, top), 255)
    turns = int(canvas.rng.integers(4))
    _paint(crop, np.rot90(np.asarray(picture.reduce(2)), turns), shade)
    if kind in ("bar", "data bar"):
        picture, size = Image.new("L", (2 * SIDE, 2 * SIDE)), canvas.about(12, 70)
        x, y = (
            canvas.between(-30, 1.5 * SIDE),
            canvas.between(0, 1.5 * SIDE) if kind == "bar" else top - 1.4 * size,
        )
        draw, font = ImageDraw.Draw(picture), ImageFont.load_default(size)
        draw.text(
            (x, y),
            str(canvas.rng.choice(_WORDS)),
            255,
            font,
            stroke_width=int(canvas.maybe(0.4, 0, size / 14)),
        )
        y += 1.25 * size
        draw.rectangle((x - 10, y, x + canvas.about(50, 300), y + canvas.about(3, 22)), 255)
        is_light = shade < 0 if kind == "data bar" else canvas.chance(0.8)
        _paint(
            crop,
            np.rot90(np.asarray(picture.reduce(2)), turns * (kind != "bar")),
            canvas.about(1, 12) if is_light else -canvas.about(0.03, 0.6),
        )


def _paint(crop: Crop, cover: Ints, shade: float) -> None:
    share = cover.astype(np.float32) / 255
    crop.inputs *= 1 - share
    crop.inputs[0] += shade * share
    crop.labels[share > 0.5] = 0
