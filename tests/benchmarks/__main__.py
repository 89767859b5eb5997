"""Print docs/performance.md's tables: `python -m tests.benchmarks`, and any modules' names."""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

if not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
for name in sys.argv[1:] or ("headline", "features", "assays", "scale", "release"):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SEGAPP_STATE"] = folder
        import_module(f"tests.benchmarks.{name}").run(Path(folder))
        print()
