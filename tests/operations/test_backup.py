"""Each restore here is the one that docs/deployment.md gives."""

import stat
import subprocess

import pytest

from tests.support.flows import ask, chain, end, node, start
from tests.support.services import program


@pytest.fixture(params=["sqlite", "postgres"])
def database_urls(request):
    """Of the original and of the restored copy."""
    if request.param == "sqlite":
        yield "", ""
        return
    postgres = request.getfixturevalue("postgres")
    with postgres.database() as original, postgres.database() as copy:
        yield original, copy


def test_a_waiting_session_continues_from_a_backup_taken_while_serving(
    database_urls, new_server, api, tmp_path
):
    original_url, copy_url = database_urls
    original = new_server(DATABASE_URL=original_url, LITEBOT_SECRET_KEY="k" * 40).start()
    original.create("/api/secrets", name="SHOP", value="s3cret-value", hosts=["127.0.0.1"])
    order = node("http", method="POST", url=api.on("/orders", "ok"), headers={"X-Key": "{{secret.SHOP}}"})
    bot = original.create_bot(chain(start(), ask("Size?", "size"), order, end("One {{size}}")))
    chat = original.talk(bot)
    chat.say("Hi")

    archive = tmp_path / "backup.tar.gz"
    original.run("backup", archive)
    original.kill()
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    assert list(tmp_path.iterdir()) == [archive]

    restored = new_server(DATABASE_URL=copy_url)
    restored.data.mkdir()
    subprocess.run(["tar", "-xzf", archive, "-C", restored.data], check=True)
    if copy_url:
        restore = [program("pg_restore"), "--no-owner", "--single-transaction", "--dbname", copy_url]
        subprocess.run([*restore, restored.data / "postgres.dump"], check=True)
    restored.token = original.token

    assert restored.start().talk(bot, sessionId=chat.session_id).say("large") == ["One large"]
    assert api.requests[0].headers["X-Key"] == "s3cret-value"


def test_a_backup_that_fails_spares_what_was_there(new_server, tmp_path):
    server = new_server(DATABASE_URL="")
    notes = tmp_path / "notes.txt"
    notes.write_text("Mine")

    assert "not an earlier backup" in server.run("backup", notes, check=False).stderr
    assert "Set LITEBOT_DATA" in server.run("backup", tmp_path / "new.tar.gz", check=False).stderr
    assert "No such file" in server.run("backup", tmp_path / "missing" / "new.tar.gz", check=False).stderr
    assert list(tmp_path.iterdir()) == [notes]
    assert notes.read_text() == "Mine"
