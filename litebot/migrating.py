"""Brings the database up to date, however many processes try at once."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.files import locks
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

ADVISORY_LOCK = int.from_bytes(b"litebot")


@contextmanager
def migrated_database() -> Iterator[None]:
    """Migrates, and keeps other starting processes waiting until the block ends."""
    lock = _postgres_lock if connection.vendor == "postgresql" else _file_lock
    try:
        with connection.wrap_database_errors, lock():
            executor = MigrationExecutor(connection)
            # Even with nothing to do, `migrate` builds every model and syncs every permission.
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", interactive=False, verbosity=0)
            yield
    except DatabaseError as error:
        raise CommandError(f"Cannot use the database {connection.settings_dict['NAME']}: {error}") from error
    finally:
        connection.close()


@contextmanager
def _file_lock() -> Iterator[None]:
    with (settings.DATA_DIR / "migrate.lock").open("w") as file:
        locks.lock(file, locks.LOCK_EX)
        yield


@contextmanager
def _postgres_lock() -> Iterator[None]:
    # Not from the pool, which would hide a wrong password behind half a minute of retries.
    driver = connection.Database  # type: ignore[attr-defined]
    with closing(driver.connect(**connection.get_connection_params(), autocommit=True)) as holder:
        holder.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        yield
