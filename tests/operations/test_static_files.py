import gzip
import os

import pytest

SCRIPT = "console.log('héllo');\n".encode() * 200


@pytest.fixture
def script(settings, tmp_path):
    (tmp_path / "secret.txt").write_text("Not for the web")
    (tmp_path / "static" / "folder").mkdir(parents=True)
    settings.STATICFILES_DIRS = [tmp_path / "static"]
    path = tmp_path / "static" / "app.js"
    path.write_bytes(SCRIPT)
    return path


def test_a_file_is_compressed_for_those_who_accept_it(client, script):
    compressed = client.get("/static/app.js", headers={"Accept-Encoding": "gzip, br"})
    assert gzip.decompress(compressed.content) == SCRIPT == client.get("/static/app.js").content
    assert compressed["Content-Encoding"] == "gzip"
    assert compressed["Content-Type"] == "text/javascript; charset=utf-8"
    assert compressed["Vary"] == "Accept-Encoding"


def test_a_file_is_sent_again_only_once_it_has_changed(client, script):
    first = client.get("/static/app.js")
    cached = {"If-None-Match": first["ETag"]}
    assert "max-age" in first["Cache-Control"]
    assert client.get("/static/app.js", headers=cached).status_code == 304

    script.write_text("changed")
    os.utime(script, (1, 1))
    assert client.get("/static/app.js", headers=cached).content == b"changed"


@pytest.mark.parametrize(
    "name",
    ["missing.js", "", "folder", "../secret.txt", "/app.js", "a%00b", "x" * 5000],
    ids=lambda name: name[:20],
)
def test_anything_but_a_static_file_is_not_found(client, script, name):
    assert client.get(f"/static/{name}").status_code == 404
