"""Check an install of segapp: `ENV/bin/python packaging/try_install.py`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def main() -> None:
    from PySide6.QtWidgets import QApplication

    import segapp
    from segapp.gui.window import Window
    from segapp.io.samples import sample_images

    assert "site-packages" in segapp.__file__, "this is the checkout, not an install"
    application, window = QApplication([]), Window()
    window.show()
    window.files.open_sample("nuclei")
    while window.workspace.busy:
        application.processEvents()
        time.sleep(0.01)
    outcome = window.workspace.outcome
    assert outcome, window.banner.text.text()
    window.close()

    headless = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "QT_QPA_PLATFORM")
    }
    with tempfile.TemporaryDirectory() as folder:
        words = "segment", sample_images()["nuclei"], "-o", folder, "--settings", "nuclei"
        subprocess.run(
            [sys.executable, "-m", "segapp", *words], cwd=folder, env=headless, check=True
        )
        written = segapp.open_image(Path(folder, "nuclei_masks.tif")).plane()[..., 0]
    assert written.max() > 100
    assert (written == outcome.result.labels).all()
    print(f"Python {sys.version.split()[0]}: window and command agree on {written.max()} nuclei")


if __name__ == "__main__":
    main()
