"""Load, or on the very first launch compile, the kernels before they are waited for."""


def warm_up() -> None:
    import numpy as np

    from segapp.engine import warm_up as engine
    from segapp.engine.pixels.runs import encode
    from segapp.io.models import preset
    from segapp.render.colouring import colour_labels

    labels = np.array([[[1, 2]]], np.int32)
    colour_labels(encode(labels), labels, None)  # every result on show needs it, so it goes first
    engine.warm_up(preset("nuclei"))
    from segapp.engine.derived.warm_up import warm_up_derived

    warm_up_derived(preset("cells"))
