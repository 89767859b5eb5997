"""Keep unexpected errors in a file, for a bug report."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from segapp.workspace.document import state_folder


def log_path() -> Path:
    return state_folder() / "segapp.log"


def catch_errors(show: Callable[[BaseException], object]) -> None:
    """Log and show what a slot raises, and carry on."""
    logger = logging.getLogger("segapp")
    with suppress(OSError):  # without a writable folder, the log goes to the terminal
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            log_path(), maxBytes=1 << 20, backupCount=1, encoding="utf-8", delay=True
        )
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logger.addHandler(handler)

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        logger.error("Unexpected error", exc_info=(kind, error, trace))
        show(error)

    sys.excepthook = hook
