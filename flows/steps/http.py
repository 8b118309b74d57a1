from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from flows.engine.calls import HttpCall, HttpResponse
from flows.engine.config import REQUIRED, Url, Value, Values, field
from flows.engine.context import Context
from flows.engine.errors import StepError
from flows.engine.outcomes import Next, Outcome
from flows.engine.placeholders import SecretText
from flows.engine.step import Category, Need, Step
from flows.engine.values import as_text
from flows.steps.parts.tooling import Acting

Method = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"],
    BeforeValidator(lambda method: str(method).upper()),
]


class HttpConfig(Acting):
    method: Method = field("GET", "Method")
    url: Url = field(REQUIRED, "URL", "Values are percent-encoded.", control="template")
    headers: Values = field({}, "Headers", "Use `{{secret.NAME}}` for keys.", control="keyValue")
    body: Value = field(
        None,
        "Body",
        "JSON is filled value by value; text is filled without escaping.",
        control="json",
        show_if={"method": ["POST", "PUT", "PATCH", "DELETE", "OPTIONS"]},
    )
    accept_status: list[Annotated[int, Field(ge=100, le=599)]] = field(
        [],
        "Also accept",
        "Statuses besides 2xx that are no error.",
        control="list",
        advanced=True,
        fail_fast=True,
    )


class Http(Step[HttpConfig]):
    """Calls an HTTP endpoint."""

    type = "http"
    label = "HTTP Request"
    category = Category.INTEGRATION
    icon = "globe"
    summary = ("url", "method")

    def link(self) -> None:
        self.has_effect = self.config.method not in ("GET", "HEAD") and not self.config.idempotent

    async def run(self, context: Context) -> Outcome:
        config, lookup = self.config, context.lookup
        filled = config.headers.outbound(lookup)
        if not isinstance(filled, dict):
            raise StepError("bad_arguments", "The headers must be an object of names and values.")
        headers = {name: v if isinstance(v, SecretText) else as_text(v) for name, v in filled.items()}
        # The form hides the body of these, so one that is there was left behind.
        body = None if config.method in ("GET", "HEAD") else config.body.outbound(lookup)
        call = HttpCall(config.method, config.url.url(lookup), headers, body, config.accept_status)
        answer = await context.call(call, HttpResponse, config, effect=self.has_effect)
        self.save(context, answer.body)
        return Next(
            input={
                "text": answer.text,
                "status": answer.status,
                "headers": answer.headers,
                "body": answer.body,
            }
        )

    def needs(self) -> Iterator[Need]:
        return (Need("secret", path[1]) for path in self.paths() if path[0] == "secret" and len(path) == 2)
