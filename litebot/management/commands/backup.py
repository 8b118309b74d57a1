import os
import shutil
import sqlite3
import subprocess
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connection

from litebot.keys import KEY_FILE


class Command(BaseCommand):
    help = (
        "Writes the database, uploads included, and the secret key to one .tar.gz file. Safe while serving."
    )
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="the archive to write; unpacked, it is a data folder")

    def handle(self, *, file: Path, **_: Any) -> None:
        if file.exists() and not is_replaceable(file):
            raise CommandError(f"{file} exists and is not an earlier backup. Choose another name.")
        try:
            # Beside the target, so that it appears whole or not at all and a failure spares an earlier one.
            with tempfile.TemporaryDirectory(dir=file.parent, prefix=".litebot-backup-") as scratch:
                write_archive(Path(scratch)).replace(file)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        self.stdout.write(f"Wrote {file}. It holds the secret key, so keep it private.")


def is_replaceable(file: Path) -> bool:
    """Guards against a slip such as naming the live database."""
    return file.is_file() and (file.stat().st_size == 0 or tarfile.is_tarfile(file))


def write_archive(scratch: Path) -> Path:
    database = dump_postgres(scratch) if connection.vendor == "postgresql" else copy_sqlite(scratch)
    key, path = scratch / KEY_FILE, scratch / "backup.tar.gz"
    key.write_text(settings.SECRET_KEY)
    with path.open("wb") as output:
        with tarfile.open(fileobj=output, mode="w:gz", compresslevel=6) as archive:
            for member in (database, key):
                member.chmod(0o600)
                archive.add(member, member.name)
        output.flush()
        os.fsync(output.fileno())
    path.chmod(0o600)
    return path


def copy_sqlite(scratch: Path) -> Path:
    original = Path(connection.settings_dict["NAME"])
    if not original.exists():
        raise CommandError(f"There is no database in {original.parent}. Set LITEBOT_DATA to the data folder.")
    copy = scratch / original.name
    try:
        with closing(sqlite3.connect(original)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
    except sqlite3.Error as error:
        raise CommandError(f"Cannot copy {original}: {error}.") from None
    return copy


def dump_postgres(scratch: Path) -> Path:
    from psycopg.conninfo import make_conninfo

    if not shutil.which("pg_dump"):
        raise CommandError("pg_dump is missing. Install PostgreSQL's client, no older than the server.")
    parameters = {
        name: str(value)
        for name, value in connection.get_connection_params().items()
        if isinstance(value, str | int)
    }
    # In the environment, where other users cannot see it.
    password = {"PGPASSWORD": parameters.pop("password")} if "password" in parameters else {}
    dump = scratch / "postgres.dump"
    command = [
        "pg_dump",
        "--format=custom",
        "--no-password",
        f"--file={dump}",
        make_conninfo("", **parameters),
    ]
    result = subprocess.run(command, env=os.environ | password, capture_output=True, text=True, check=False)
    if result.returncode:
        raise CommandError(result.stderr.strip())
    return dump
