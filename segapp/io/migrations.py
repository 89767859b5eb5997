"""From what each release has stored to the next format. A step works on a file's plain content."""

import hashlib
import json
from typing import Any

import numpy as np

from segapp.core.labels import PackedLabels
from segapp.core.layer import DEFAULT_NAME
from segapp.io.archive import Arrays


def pack_labels(labels: PackedLabels, arrays: Arrays) -> dict[str, Any]:
    return {"shape": labels.shape, "runs": arrays.add(np.frombuffer(labels.data, np.uint8))}


def project_1_to_2(content: dict[str, Any], arrays: Arrays) -> dict[str, Any]:
    """The settings and model become one layer, and arrays of labels become runs."""
    layer = {
        "name": DEFAULT_NAME,
        "settings": content["settings"],
        "model": 0 if content["model"] else None,
        "classes": content["classes"],
    }

    def packed(name: str) -> dict[str, Any]:
        return pack_labels(PackedLabels.of(arrays[name]), arrays)

    def converted(image: dict[str, Any]) -> dict[str, Any]:
        # A mask was saved with its edits already laid over it.
        frames = [e["t"] for e in image["edits"] if e["mode"] == layer["settings"]["mode"]]
        masks = {
            t: {
                "labels": packed(name),
                "doubts": None,
                "used": {},
                "included_edits": frames.count(int(t)),
            }
            for t, name in image["masks"].items()
        }
        edits = [edit | {"pins": packed(edit["pins"])} for edit in image["edits"]]
        return image | {
            "work": {DEFAULT_NAME: {"edits": edits, "masks": masks}},
            "approved": [layer] if image["approved"] else [],
            "set_aside": [],
        }

    return {
        "identity": hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32],
        "models": [content["model"]] if content["model"] else [],
        "layers": [layer],
        "spare_models": [],
        "images": [converted(image) for image in content["images"]],
    }
