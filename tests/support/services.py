"""The system's PostgreSQL, Redis and nginx, each on a free loopback port with a folder of its own."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.support.waiting import accepts_connections, free_port, wait_for


def program(name):
    """Its path. Debian keeps servers off an ordinary user's PATH."""
    postgres = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [*os.get_exec_path(), "/usr/sbin", *map(str, postgres)]
    return shutil.which(name, path=os.pathsep.join(folders)) or pytest.skip(f"{name} is not installed")


@contextmanager
def fresh_database(url):
    """The URL of an empty database on the same PostgreSQL as `url`."""
    name = f"litebot_test_{secrets.token_hex(6)}"

    def execute(statement):
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(statement)

    execute(f"CREATE DATABASE {name}")
    try:
        yield urlsplit(url)._replace(path=f"/{name}").geturl()
    finally:
        execute(f"DROP DATABASE {name} WITH (FORCE)")


class Service:
    """A context manager. `stop` and `start` restart it on the same port and data."""

    executable = ""
    stop_signal = signal.SIGTERM
    user = None

    def __init__(self):
        self.path = program(self.executable)
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix=f"litebot-{self.executable}-"))
        self._process = None

    def arguments(self):
        raise NotImplementedError

    def is_ready(self):
        return accepts_connections(self.port)

    def start(self):
        log = self.folder / "output.log"
        with log.open("a") as output:
            command = [self.path, *map(str, self.arguments())]
            self._process = subprocess.Popen(
                command, cwd=self.folder, user=self.user, stdout=output, stderr=output
            )
        wait_for(lambda: self._process.poll() is not None or self.is_ready())
        assert self._process.poll() is None, log.read_text()

    def stop(self):
        self._process.send_signal(self.stop_signal)
        self._process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


class Postgres(Service):
    executable = "postgres"
    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave.
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.

    def __init__(self):
        super().__init__()
        self.url = f"postgres://litebot@127.0.0.1:{self.port}/postgres"
        if self.user:
            shutil.chown(self.folder, self.user)
        options = ["--username=litebot", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
        command = [Path(self.path).with_name("initdb"), *options, "data"]
        subprocess.run(command, cwd=self.folder, user=self.user, stdout=subprocess.DEVNULL, check=True)

    def arguments(self):
        return ["-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", self.folder, "-N", 200]

    def is_ready(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True

    def database(self):
        return fresh_database(self.url)


class Redis(Service):
    executable = "redis-server"

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def arguments(self):
        return ["--bind", "127.0.0.1", "--port", self.port, "--save", ""]


class Nginx(Service):
    """deploy/nginx.conf, with only its addresses changed. Its `url` is known before it starts."""

    executable = "nginx"
    SITE = Path(__file__).parents[2] / "deploy" / "nginx.conf"

    def __init__(self):
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder.chmod(0o755)  # Under root, the workers run as another user.

    def in_front_of(self, first, second):
        site = self.SITE.read_text().replace("listen 80;", f"listen 127.0.0.1:{self.port};")
        for name, server in {"litebot-1": first, "litebot-2": second}.items():
            site = site.replace(f"{name}:3345", f"127.0.0.1:{server.port}")
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        main = f"daemon off; pid nginx.pid; events {{}} http {{ access_log off; {folders}\n{site} }}"
        (self.folder / "nginx.conf").write_text(main)
        return self

    def arguments(self):
        return ["-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]
