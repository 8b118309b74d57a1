"""The product's settings, on a data folder that lasts as long as the test process."""

import os
import tempfile

# A developer's own keys and settings must not reach the tests, nor the servers that they start.
_PREFIXES = ("LITEBOT_", "OPENAI_", "ANTHROPIC_", "GEMINI_", "GOOGLE_", "OLLAMA_", "FLOW_MAX_", "REACT_MAX_")
for _name in [*os.environ]:
    _ours = _name.startswith(_PREFIXES) or _name in ("REDIS_URL", "ENABLE_VISUAL_EDITOR")
    if _ours and not _name.startswith("LITEBOT_TEST_"):
        del os.environ[_name]

_data = tempfile.TemporaryDirectory(prefix="litebot-tests-")
os.environ["LITEBOT_DATA"] = _data.name

from litebot.settings import *  # noqa: E402, F403
from litebot.settings import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that the runtime's threads share it as they do in a server.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
