"""What went wrong with a model call, in words for an operator, and whether to try again."""

from collections.abc import Iterator

import httpx2
from pydantic_ai import exceptions as ai
from pydantic_ai.messages import ModelResponse

from bots.providers.endpoints import Endpoint
from flows.engine.calls import ModelCall, ModelReply
from flows.engine.errors import StepError

# The 4xx answers that may be different next time.
PASSING_STATUSES = {408, 409, 425, 429, 499}
LASTING = (
    ai.ModelRequestRejectedError,
    ai.ModelQuotaExceededError,
    ai.UserError,
    httpx2.InvalidURL,
    httpx2.UnsupportedProtocol,
    httpx2.LocalProtocolError,
)
FILTERED = "The provider's content filter stopped the answer."


def explain(error: Exception, endpoint: Endpoint, model: str) -> StepError:
    causes = list(_causes(error))
    # Ours, such as an address that is not allowed, which the SDKs report as a failure to connect.
    if ours := next((cause for cause in causes if isinstance(cause, StepError)), None):
        return ours
    if isinstance(error, ai.ContentFilterError):
        return StepError("bad_model_output", FILTERED, permanent=True)

    permanent = any(isinstance(cause, LASTING) for cause in causes)
    detail = _said(getattr(error, "body", None)) or str(error) or type(error).__name__
    if isinstance(error, ai.ModelHTTPError) and error.status_code >= 300:
        what = f"answered {error.status_code}"
        permanent |= error.status_code < 500 and error.status_code not in PASSING_STATUSES
    elif network := next((cause for cause in causes if isinstance(cause, httpx2.RequestError)), None):
        what = "could not be reached" if isinstance(network, httpx2.ConnectError) else "gave no whole answer"
        detail = str(network) or type(network).__name__
    else:
        what = "failed"
    if endpoint.key:
        # A malformed key is quoted with escapes.
        for spelling in (endpoint.key, repr(endpoint.key)[1:-1]):
            detail = detail.replace(spelling, "[key]")
    detail = " ".join(detail.split())[:400].rstrip(".")
    return StepError(
        "model_unavailable",
        f'The provider "{endpoint.name}" {what}: {detail}.{_advice(error, endpoint, model)}',
        permanent=permanent,
        retry_after=getattr(error, "retry_after", None),
    )


def check_finished(response: ModelResponse, reply: ModelReply, call: ModelCall) -> None:
    reason, given = response.finish_reason, (response.provider_details or {}).get("finish_reason")
    if reason is None and given is None:
        raise StepError("model_unavailable", "The model's answer was cut off before it was complete.")
    if reason == "content_filter":
        raise StepError("bad_model_output", FILTERED, permanent=True)
    if reason == "length" and (call.max_tokens is None or reply.tool_requests):
        raise StepError("bad_model_output", "The model reached its token limit before it had finished.")
    if reason == "error" or (reason is None and given == "OTHER"):
        raise StepError("bad_model_output", f"The model stopped before it had finished ({given}).")
    if not reply.text.strip() and not reply.tool_requests and call.max_tokens is None:
        raise StepError("bad_model_output", "The model's answer was empty.")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _said(body: object) -> str:
    """The message in an error's body, which each provider nests in its own way."""
    if isinstance(body, dict):
        return _said(body.get("error") or body.get("message") or body.get("detail"))
    return body if isinstance(body, str) else ""


def _advice(error: Exception, endpoint: Endpoint, model: str) -> str:
    if isinstance(error, ai.ModelAuthenticationError):
        variable = endpoint.kind.key_variable if endpoint.trusted else ""
        return f" Check {variable or 'its key'}."
    if isinstance(error, ai.ModelHTTPError) and error.status_code == 404:
        return f' Check its URL, and that it has a model called "{model}".'
    if isinstance(error, ai.ModelContextWindowExceededError):
        return " Shorten the prompt, or lower LITEBOT_MAX_HISTORY_CHARACTERS."
    return ""
