"""What Python does not tell of files on Windows."""

import os
import sys
from pathlib import Path

if sys.platform == "win32":
    import ctypes
    import msvcrt

    def changed_ns(path: Path, stat: os.stat_result) -> int:
        """When a file last changed in any way. Here `st_ctime` is when it was made."""
        facts = (ctypes.c_int64 * 5)()  # FILE_BASIC_INFO, whose fourth is ChangeTime
        with path.open("rb", buffering=0) as file:
            handle = ctypes.c_void_p(msvcrt.get_osfhandle(file.fileno()))
            ctypes.windll.kernel32.GetFileInformationByHandleEx(handle, 0, facts, 40)
        # It counts in 100 ns from 1601. FAT does not keep it.
        return int(facts[3]) * 100 - 11_644_473_600 * 10**9 if facts[3] else stat.st_mtime_ns

else:

    def changed_ns(path: Path, stat: os.stat_result) -> int:
        """When a file last changed in any way."""
        return stat.st_ctime_ns
