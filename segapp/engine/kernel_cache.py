"""Keep the machine code of kernels on disk, in Numba's kind of files.

Numba's own cache cannot be built with a package: it goes by the source's path and by the exact
model of the processor. It also fails on a damaged file, and where no folder is writable.
"""

import hashlib
import inspect
import platform
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from llvmlite import binding as llvm
from numba.core.caching import IndexDataCacheFile, NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from segapp.engine.kernel_folders import is_own_folder_named, kernel_folders

Processor = tuple[str, str]
"""LLVM's name and features."""

_X86_64_V3 = "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe"  # since about 2015


class KernelCache(NullCache):  # type: ignore[misc]
    """An entry for each signature and processor."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        self._stamp = _stamp_of(inspect.getfile(function))  # now, while it is what Python has read

    def load_overload(self, signature: object, context: Any) -> object:
        rtsys.initialize(context)
        own, built = kernel_folders()
        for processor in (_processor_of(context), common_processor()):
            for folder in (own, built):
                with suppress(Exception):  # a crash or a full disk may have cut a file off
                    if parts := self._entry(folder, signature, processor).load(signature):
                        if folder != own and is_own_folder_named():
                            self._keep(signature, processor, parts)
                        return CompileResult._rebuild(context, *parts)
        return None

    def save_overload(self, signature: object, compiled: Any) -> None:
        self._keep(signature, _processor_of(compiled.target_context), compiled._reduce())

    def _keep(self, signature: object, processor: Processor, parts: object) -> None:
        own, _ = kernel_folders()
        entry = self._entry(own, signature, processor)
        with suppress(OSError):  # the kernel works all the same
            own.mkdir(parents=True, exist_ok=True)
            entry.flush()
            entry.save(signature, parts)

    def _entry(self, folder: Path, signature: object, processor: Processor) -> Any:
        key = hashlib.sha256(repr((signature, processor)).encode()).hexdigest()[:12]
        return IndexDataCacheFile(str(folder), f"{self._name}.{key}", self._stamp)


@cache
def common_processor() -> Processor:
    """The widest family of processors whose code runs about as fast on this one as its own.

    Numba takes missing features to be this processor's, except with "generic". So the others name
    one that they have anyway: on Windows an environment variable cannot be empty.
    """
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return "generic", ""
    features = llvm.get_host_cpu_features()
    return ("x86-64-v3" if all(map(features.get, _X86_64_V3)) else "x86-64"), "+sse2"


def _processor_of(context: Any) -> Processor:
    _, name, features = context.codegen().magic_tuple()
    return name, features


@cache
def _stamp_of(source: str) -> bytes:
    options = Path(__file__).with_name("jit.py")
    return hashlib.sha256(Path(source).read_bytes() + options.read_bytes()).digest()
