import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ImproperlyConfigured

from litebot import environment
from litebot.checks import check_settings
from litebot.keys import stored_key
from tests.support.server import ROOT


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LITEBOT_PUBLIC_URL", "bots.example.com"),
        ("LITEBOT_PUBLIC_URL", "https://example.com/bots"),
        ("LITEBOT_PUBLIC_URL", "https://example.com:port"),
        ("LITEBOT_RETENTION_DAYS", "-1"),
        ("LITEBOT_RETENTION_DAYS", "a month"),
        ("LITEBOT_LOG_FORMAT", "xml"),
        ("LITEBOT_RATE_LIMIT", "lots"),
        ("LITEBOT_RATE_LIMIT", "0"),
        ("LITEBOT_MAX_SCRIPT_SECONDS", "nan"),
        ("LITEBOT_DATA", __file__),
        ("DATABASE_URL", "mysql://root@localhost/bots"),
        ("DATABASE_URL", "postgres://localhost"),
        ("REDIS_URL", "localhost:6379"),
    ],
)
def test_a_bad_setting_is_one_line_that_names_it(new_server, name, value):
    result = new_server(DATABASE_URL="").run("check", check=False, **{name: value})
    [message] = result.stderr.splitlines()
    assert result.returncode == 1
    assert name in message


@pytest.mark.parametrize(
    ("name", "value", "problems"),
    [
        ("SECRET_KEY", "short", ["litebot.E001"]),
        ("TRUSTED_PROXIES", ["10.0.0.0/8", "::1", "nginx"], ["litebot.E002"]),
        ("PUBLIC_URL", "https://bots.example.com", ["litebot.W001"]),
        ("PUBLIC_URL", "http://bots.example.com", []),
    ],
)
def test_a_setting_that_would_not_work_is_a_system_check(settings, name, value, problems):
    setattr(settings, name, value)
    assert [problem.id for problem in check_settings()] == problems


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        (" HTTPS://Bots.Example.com:443/ ", "https://bots.example.com"),
        ("http://[::1]:3345", "http://[::1]:3345"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_the_public_url_is_read_as_browsers_write_it(monkeypatch, typed, origin):
    monkeypatch.setenv("LITEBOT_PUBLIC_URL", typed)
    assert environment.origin("LITEBOT_PUBLIC_URL") == origin


def test_a_missing_extra_says_how_to_install_it():
    with pytest.raises(ImproperlyConfigured, match=r'pip install "\.\[uvicorn\]"'):
        environment.require_extra("uvicorn", "not_installed_anywhere", needed_by="--server uvicorn")


def test_racing_starts_agree_on_one_key(tmp_path):
    with ThreadPoolExecutor(16) as threads:
        keys = set(threads.map(stored_key, [tmp_path] * 64))
    assert keys == {(tmp_path / "secret.key").read_text()}
    assert len(list(tmp_path.iterdir())) == 1


def test_a_given_key_is_used_as_it_is_and_not_stored(new_server):
    server = new_server(LITEBOT_SECRET_KEY="$HOME" + "k" * 40)
    assert f"SECRET_KEY = '$HOME{'k' * 40}'" in server.run("diffsettings").stdout
    assert not (server.data / "secret.key").exists()


def test_signing_in_works_behind_a_tls_proxy(new_server):
    public = "https://bots.example.com"
    server = new_server(LITEBOT_PUBLIC_URL=public, LITEBOT_TRUSTED_PROXIES="127.0.0.1").start()
    proxied = {"Host": "bots.example.com", "X-Forwarded-Proto": "https"}
    csrf = server.client().get("/admin/login/", headers=proxied).cookies["csrftoken"]

    def sign_in(origin):
        headers = {**proxied, "Origin": origin, "Cookie": f"csrftoken={csrf}", "X-CSRFToken": csrf}
        form = {"username": "admin", "password": server.password}
        return server.client().post("/admin/login/", headers=headers, data=form)

    assert sign_in("https://elsewhere.example.com").status_code == 403
    assert {cookie.name for cookie in sign_in(public).cookies.jar if cookie.secure} == {
        "csrftoken",
        "sessionid",
    }
    assert f"{public}/admin/" in server.log


def test_an_unknown_host_name_is_told_which_setting_to_change(client):
    response = client.get("/admin/login/", headers={"Host": "bots.example.com"})
    assert response.status_code == 400
    assert "LITEBOT_PUBLIC_URL" in response.text


def test_the_manual_lists_every_variable():
    source = (ROOT / "litebot/settings.py").read_text() + (ROOT / "flows/engine/limits.py").read_text()
    variables = set(re.findall(r'"((?:LITEBOT|FLOW|REACT|ENABLE)_\w+|\w+_URL)"', source))
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs/settings.md").read_text()))
    assert "LITEBOT_DATA" in variables
    assert variables <= documented
