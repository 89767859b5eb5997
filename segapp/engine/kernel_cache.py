"""Keep the machine code of kernels on disk.

Numba's own cache cannot be built with a package: it goes by the source's path and by the exact
model of the processor. It also fails on a damaged file, and where no folder is writable.
"""

import hashlib
import inspect
import platform
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from llvmlite import binding as llvm
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from segapp.engine.kernel_folders import kernel_folders

_X86_64_V3 = "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe"  # since about 2015


class KernelCache(NullCache):  # type: ignore[misc]
    """One file for each signature and processor. Like a .pyc it is code, and never users' data."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        self._stamp = _stamp_of(inspect.getfile(function))  # now, while it is what Python has read

    def load_overload(self, signature: object, context: Any) -> object:
        rtsys.initialize(context)
        for processor in (_processor_of(context), common_processor()):
            for folder in kernel_folders():
                with suppress(Exception):  # it is missing, or damaged; zlib has a checksum
                    packed = (folder / self._file_name(signature, processor)).read_bytes()
                    if packed.startswith(self._stamp):
                        parts = serialize.loads(zlib.decompress(packed[len(self._stamp) :]))
                        return CompileResult._rebuild(context, *parts)
        return None

    def save_overload(self, signature: object, compiled: Any) -> None:
        name = self._file_name(signature, _processor_of(compiled.target_context))
        path = kernel_folders()[-1] / name
        with suppress(OSError):  # the kernel works all the same
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(self._stamp + zlib.compress(serialize.dumps(compiled._reduce())))

    def _file_name(self, signature: object, processor: tuple[str, str]) -> str:
        key = repr((signature, processor))
        return f"{self._name}.{hashlib.sha256(key.encode()).hexdigest()[:12]}"


@cache
def common_processor() -> tuple[str, str]:
    """LLVM's name and features for the widest family of processors that is about as fast as this.

    Numba takes missing features to be this processor's, except with "generic". So the others name
    one that they have anyway: on Windows an environment variable cannot be empty.
    """
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return "generic", ""
    features = llvm.get_host_cpu_features()
    return ("x86-64-v3" if all(map(features.get, _X86_64_V3)) else "x86-64"), "+sse2"


def _processor_of(context: Any) -> tuple[str, str]:
    _, name, features = context.codegen().magic_tuple()
    return name, features


@cache
def _stamp_of(source: str) -> bytes:
    options = Path(__file__).with_name("jit.py")
    return hashlib.sha256(Path(source).read_bytes() + options.read_bytes()).digest()
