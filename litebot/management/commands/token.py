from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser

from bots.models import Scope, Token
from litebot.migrating import migrated_database


class Command(BaseCommand):
    help = "Prints a new API token. It is shown only once; revoke it in the admin."
    requires_system_checks = ["litebot"]

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="what the token is for, as the admin will list it")
        parser.add_argument(
            "--scope",
            choices=Scope.values,
            default=Scope.EDITOR,
            help="editor (the default) may do everything, viewer only read and search, chat only chat",
        )

    def handle(self, *, name: str, scope: str, **_: Any) -> None:
        with migrated_database():
            try:
                self.stdout.write(Token.objects.issue(name.strip(), scope))
            except ValidationError as error:
                raise CommandError(f"That name will not do. {' '.join(error.messages)}") from None
