from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from bots.outbound.addresses import canonical_host
from bots.outbound.fields import header_problem
from bots.tools import functions
from bots.tools.schemas import schema_problem
from flows.engine.calls import ToolSpec
from flows.engine.errors import did_you_mean
from flows.engine.placeholders import Template, UrlTemplate
from flows.engine.values import dig
from flows.fields import ExactJSONField


def no_parameters() -> dict[str, Any]:
    return {"type": "object", "properties": {}}


def validate_unclaimed(name: str) -> None:
    if name in functions.registered:
        raise ValidationError(f"The Python tool {functions.registered[name].origin} has this name.")


def validate_url(url: str) -> None:
    try:
        UrlTemplate(url)
    except ValueError as error:
        raise ValidationError(f"{str(error).capitalize()}.") from None
    try:
        parts = urlsplit(url.strip())
        canonical_host(parts.hostname or "")
        parts.port  # noqa: B018  Reading it checks it.
    except ValueError:
        raise ValidationError("Its host or port is not valid.") from None


def validate_headers(headers: Any) -> None:
    if not isinstance(headers, dict) or not all(isinstance(value, str) for value in headers.values()):
        raise ValidationError("Headers are an object of names and texts.")
    for name, value in headers.items():
        if problem := header_problem(name, value):
            raise ValidationError(problem)


def validate_parameters(schema: Any) -> None:
    if problem := schema_problem(schema):
        raise ValidationError(problem)


class HttpTool(models.Model):
    METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD")

    name = models.CharField(
        max_length=64,
        unique=True,
        validators=[RegexValidator(functions.NAME, functions.NAME_RULE), validate_unclaimed],
        help_text="Flows and models call the tool by this name, such as findOrder.",
    )
    description = models.TextField(
        blank=True, help_text="Tells a model what the tool does and when to use it."
    )
    parameters = ExactJSONField(default=no_parameters, blank=True, validators=[validate_parameters])
    method = models.CharField(max_length=7, choices=[(each, each) for each in METHODS], default="GET")
    url = models.CharField(
        "URL",
        max_length=2000,
        validators=[validate_url],
        help_text="As in https://api.example.com/orders/{{id}}. "
        "The other parameters go in the query of a GET, or else in a JSON body.",
    )
    headers = models.JSONField(default=dict, blank=True, validators=[validate_headers])
    idempotent = models.BooleanField(
        "safe to repeat",
        default=False,
        help_text="The request may be sent again after a time-out or a crash. GET and HEAD always may.",
    )

    class Meta:
        ordering = ["name"]
        verbose_name = "HTTP tool"

    def __str__(self) -> str:
        return self.name

    @property
    def only_reads(self) -> bool:
        return self.method in ("GET", "HEAD")

    @property
    def spec(self) -> ToolSpec:
        schema = no_parameters() | self.parameters
        return ToolSpec(self.name, self.description, schema, self.idempotent or self.only_reads)

    def placeholders(self, *texts: str) -> list[str]:
        """The parameters that `texts` name."""
        return [path[0] for text in texts for path in Template(text).paths if path[0] != "secret"]

    def clean(self) -> None:
        # This also runs after a field has failed its own check.
        declared = dig(self.parameters, ("properties",)) or {}
        if not isinstance(declared, dict):
            return
        for field, texts in (("url", [self.url]), ("headers", self.headers.values())):
            for name in self.placeholders(*texts):
                if name not in declared:
                    hint = did_you_mean(name, declared) or " Add it to the parameters."
                    raise ValidationError({field: f'No parameter is called "{name}".{hint}'})
