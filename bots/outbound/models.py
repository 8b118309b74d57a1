from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from bots.outbound.addresses import canonical_host
from bots.outbound.keys import EncryptedField

MAX_SECRET_CHARACTERS = 16_000


def clean_hosts(hosts: Any) -> list[str]:
    if not hosts or not isinstance(hosts, list) or not all(isinstance(host, str) for host in hosts):
        raise ValidationError("List at least one host name, such as api.example.com.")
    names = []
    for host in hosts:
        try:
            names.append(canonical_host(host))
        except ValueError:
            raise ValidationError(
                f"{host[:100]!r} is not a host name. Write it as api.example.com: "
                "without https://, a port, a path or a wildcard."
            ) from None
    return list(dict.fromkeys(names))


class Secret(models.Model):
    name = models.CharField(
        max_length=64,
        unique=True,
        validators=[RegexValidator(r"\A[A-Za-z0-9_-]+\Z", "Use only letters, digits, _ and -.")],
        help_text="Requests use it as {{secret.NAME}}.",
    )
    value = EncryptedField()
    hosts = models.JSONField(default=list)
    updated_at = models.DateTimeField("changed", auto_now=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def check_move(self, hosts: list[str], value: str | None) -> None:
        """Whoever could point a secret at a host of their own could read it."""
        if self.pk and not value and set(hosts) != set(self.hosts):
            raise ValidationError({"value": "Enter the value again to change where it may be sent."})
