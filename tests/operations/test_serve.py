import json
import socket
import sys
from pathlib import Path

import pytest

from tests.support.conversations import texts
from tests.support.flows import ask, chain, end, start, tool
from tests.support.server import MANAGE
from tests.support.waiting import wait_for

GREETER = chain(start(), ask("Name?", "name"), end("Hello, {{name}}"))


def test_a_later_start_keeps_the_sign_in_and_lists_only_public_bots(new_server):
    server = new_server().start()
    shown, private, archived = (server.create_bot(GREETER, public=public) for public in (True, False, True))
    server.editor.delete(f"/api/bots/{archived}")
    admin, first_start = server.admin, server.log
    assert server.stop() == 0

    later = server.start().log.removeprefix(first_start)
    assert admin.get("/admin/").status_code == 200
    assert "changepassword admin" in later
    assert server.password not in later
    assert f"{server.url}/chat/{shown}" in later
    assert private not in later
    assert archived not in later


@pytest.mark.parametrize("program", ["daphne", "uvicorn"])
def test_stopping_lets_a_running_turn_finish(new_server, program):
    server = new_server("--server", program).start()
    with server.socket(chain(start(), tool("record", {"text": "slow", "seconds": 1}), end("Done"))) as chat:
        chat.post("Go")
        wait_for(server.tool_calls)
        server.stop()
        assert texts(chat.expect("turn")) == ["Done"]
    assert "Traceback" not in server.log


def test_processes_that_start_together_share_one_key_and_one_administrator(new_server):
    first = new_server()
    second = new_server(**{"DATABASE_URL": "", **first.environment})
    for server in (first, second):
        server.launch()
    for server in (first, second):
        server.start()

    [creator] = [server for server in (first, second) if "Password" in server.log]
    for server in (first, second):
        assert creator.admin.get(f"{server.url}/admin/").status_code == 200


def test_a_taken_port_is_named_before_anything_is_created(new_server):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = new_server().run("serve", "--port", port, check=False)
    assert result.returncode == 1
    assert f"Port {port} is taken" in result.stderr
    assert result.stdout == ""


def test_a_missing_database_is_one_plain_message(new_server, postgres):
    nowhere = f"postgres://litebot:hunter2@127.0.0.1:{postgres.port}/shop"
    result = new_server(DATABASE_URL=nowhere).run("token", "ci", check=False)
    assert "Cannot use the database shop" in result.stderr
    assert "Traceback" not in result.stderr
    assert "hunter2" not in result.stderr


def test_a_token_made_on_an_empty_folder_works_within_its_scope(new_server):
    server = new_server("--server", "uvicorn")
    viewer = server.client(server.issue_token("viewer"))
    server.start()
    assert viewer.get("/api/bots").status_code == 200
    assert viewer.post("/api/bots", json={"name": "Mine"}).status_code == 403


@pytest.mark.parametrize("program", ["runserver", "daphne"])
def test_djangos_own_commands_serve_pages_files_and_sockets(new_server, program):
    server = new_server(DJANGO_SUPERUSER_PASSWORD="a long pass phrase")
    del server.environment["DJANGO_SETTINGS_MODULE"]
    server.run("migrate")
    server.run("createsuperuser", "--no-input", "--username", "ada", "--email", "ada@example.com")
    daphne = Path(sys.executable).with_name("daphne")
    commands = {
        "runserver": [*MANAGE, "runserver", str(server.port)],
        "daphne": [daphne, "--port", str(server.port), "litebot.asgi:application"],
    }
    server.launch(commands[program])
    server.start()

    assert server.sign_in("ada", "a long pass phrase").get("/admin/").status_code == 200
    assert server.anonymous.get("/static/admin/js/core.js").status_code == 200
    with server.socket(GREETER) as chat:
        assert chat.say("Hi") == ["Name?"]


def test_logs_hold_errors_with_tracebacks_and_no_requests(new_server, tmp_path):
    (tmp_path / "broken_page.py").write_text(
        "from django.contrib.auth.signals import user_logged_in\n"
        "user_logged_in.connect(lambda **_: 1 / 0, weak=False)\n"
    )
    server = new_server(LITEBOT_LOG_FORMAT="json", LITEBOT_PLUGINS="broken_page", PYTHONPATH=tmp_path).start()
    server.anonymous.get("/no-such-page")
    with pytest.raises(AssertionError, match="could not sign in"):
        server.sign_in("admin", server.password)

    wait_for(lambda: "ZeroDivisionError" in server.log)
    entries = [json.loads(line) for line in server.log.splitlines() if line.startswith("{")]
    [error] = [entry for entry in entries if entry["level"] == "error"]
    assert "ZeroDivisionError" in error["traceback"]
    assert error["status_code"] == 500
    assert "no-such-page" not in server.log
    assert "healthz" not in server.log


def test_an_idle_server_has_loaded_no_heavy_library(new_server):
    server = new_server(PYTHONPROFILEIMPORTTIME="1").start()
    loaded = {line.rpartition("|")[2].strip() for line in server.log.splitlines()}
    heavy = {
        "openai",
        "anthropic",
        "pydantic_ai",
        "mcp",
        "numpy",
        "onnxruntime",
        "httpx2",
        "phonenumbers",
        "babel",
    }
    assert "django" in loaded
    assert not heavy & loaded


def test_other_commands_do_not_load_twisted(new_server):
    imports = new_server().run("check", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "django.core.checks" in imports
    assert "twisted" not in imports
