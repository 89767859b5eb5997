"""Check an install of segapp: `ENV/bin/python packaging/try_install.py [BUNDLED_PROGRAM]`.

Each preset runs in the window and as a command, from another folder, and the two must agree. If
a bundle's program is named, it runs the commands, and opens its own window too.
"""

import os
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
CHECKOUT = Path(__file__).resolve().parents[1]
SAMPLES = {"nuclei": "nuclei", "cells": "drawn_translocation", "particles": "drawn_particles"}


def check_data(package: Path) -> None:
    data = [p for p in (CHECKOUT / "segapp").rglob("[!.]*.*") if p.suffix not in (".py", ".pyc")]
    wanted = [p.relative_to(CHECKOUT / "segapp") for p in data if "compiled" not in p.parts[-3:]]
    wanted += [path.relative_to(CHECKOUT) for path in CHECKOUT.glob("sample_images/*.toml")]
    missing = [path for path in wanted if not (package / path).exists()]
    assert not missing, f"{package} lacks {missing}"


def run(program: list[str], folder: Path, *words: object) -> None:
    hidden = "DISPLAY", "QT_QPA_PLATFORM", "PYTHONPATH"
    headless = {name: value for name, value in os.environ.items() if name not in hidden}
    subprocess.run([*program, *map(str, words)], cwd=folder, env=headless, check=True)


def try_presets(program: list[str], folder: Path) -> None:
    import segapp
    from segapp.gui.application import Application
    from segapp.gui.theme import apply_theme
    from segapp.gui.window import Window
    from segapp.io.samples import sample_images

    application = Application([])
    apply_theme("Light")
    for preset, sample in SAMPLES.items():
        window, path = Window(), sample_images()[sample]
        window.show()
        window.files.open_with(preset, path)
        while window.workspace.busy:
            application.processEvents()
            time.sleep(0.01)
        outcome = window.workspace.outcome
        assert outcome, window.banner.text.text()
        window.close()

        run(program, folder, "segment", path, "-o", preset, "--settings", preset)
        written = segapp.open_image(folder / preset / f"{sample}_masks.tif").plane()[..., 0]
        assert written.max() > 10
        assert (written == outcome.result.labels).all()
        print(f"{preset}: window and command agree on {written.max()} objects", flush=True)


def try_files(program: list[str], folder: Path) -> None:
    """Their libraries are imported by name, so a bundle may lack them."""
    import tifffile

    pixels = tifffile.imread(CHECKOUT / "sample_images/nuclei.tif")
    names = [f"{compression} µ 細.tif" for compression in ("lzw", "zstd")]
    for name in names:
        tifffile.imwrite(folder / name, pixels, compression=name.split()[0], tile=(64, 64))
    run(program, folder, "segment", *names, "-o", "regions", "--format", "zarr", "--figure")
    run(program, folder, "info", *(folder / "regions").glob("lzw*.zarr"))
    run(program, folder, "report", "nuclei")
    assert "<svg" in (folder / "nuclei/report.html").read_text("utf-8")


def try_window(program: list[str], folder: Path) -> None:
    """From outside, all that shows is whether it stays open without an error."""
    with subprocess.Popen([*program, "--sample", "nuclei"], cwd=folder) as window:
        time.sleep(20)
        is_open = window.poll() is None
        window.kill()
    assert is_open, "the bundle's window ended"
    for log in folder.glob("state/*.log"):
        raise AssertionError(log.read_text("utf-8"))


def main() -> None:
    installed = Path(str(files("segapp")))
    assert installed != CHECKOUT / "segapp", "this is the checkout, not an install"
    check_data(installed)
    bundled = [str(Path(word).resolve()) for word in sys.argv[1:]]
    for beside in map(Path, bundled):
        inner = "../Resources" if beside.parent.name == "MacOS" else "_internal"
        check_data(beside.parent / inner / "segapp")
    program = bundled or [sys.executable, "-m", "segapp"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        os.environ["SEGAPP_STATE"] = str(folder / "state")
        os.environ["NUMBA_CACHE_DIR"] = str(folder / "kernels")
        try_presets(program, folder)
        try_files(program, folder)
        if bundled:
            try_window(program, folder)
        used = {path.name for path in folder.glob("kernels/*/*")}
        late = used - {path.name for path in installed.glob("compiled/*/*")}
        assert used, "no kernel was kept"
        assert not late, f"these kernels were not built with the package: {late}"
    print(f"All is well on {sys.platform}, Python {sys.version.split()[0]}")


if __name__ == "__main__":
    main()
