import json

from django.core.exceptions import ValidationError
from django.db import models

from bots.mcp import configured
from bots.outbound.keys import EncryptedField
from bots.tools.models import validate_headers, validate_url
from flows.engine.placeholders import Template

HIDDEN = "********"


def validate_unclaimed(name: str) -> None:
    if name in configured.servers():
        raise ValidationError("A server in LITEBOT_MCP_SERVERS has this id.")


def validate_only_secrets(text: str) -> None:
    template = Template(text)
    if len(template.secrets) < len(template.paths):
        raise ValidationError("All sessions share the connection, so only {{secret.NAME}} can be filled in.")


def validate_no_password(url: str) -> None:
    if "@" in url.partition("//")[2].partition("/")[0]:
        raise ValidationError("Viewers can read the URL. Put the password in an Authorization header.")


def validate_server_headers(headers: dict[str, str]) -> None:
    validate_headers(headers)
    for value in headers.values():
        validate_only_secrets(value)


class McpServer(models.Model):
    slug = models.SlugField(
        "id",
        max_length=64,
        unique=True,
        validators=[validate_unclaimed],
        help_text="What bots and steps call it, such as warehouse.",
    )
    url = models.CharField(
        "URL",
        max_length=2000,
        validators=[validate_url, validate_only_secrets, validate_no_password],
        help_text="Its streamable HTTP endpoint, such as https://tools.example.com/mcp.",
    )
    encrypted_headers = EncryptedField(blank=True, editable=False)

    class Meta:
        ordering = ["slug"]
        verbose_name = "MCP server"

    def __str__(self) -> str:
        return self.slug

    @property
    def headers(self) -> dict[str, str]:
        return json.loads(self.encrypted_headers or "{}")

    @headers.setter
    def headers(self, headers: dict[str, str]) -> None:
        self.encrypted_headers = json.dumps(headers) if headers else ""
