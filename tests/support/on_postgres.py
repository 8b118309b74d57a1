"""`python -m tests.support.on_postgres COMMAND...` runs it with DATABASE_URL on a temporary PostgreSQL."""

import os
import subprocess
import sys

from tests.support.services import Postgres

if __name__ == "__main__":
    with Postgres() as postgres, postgres.database() as url:
        sys.exit(subprocess.call(sys.argv[1:], env={**os.environ, "DATABASE_URL": url}))
