"""Redraw the pictures of the guide and of docs/regions.md, with the window's own overlays."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import segapp
from segapp.io.samples import sample_images
from segapp.render.display import channels_of, pack
from segapp.render.method import method_overlays
from segapp.render.palette import COLOURS
from segapp.render.views import View, segment_overlay

FOLDER = Path(__file__).parents[1] / "segapp/gui/guide"
WIDTH, GAP = 1200, 16  # twice the size on show
PIXELS = np.asarray(Image.open(sample_images()["immunohistochemistry"]).convert("RGB"))

# Each picture is a row of tiles: a caption, a view and the settings.
ROWS = {
    "steps": [
        ("1  Superpixels", "superpixels", {}),
        ("2  Graph", "graph", {}),
        ("3  Eigenvector", "eigenvector", {}),
        ("4  Regions", "segments", {}),
    ],
    "superpixels": [(f"{n:,}", "superpixels", {"n_segments": n}) for n in (60, 400, 3000)],
    "compactness": [
        (f"{c}", "superpixels", {"n_segments": 200, "compactness": c}) for c in (3, 20, 200)
    ],
    "sigma": [(f"{s:,}", "graph", {"n_segments": 400, "weight_sigma": s}) for s in (2, 30, 3000)],
    "dimension": [(f"{k}", "segments", {"embedding_dim": k}) for k in (3, 8, 20)],
}


def tile(caption: str, name: str, settings: dict, side: int) -> Image.Image:
    result, picture = segapp.segment(PIXELS, mode="regions", **settings), pack(PIXELS)
    view = View(name=name, style="fill", opacity=0.35, eigenvector=0)
    if name == "segments":
        colours = COLOURS[np.arange(result.labels.max() + 1) % len(COLOURS)]
        overlays = [segment_overlay(result.labels, colours, picture, view)]
    else:
        overlays = method_overlays(result.pipeline, result.superpixels, picture, view)
    image = Image.fromarray(PIXELS).resize((side, side), Image.LANCZOS).convert("RGBA")
    places = (np.arange(side) + 0.5) * len(PIXELS) / side
    for overlay in overlays:
        image.alpha_composite(Image.fromarray(channels_of(overlay.draw(places, places))))
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(26)
    pen.rounded_rectangle((8, 8, 28 + pen.textlength(caption, font), 48), 8, "#1a1b1e")
    pen.text((18, 28), caption, "white", font, anchor="lm")
    return image


def main() -> None:
    for name, tiles in ROWS.items():
        side = (WIDTH + GAP) // len(tiles) - GAP
        row = Image.new("RGBA", (WIDTH, side))
        for number, described in enumerate(tiles):
            row.paste(tile(*described, side), (number * (side + GAP), 0))
        # A palette makes the files small, and its last colour is the gap between tiles.
        small = row.convert("RGB").quantize(255, dither=Image.Dither.NONE)
        small.paste(255, mask=row.getchannel("A").point(lambda alpha: 255 * (alpha == 0)))
        small.putpalette([*small.getpalette()[:765], 0, 0, 0])
        small.save(FOLDER / f"{name}.png", optimize=True, transparency=255)


if __name__ == "__main__":
    main()
