import csv

import numpy as np
import pytest

from segapp.io.recipe import recipe_text


def write_csv(path, rows):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def tabled(tmp_path):
    """Writes a results folder without masks. An image is (name, conditions, objects' columns)."""

    def write(images, recipe=None, **whole):
        summaries, objects = [], []
        for number, (name, conditions, columns) in enumerate(images):
            head = {"image": name, "scene": 0, **conditions, "mask": f"{number}_masks.tif"}
            count = len(next(iter(columns.values())))
            own = {column: values[number] for column, values in whole.items()}
            summaries.append(head | {"count": count} | own | {"um_per_pixel": ""})
            objects += [
                head | {"label": row + 1} | {c: np.asarray(v)[row] for c, v in columns.items()}
                for row in range(count)
            ]
        write_csv(tmp_path / "images.csv", summaries)
        write_csv(tmp_path / "objects.csv", objects)
        text = recipe_text({"objects": recipe or {"mode": "objects"}})
        (tmp_path / "recipe.toml").write_text(text, "utf-8")
        return tmp_path

    return write
