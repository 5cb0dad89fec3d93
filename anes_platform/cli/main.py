"""The entry point: logging, and turning failures into one clear message."""

import atexit
import errno
import gc
import logging
import os
import sys

from anes_platform.cli.commands import app
from anes_platform.errors import UserError

# The system's words, then SQLite's two.
DISK_FULL = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT)), "disk is full", "disk I/O error")


class AboveProgressBars(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(self.format(record), sys.stderr)


def main() -> None:
    # The libraries' imports make a million lasting objects. By default, searching them for garbage,
    # over and over and then at exit, takes a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    log = logging.getLogger("anes_platform")
    log.addHandler(AboveProgressBars())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app()
    except Exception as error:
        if any(sign in str(error) for sign in DISK_FULL):
            sys.exit(
                "Error: The disk is full or failing. Free space and run again; results are kept."
            )
        if isinstance(error, UserError | PermissionError):
            sys.exit(f"Error: {error}")
        raise
