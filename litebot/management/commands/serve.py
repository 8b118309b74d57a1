import errno
import secrets
import socket
import sys
from importlib import import_module
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, CommandParser

from bots.api.builder import announce
from bots.models import Bot
from litebot import servers
from litebot.environment import require_extra
from litebot.migrating import migrated_database

LOOPBACK = ("127.0.0.1", "localhost", "::1")
EVERY_INTERFACE = ("0.0.0.0", "::")
MOST_LINKS = 10


class Command(BaseCommand):
    help = "Migrates, creates the first administrator, and serves everything from one process."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (%(default)s)")
        parser.add_argument("--port", type=int, default=3345, help="the port to listen on (%(default)s)")
        parser.add_argument("--server", choices=["daphne", "uvicorn"], default="daphne")
        parser.add_argument("--demo", action="store_true", help="add the templates as public bots")

    def handle(self, *, host: str, port: int, server: str, demo: bool, **_: Any) -> None:
        if server == "uvicorn":
            require_extra("uvicorn", "uvicorn", needed_by="--server uvicorn")
        check_address(host, port)
        url = settings.PUBLIC_URL or local_url(host, port)
        with migrated_database():
            if demo:
                import_module("bots.demo").install()
            lines = ["", f"LiteBot is starting at {url}", "", *chat_links(url), *how_to_sign_in(url), ""]
            self.stdout.write("\n".join(lines) + "\n")
            self.stdout.flush()
        if host not in LOOPBACK and not settings.PUBLIC_URL:
            self.stderr.write("Other machines are refused until LITEBOT_PUBLIC_URL names this server.")
        announce()
        servers.serve(server, host, port)


def check_address(host: str, port: int) -> None:
    if not 0 < port < 2**16:
        raise CommandError(f"--port must be from 1 to 65535, not {port}.")
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} is taken. Stop what uses it, or choose another with --port."
            ) from None
        raise CommandError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


def local_url(host: str, port: int) -> str:
    if host in EVERY_INTERFACE:
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def chat_links(url: str) -> list[str]:
    bots = Bot.objects.active().filter(public=True).order_by("-pk")[:MOST_LINKS]
    return [f"  Chat      {url}/chat/{slug}  ({name})" for slug, name in bots.values_list("slug", "name")]


def how_to_sign_in(url: str) -> list[str]:
    """Creates the first administrator, whose password is shown this once."""
    heading = f"  Sign in   {url}/admin/"
    program = f"{sys.executable} {sys.argv[0]}" if sys.argv[0].endswith(".py") else "litebot"
    if not User.objects.exists():
        password = secrets.token_urlsafe(15)
        User.objects.create_superuser("admin", password=password)
        return [heading, "  User      admin", f"  Password  {password}  (shown only this once)"]
    if administrator := User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first():
        name = administrator.get_username()
        return [
            heading,
            f"  User      {name}",
            f"  Forgot the password? Run: {program} changepassword {name}",
        ]
    return [heading, f"  There is no administrator. Run: {program} createsuperuser"]
