# The PyInstaller recipe. From the project's root: pyinstaller -y packaging/segapp.spec
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

root = Path(SPECPATH).parent
icon = str(root / "packaging/segapp.png")

analysis = Analysis(
    [str(root / "segapp/__main__.py")],
    pathex=[str(root)],
    datas=[
        (str(root / "sample_images"), "segapp/sample_images"),
        (str(root / "segapp/__init__.pyi"), "segapp"),  # lazy_loader reads it at run time
        (str(root / "segapp/presets"), "segapp/presets"),
        (str(root / "segapp/gui/icon.png"), "segapp/gui"),
        (str(root / "segapp/gui/guide"), "segapp/gui/guide"),
        *collect_data_files("cmap"),
        *collect_data_files("dask"),
        *collect_data_files("distributed"),
        *copy_metadata("cmap"),
        *copy_metadata("zarr"),
        *copy_metadata("numcodecs"),
        *copy_metadata("nd2"),
    ],
    # These are all imported by name, where PyInstaller cannot see it.
    hiddenimports=[
        *collect_submodules("segapp"),
        *collect_submodules("cmap"),
        *collect_submodules("imagecodecs"),
        *collect_submodules("numcodecs", filter=lambda name: "tests" not in name),
    ],
    excludes=[
        *("IPython", "hypothesis", "matplotlib", "mypy", "pandas", "pytest", "tkinter", "torch"),
        "readline",  # it would bring a library under the GPL
    ],
    # Numba finds its cache again only for kernels whose source is on disk.
    module_collection_mode={"segapp": "py"},
)
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="segapp",
    icon=icon if sys.platform != "linux" else None,
    console=sys.platform != "darwin",
    hide_console="hide-early" if sys.platform == "win32" else None,
)
folder = COLLECT(program, analysis.binaries, analysis.datas, name="segapp")
if sys.platform == "darwin":
    BUNDLE(folder, name="segapp.app", icon=icon, bundle_identifier="segapp")
