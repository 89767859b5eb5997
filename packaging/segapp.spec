# The PyInstaller recipe. From the project's root: pyinstaller -y packaging/segapp.spec
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

root = Path(SPECPATH).parent
sys.path.insert(0, str(root))

from segapp.core.version import __version__
from segapp.io import models, opening, projects

icon = str(root / "packaging/segapp.png")

analysis = Analysis(
    [str(root / "segapp/__main__.py")],
    pathex=[str(root)],
    datas=[
        (str(root / "sample_images"), "segapp/sample_images"),
        *(
            (str(path), str(path.parent.relative_to(root)))
            for path in (root / "segapp").rglob("[!.]*.*")
            if path.is_file() and path.suffix not in (".py", ".pyc")
        ),
        *collect_data_files("dask"),
        *collect_data_files("distributed"),
        *copy_metadata("zarr"),
        *copy_metadata("numcodecs"),
        *copy_metadata("nd2"),
        *copy_metadata("numba"),
    ],
    # These are all imported by name, where PyInstaller cannot see it.
    hiddenimports=[
        *(
            ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
            for path in (root / "segapp").rglob("*.py")
        ),
        *collect_submodules("imagecodecs"),
        *collect_submodules("numcodecs", filter=lambda name: "tests" not in name),
    ],
    excludes=[
        *("IPython", "hypothesis", "matplotlib", "mypy", "onnx", "pandas", "pytest", "tkinter", "torch"),
        "readline",  # it would bring a library under the GPL
    ],
    # Compiled kernels are checked against their source, so that must be on disk.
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
    # The Finder offers segapp for images, and opens our own files with it by a double click.
    kinds = [
        ("Microscopy image", "Viewer", "Alternate", opening.SUFFIXES),
        ("segapp project", "Editor", "Owner", [projects.SUFFIX]),
        ("segapp model", "Viewer", "Owner", [models.SUFFIX]),
    ]
    documents = [
        {
            "CFBundleTypeName": name,
            "CFBundleTypeRole": role,
            "LSHandlerRank": rank,
            "CFBundleTypeExtensions": [suffix[1:] for suffix in suffixes],
        }
        for name, role, rank, suffixes in kinds
    ]
    folders = {
        "CFBundleTypeName": "Folder of images",
        "CFBundleTypeRole": "Viewer",
        "LSHandlerRank": "None",  # only by a drop on the icon
        "LSItemContentTypes": ["public.folder"],
    }
    BUNDLE(
        folder,
        name="segapp.app",
        icon=icon,
        bundle_identifier="segapp",
        version=__version__,
        info_plist={"CFBundleDocumentTypes": [*documents, folders]},
    )
