"""The product's settings, on a data folder that lasts as long as the test process."""

import os
import tempfile

_data = tempfile.TemporaryDirectory(prefix="litebot-tests-")
os.environ["LITEBOT_DATA"] = _data.name

from litebot.settings import *  # noqa: E402, F403
from litebot.settings import DATA_DIR, DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that the runtime's threads share it as they do in a server.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
