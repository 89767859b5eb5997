import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.pictures import discs

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":  # off the screen, Qt finds no fonts there by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def qapp_cls():
    from segapp.gui.application import Application

    return Application


@pytest.fixture
def disc_file(tmp_path):
    import tifffile

    path = tmp_path / "discs µ 細胞.TIF"
    metadata = {"axes": "YX", "unit": "um"}
    tifffile.imwrite(path, discs()[0], imagej=True, resolution=(2, 2), metadata=metadata)
    return path
