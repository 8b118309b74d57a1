import re
import subprocess
import sys

import pytest

from tests.support.server import ROOT


@pytest.fixture(scope="session")
def chat_token(server):
    return server.issue_token("chat")


@pytest.fixture(scope="session")
def viewer_token(server):
    return server.issue_token("viewer")


@pytest.fixture
def run_example():
    def run(page, server):
        [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
        environment = {"LITEBOT_URL": server.url, "LITEBOT_TOKEN": server.token}
        return subprocess.check_output(
            [sys.executable, "-c", example], env=environment, text=True, timeout=90
        )

    return run
