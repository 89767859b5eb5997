"""Load, or on the very first launch compile, the kernels before they are waited for."""


def warm_up() -> None:
    from segapp.engine import warm_up as engine
    from segapp.io.models import preset

    engine.warm_up(preset("nuclei"))


def compile_ahead() -> None:
    from segapp.engine import warm_up as engine

    engine.compile_ahead()
