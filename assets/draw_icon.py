"""Draw the icon: `python assets/draw_icon.py`."""

from pathlib import Path

from PIL import Image, ImageDraw

ROOT = Path(__file__).parents[1]

if __name__ == "__main__":
    icon = Image.new("RGBA", (1024, 1024))
    draw = ImageDraw.Draw(icon)
    draw.rounded_rectangle((40, 40, 984, 984), 200, "#16202e")
    draw.circle((385, 420), 235, "#19baff")
    draw.circle((660, 630), 215, "#ff8419")
    draw.line((680, 330, 375, 730), "#16202e", 90)
    draw.line((700, 304, 355, 756), "white", 26)
    icon.resize((256, 256), Image.Resampling.LANCZOS).save(ROOT / "segapp/gui/icon.png")
    icon.resize((512, 512), Image.Resampling.LANCZOS).save(ROOT / "packaging/segapp.png")
