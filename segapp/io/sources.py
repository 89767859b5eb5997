"""The keys by which a recipe makes one layer from others. The mode follows from them."""

from typing import Any

from segapp.core.errors import SettingsError, suggestion
from segapp.core.layer import LayerSpec, Sources
from segapp.core.settings import FIELDS

_KEYS = "around", "of", "minus", "class", "within"
_FORMS = "`around` alone, `of` with `minus`, or `of` with `class`"


def read_sources(values: dict[str, Any]) -> tuple[Sources, dict[str, Any]]:
    """A layer's sources, and the rest of its values with the mode that they imply."""
    known = [*FIELDS, *_KEYS, "model", "gates"]
    if unknown := [str(key) for key in values if key not in known]:
        raise SettingsError(f"There is no setting '{unknown[0]}'. {suggestion(unknown[0], known)}")
    given = {key: values[key] for key in _KEYS if key in values}
    settings = {key: value for key, value in values.items() if key not in given}
    for key, value in given.items():
        if key != "class" and not (isinstance(value, str) and value):
            raise SettingsError(f"{key} must be the name of a layer, not {value!r}.")
    class_id = given.get("class", 1)
    if isinstance(class_id, bool) or not hasattr(class_id, "__index__") or not 0 < class_id < 2**16:
        raise SettingsError(f"class must be a whole number from 1, not {class_id!r}.")

    form = tuple(key for key in given if key != "within")
    modes = {
        ("around",): "around" if "channels" in settings else "expansion",
        ("of", "minus"): "minus",
        ("of", "class"): "pieces",
    }
    if form and form not in modes:
        raise SettingsError(f"A derived layer has {_FORMS}; this has {' and '.join(form)}.")
    if form:
        settings["mode"] = modes[form]
    of = given.get("around") or given.get("of", "")
    return Sources(of, given.get("minus", ""), int(class_id), given.get("within", "")), settings


def written_sources(layer: LayerSpec) -> dict[str, Any]:
    sources = layer.sources
    forms: dict[str, dict[str, Any]] = {
        "around": {"around": sources.of},
        "expansion": {"around": sources.of},
        "minus": {"of": sources.of, "minus": sources.minus},
        "pieces": {"of": sources.of, "class": sources.class_id},
    }
    return forms.get(layer.settings.mode, {}) | ({"within": layer.within} if layer.within else {})
