"""Compile the kernels into every wheel, so that the first launch is as quick as the later ones."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_ENGINE_NEEDS = (
    "lazy-loader",
    "numba",
    "numpy",
    "onnxruntime",
    "platformdirs",
    "scipy",
    "threadpoolctl",
)


class CompileKernels(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [line for line in self.metadata.core.dependencies if line.startswith(_ENGINE_NEEDS)]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if subprocess.call([sys.executable, Path(__file__).with_name("compile_kernels.py")]):
            self.app.display_warning("The kernels will be compiled when they are first used.")
