"""Answering a test's outside calls with the results that it holds."""

from msgspec import UNSET, ValidationError, convert, to_builtins

from chat.testing.expectations import Mismatch, matches, quote
from chat.testing.format import CallError, CannedCall, FlowTest
from flows.engine.calls import (
    Call,
    HttpCall,
    HttpResponse,
    McpCall,
    McpListing,
    ModelCall,
    ModelReply,
    Passage,
    SearchCall,
    ToolCall,
    ToolRequest,
    ToolSpec,
)
from flows.engine.errors import StepError
from flows.engine.values import Json, JsonObject, as_text

UNCERTAIN_CODES = ("timeout", "outcome_unknown")
NOUNS = {
    "tool": "the tool",
    "mcp": "the MCP tool",
    "mcpTools": "for the tools of the MCP server",
    "http": "the address",
    "search": "a search of",
    "model": "the model",
}


def kind_of(call: Call) -> str:
    return str(call.__struct_config__.tag)


def describe(call: Call) -> str:
    """To follow "calls"."""
    return f"{NOUNS[kind_of(call)]} {call.subject[:200]}".strip()


class CannedResults:
    def __init__(self, test: FlowTest) -> None:
        self.mocks = test.mocks
        # The calls that the turn under way has yet to make.
        self.expected: list[CannedCall] = []
        every = [*test.mocks, *(call for turn in test.turns for call in turn.calls)]
        self.idempotent = {call.tool for call in every if call.idempotent}

    def tool(self, name: str) -> ToolSpec:
        """A step looks its tool up before it calls it, and that is when a missing one fails."""
        for canned in [*self.expected, *self.mocks]:
            if canned.tool == name and canned.error and _error(canned.error).code == "unknown_tool":
                raise _error(self._take(canned).error or "")
        return ToolSpec(name, "", {"type": "object"}, name in self.idempotent)

    def answer(self, call: Call, node_id: str) -> object:
        request = _request(call)
        fitting = [canned for canned in [*self.expected, *self.mocks] if _is_for(canned, call, node_id)]
        canned = next((canned for canned in fitting if matches(canned.request, request)), None)
        if canned is None and fitting:
            expected = fitting[0].request
            name = next(name for name, value in expected.items() if not matches(value, request.get(name)))
            found = f'with "{name}" as {quote(request.get(name))}, not {quote(expected[name])}'
            raise Mismatch(f"The flow calls {describe(call)} {found}.", node_id, expected, request)
        if canned is None:
            entry = quote({"node": node_id, "kind": kind_of(call)})
            advice = f"If it should, add {entry} to the turn's `calls`, with a `result`."
            message = f"The flow calls {describe(call)}, which this turn does not expect. {advice}"
            raise Mismatch(message, node_id, None, request)
        if self._take(canned).error is not None:
            raise _error(canned.error or "")
        try:
            return _result(canned, call)
        except ValidationError as error:
            message = f"The test's result does not suit {describe(call)}: {error}."
            raise Mismatch(message, node_id, None, canned.result) from None

    def _take(self, canned: CannedCall) -> CannedCall:
        self.expected = [other for other in self.expected if other is not canned]
        return canned


def _is_for(canned: CannedCall, call: Call, node_id: str) -> bool:
    if canned.node not in (None, node_id) or canned.kind not in (None, kind_of(call)):
        return False
    if canned.tool is not None:
        return isinstance(call, ToolCall | McpCall) and call.name == canned.tool
    if canned.kind is None and isinstance(call, SearchCall):
        # An agent searches before it asks its model, and an entry with only its node may mean the model.
        return canned.error is not None or isinstance(canned.result, list)
    return canned.kind is not None or not isinstance(call, McpListing)


def _request(call: Call) -> JsonObject:
    """What `with` is compared with."""
    if isinstance(call, ToolCall | McpCall):
        return call.arguments
    if isinstance(call, ModelCall):
        prompt = "\n\n".join(message.text for message in call.messages if message.role != "assistant")
        tools = [tool.name for tool in call.tools]
        return {"system": call.system, "prompt": prompt, "model": call.model, "tools": tools}
    return to_builtins(call, enc_hook=str)


def _error(written: str | CallError) -> StepError:
    error = CallError(code=written) if isinstance(written, str) else written
    uncertain = error.code in UNCERTAIN_CODES if error.uncertain is None else error.uncertain
    # An entry stands for a call with all its attempts, so it is not tried again.
    message = error.message or f"The test makes this call fail with {error.code}."
    return StepError(error.code, message, permanent=True, uncertain=uncertain)


def _result(canned: CannedCall, call: Call) -> object:
    result = None if canned.result is UNSET else canned.result
    match call:
        case HttpCall():
            if canned.status // 100 != 2 and canned.status not in call.accept_status:
                raise StepError("http_status", f"{call.subject} answered {canned.status}.", permanent=True)
            body = "" if canned.result is UNSET else result
            headers = {name.lower(): value for name, value in canned.headers.items()}
            return HttpResponse(canned.status, headers, canned.text or as_text(body), body)
        case ModelCall():
            wishes = enumerate(canned.tool_calls, 1)
            return ModelReply(
                as_text(result), [ToolRequest(f"call{n}", w.name, w.arguments) for n, w in wishes]
            )
        case SearchCall():
            defaults: JsonObject = {"document": "document", "page": None, "score": 1.0}
            return convert(_filled(result, "text", defaults), list[Passage])[: call.top_k]
        case McpListing():
            defaults = {"description": "", "parameters": {"type": "object"}}
            return convert(_filled(result, "name", defaults), list[ToolSpec])
    return result


def _filled(rows: Json, main: str, defaults: JsonObject) -> list[JsonObject]:
    """A row may be given as just the text of its main field."""
    written = convert(rows or [], list[str | JsonObject])
    return [defaults | ({main: row} if isinstance(row, str) else row) for row in written]
