"""A finished run, as its results folder tells it."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from segapp.batch.jobs import IMAGES_TABLE, objects_table
from segapp.batch.ledger import Ledger, Origin
from segapp.core.derived import as_channel_names
from segapp.core.errors import FileError, SettingsError, suggestion
from segapp.core.layer import DEFAULT_NAME
from segapp.core.settings import TRAITS, Mode
from segapp.io.opening import reading
from segapp.io.recipe import CHANNEL_NAMES, Recipe, by_layer, read_recipe
from segapp.report.reading import as_text, header_of, rows_of


@dataclass(frozen=True, eq=False)
class RunImage:
    """One scene of one file. It is one replicate, however many frames it has."""

    title: str
    rows: list[dict[str, str]]
    """Those of images.csv, one for each frame."""
    masks: dict[str, str]
    """The file's name, by layer."""
    origin: Origin | None

    def __getitem__(self, column: str) -> str:
        return self.rows[0].get(column, "")


class Run:
    """Reads images.csv, the recipe and the ledger. The layers' tables stay on disk."""

    def __init__(self, folder: Path) -> None:
        self.folder, table = folder, folder / IMAGES_TABLE
        if not table.is_file():
            raise FileError(f"{folder} is not a folder of results: it has no {IMAGES_TABLE}.")
        self.columns = header = header_of(table)
        named = [c[:-5] for c in header if c.endswith("_mask") and f"{c[:-5]}_count" in header]
        if header[:2] != ["image", "scene"] or not (named or "mask" in header):
            raise FileError(
                f"{table} is not as segapp wrote it; a spreadsheet may have saved it anew. Move it "
                "away, and run the images again."
            )
        with reading(folder):
            self.written = {entry.name: entry for entry in Ledger(folder).present()}
        self.recipe_text, self.channel_names = "", tuple[str, ...]()
        self.recipe: Recipe = {}
        if (path := self._recipe_path()).is_file():
            values = read_recipe(path)
            self.recipe_text, self.recipe = path.read_text("utf-8-sig"), by_layer(values, path)
            self.channel_names = as_channel_names(values.get(CHANNEL_NAMES))
        self.layers = named or list(self.recipe)[:1] or [DEFAULT_NAME]
        masks = {layer: self.column_of(layer, "mask") for layer in self.layers}
        self.conditions = header[2 : header.index(masks[self.layers[0]])]
        by_mask: dict[str, list[dict[str, str]]] = {}
        for cells in rows_of(table, header):
            row = dict(zip(header, map(as_text, cells), strict=True))
            by_mask.setdefault(row[masks[self.layers[0]]], []).append(row)
        if not by_mask:
            raise FileError(f"{table} lists no images.")
        self.images = self._images(list(by_mask.values()), masks)

    def column_of(self, layer: str, column: str) -> str:
        """What a layer's column is called in images.csv."""
        return f"{layer}_{column}" if len(self.layers) > 1 else column

    def table_of(self, layer: str) -> Path:
        return self.folder / objects_table(layer, len(self.layers))

    def mode_of(self, layer: str) -> Mode:
        values = self.recipe.get(layer, {})
        if "around" in values:
            return "around" if "channels" in values else "expansion"
        if "of" in values:
            return "minus" if "minus" in values else "pieces"
        return next((mode for mode in TRAITS if mode == values.get("mode")), "objects")

    def marking_gates(self, layer: str) -> list[str]:
        """Those that are a column, and drop nothing."""
        gates = self.recipe.get(layer, {}).get("gates", {})
        return [name for name, gate in gates.items() if not gate.get("drop")]

    def gate_levels(self, layer: str, column: str) -> list[tuple[str, float]]:
        """Of the gates on one column, each with its gate's name."""
        gates = self.recipe.get(layer, {}).get("gates", {})
        return [
            (name, level)
            for name, gate in gates.items()
            for level in (gate.get("above"), gate.get("below"))
            if gate.get("column") == column and isinstance(level, int | float)
        ]

    def image_named(self, name: str | None) -> RunImage:
        """By its title, its file's name or a mask's. The only image needs no name."""
        wanted = Path(name or "").name
        fitting = [image for image in self.images if name in (None, image.title)] or [
            image
            for image in self.images
            if wanted in (Path(image["image"]).name, *image.masks.values())
        ]
        if not fitting:
            hint = suggestion(wanted, (image.title for image in self.images[:100]))
            raise SettingsError(f"{self.folder} has no image '{name}'. {hint}")
        if len(fitting) > 1:
            mask = fitting[0].masks[self.layers[0]]
            raise SettingsError(
                f"{len(fitting)} images fit. Name one, or its mask, such as {mask}."
            )
        return fitting[0]

    def inputs(self) -> list[Path]:
        """What nothing that is made from the run may replace: its images, masks and tables."""
        images = [path for i in self.images if i.origin for path in i.origin.source.paths]
        masks = [name for image in self.images for name in image.masks.values()]
        return [*images, *(self.folder / name for name in (*self.written, *masks))]

    def _recipe_path(self) -> Path:
        """The run's own, which has another name where recipe.toml is the user's."""
        names = [n for n in self.written if n.endswith(".toml") and "_last_complete" not in n]
        return self.folder / max(names, key=len, default="recipe.toml")

    def _images(self, groups: list[list[dict[str, str]]], masks: dict[str, str]) -> list[RunImage]:
        scenes = Counter(rows[0]["image"] for rows in groups)
        titles = [_title(rows[0], is_alone=scenes[rows[0]["image"]] == 1) for rows in groups]
        uses, images = Counter(titles), []
        for title, rows in zip(titles, groups, strict=True):
            files = {layer: rows[0][column] for layer, column in masks.items()}
            mask = files[self.layers[0]]
            origin = self.written[mask].origin if mask in self.written else None
            # Files of one name lie in different folders, and their masks' names tell them apart.
            name = title if uses[title] == 1 else f"{title} ({origin.stem if origin else mask})"
            images.append(RunImage(name, rows, files, origin))
        return images


def _title(row: dict[str, str], is_alone: bool) -> str:
    """Once one file has scenes, all rows name theirs, which says nothing of a plain file."""
    scene = row.get("scene_name")
    is_plain = not scene or (is_alone and scene == "Scene 0")
    return row["image"] if is_plain else f"{row['image']} · {scene}"
