import io
import json
from typing import NamedTuple

import pytest
from django.core.management import CommandError, call_command


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes JSON, text or bytes to a file in the current folder, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(content, name="bot.json"):
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    return write


@pytest.fixture
def flow(capsys, monkeypatch):
    """`litebot flow`, in this process, which is much quicker than starting one."""

    def run(*arguments, typed=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        status, problem = 0, ""
        try:
            call_command("flow", *arguments)
        except SystemExit as exit:
            status = exit.code
        except CommandError as error:
            status, problem = 1, str(error)
        out, err = capsys.readouterr()
        return Outcome(status, out, err + problem)

    return run
