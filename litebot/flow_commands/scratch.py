"""`litebot flow` is run among the user's own files, and makes no data folder there."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from litebot import environment


def stand_in_for_missing_folder(variable: str, default: str) -> None:
    """Points `variable` at a folder that lasts as long as the process, unless its own is in use."""
    if not any(Path(environment.text(variable, default)).expanduser().glob("*")):
        os.environ[variable] = folder = tempfile.mkdtemp(prefix="litebot-flow-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
