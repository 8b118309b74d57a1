from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from bots.models import Token
from litebot.migrating import migrated_database


class Command(BaseCommand):
    help = "Prints a new API token. It is shown only once; revoke it in the admin."
    requires_system_checks = ["litebot"]

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="what the token is for, as the admin will list it")
        parser.add_argument(
            "--scope",
            choices=["editor", "viewer", "chat"],
            default="editor",
            help="editor (the default) may do everything, viewer only read and search, chat only chat",
        )

    def handle(self, *, name: str, scope: str, **_: Any) -> None:
        longest = Token._meta.get_field("name").max_length or len(name)
        if not 0 < len(name.strip()) <= longest:
            raise CommandError(f"A token's name needs 1 to {longest} characters.")
        with migrated_database():
            self.stdout.write(Token.objects.issue(name.strip(), scope))
