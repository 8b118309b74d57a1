"""What OpenAI, Anthropic and Gemini accept and send, for the stand-in in `model`."""

import json
import re
from dataclasses import dataclass, field
from itertools import count, pairwise

INPUT_TOKENS, OUTPUT_TOKENS = 20, 5
_numbers = count(1)


@dataclass
class Answer:
    """With a `status` other than 200, `text` is the error's message."""

    text: str = ""
    # Pairs of a tool's name and its arguments.
    calls: list = field(default_factory=list)
    # "stop", "length" or "filter".
    ending: str = "stop"
    # Signs the reasoning behind the calls, on Anthropic and Gemini.
    signature: str = ""
    cut: bool = False
    status: int = 200
    headers: dict = field(default_factory=dict)
    # Sent in place of what the protocol would send: a text as a web page, anything else as JSON.
    body: object = None
    # Seconds before the answer, and between the events of a stream.
    delay: float = 0
    pause: float = 0

    @property
    def pieces(self):
        return [piece for piece in re.split(r"(?= )", self.text) if piece]


@dataclass
class Asked:
    """A request, read the same way whichever protocol brought it."""

    protocol: str
    path: str
    headers: dict
    body: dict
    client_port: int
    model: str = ""
    stream: bool = False
    system: str = ""
    # Pairs of a role (user, assistant or tool) and a text.
    messages: list = field(default_factory=list)
    # Each tool's parameters, by its name.
    tools: dict = field(default_factory=dict)
    schema: dict | None = None

    def texts(self, role):
        return [text for speaker, text in self.messages if speaker == role]


class Refused(Exception):
    pass


def require(holds, rule):
    if not holds:
        raise Refused(rule)


def require_sound_tools(asked, called, answered):
    require(sorted(called) == sorted(answered), "Each tool call needs exactly one result.")
    for name, parameters in asked.tools.items():
        require(re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name, re.ASCII), f"{name} is not a valid tool name.")
        require(parameters.get("type") == "object", "A tool's parameters must be an object.")
    require(asked.schema is None or asked.schema.get("type") == "object", "A schema must be an object.")


def require_turns(asked, roles):
    require(roles and roles[0] == roles[-1] == "user", "The user must speak first and last.")
    require(not any(a == b != "user" for a, b in pairwise(roles)), "The model may not speak twice in a row.")
    require(all(text.strip() for _, text in asked.messages), "A text may not be empty.")


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


class OpenAI:
    name = "openai"
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }

    def read(self, asked):
        body, called, answered = asked.body, [], []
        asked.model, asked.stream = body["model"], body.get("stream", False)
        for message in body["messages"]:
            text = "\n".join(block["text"] for block in blocks(message.get("content")))
            if message["role"] in {"system", "developer"}:
                asked.system += text
            elif text or "tool_calls" not in message:
                asked.messages.append((message["role"], text))
            called += [call["id"] for call in message.get("tool_calls", [])]
            answered += [message["tool_call_id"]] if message["role"] == "tool" else []
        asked.tools = {t["function"]["name"]: t["function"]["parameters"] for t in body.get("tools", [])}
        if "json_schema" in body.get("response_format", {}):
            asked.schema = body["response_format"]["json_schema"]["schema"]
        require_sound_tools(asked, called, answered)

    def error(self, answer):
        return {"error": {"message": answer.text or "Something went wrong.", "type": "error", "code": None}}

    def whole(self, asked, answer):
        message = {
            "role": "assistant",
            "content": answer.text or None,
            "tool_calls": self.calls(answer) or None,
        }
        choice = {"index": 0, "message": message, "finish_reason": self.reason(answer)}
        return self.envelope(asked, "chat.completion", [choice], usage=self.usage)

    def events(self, asked, answer):
        deltas = [{"role": "assistant"}, *({"content": piece} for piece in answer.pieces)]
        for index, call in enumerate(self.calls(answer)):
            arguments, call["function"]["arguments"] = call["function"]["arguments"], ""
            deltas.append({"tool_calls": [{"index": index, **call}]})
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": arguments}}]})
        kind = "chat.completion.chunk"
        for delta in deltas:
            yield self.envelope(asked, kind, [{"index": 0, "delta": delta, "finish_reason": None}])
        if not answer.cut:
            yield self.envelope(
                asked, kind, [{"index": 0, "delta": {}, "finish_reason": self.reason(answer)}]
            )
            yield self.envelope(asked, kind, [], usage=self.usage)
            yield "[DONE]"

    def envelope(self, asked, kind, choices, **rest):
        return {
            "id": "c",
            "object": kind,
            "created": 1800000000,
            "model": asked.model,
            "choices": choices,
            **rest,
        }

    def calls(self, answer):
        functions = [{"name": name, "arguments": as_text(arguments)} for name, arguments in answer.calls]
        return [{"id": f"call_{next(_numbers)}", "type": "function", "function": f} for f in functions]

    def reason(self, answer):
        usual = "tool_calls" if answer.calls else "stop"
        return {"stop": usual, "length": "length", "filter": "content_filter"}[answer.ending]


class Anthropic:
    name = "anthropic"

    def read(self, asked):
        body, called, answered = asked.body, [], []
        asked.model, asked.stream = body["model"], body.get("stream", False)
        asked.system = "".join(block["text"] for block in blocks(body.get("system")))
        for message in body["messages"]:
            for block in blocks(message["content"]):
                if block["type"] == "text":
                    asked.messages.append((message["role"], block["text"]))
                elif block["type"] == "tool_use":
                    require(isinstance(block["input"], dict), "A tool's input must be an object.")
                    called.append(block["id"])
                elif block["type"] == "tool_result":
                    answered.append(block["tool_use_id"])
                    asked.messages.append(("tool", "".join(b["text"] for b in blocks(block["content"]))))
        asked.tools = {tool["name"]: tool["input_schema"] for tool in body.get("tools", [])}
        asked.schema = body.get("output_config", {}).get("format", {}).get("schema")
        require(all(re.fullmatch(r"[\w-]+", id, re.ASCII) for id in called), "A tool call's id is not valid.")
        require_turns(asked, [message["role"] for message in body["messages"]])
        require_sound_tools(asked, called, answered)

    def error(self, answer):
        kinds = {401: "authentication", 404: "not_found", 429: "rate_limit", 500: "api", 529: "overloaded"}
        kind = kinds.get(answer.status, "invalid_request" if answer.status < 500 else "api")
        return {"type": "error", "error": {"type": f"{kind}_error", "message": answer.text}}

    def whole(self, asked, answer):
        content = []
        if answer.signature:
            content.append({"type": "thinking", "thinking": "Let me see.", "signature": answer.signature})
        if answer.text:
            content.append({"type": "text", "text": answer.text})
        for name, arguments in answer.calls:
            content.append(
                {"type": "tool_use", "id": f"toolu_{next(_numbers)}", "name": name, "input": arguments}
            )
        usual = "tool_use" if answer.calls else "end_turn"
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": asked.model,
            "content": content,
            "stop_reason": {"stop": usual, "length": "max_tokens", "filter": "refusal"}[answer.ending],
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
        }

    def events(self, asked, answer):
        whole = self.whole(asked, answer)
        yield {"type": "message_start", "message": whole | {"content": [], "stop_reason": None}}
        for index, block in enumerate(whole["content"]):
            if block["type"] == "text":
                empty, deltas = {"text": ""}, [{"type": "text_delta", "text": p} for p in answer.pieces]
            elif block["type"] == "tool_use":
                empty, deltas = (
                    {"input": {}},
                    [{"type": "input_json_delta", "partial_json": as_text(block["input"])}],
                )
            else:
                empty, deltas = (
                    {"signature": ""},
                    [{"type": "signature_delta", "signature": answer.signature}],
                )
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        if not answer.cut:
            ending = {"stop_reason": whole["stop_reason"]}
            yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT_TOKENS}}
            yield {"type": "message_stop"}


class Gemini:
    name = "gemini"

    def read(self, asked):
        body, called, answered = asked.body, [], []
        asked.model = re.search(r"models/(.+):", asked.path)[1]
        asked.stream = ":stream" in asked.path
        asked.system = "".join(part["text"] for part in body.get("systemInstruction", {}).get("parts", []))
        for content in body["contents"]:
            for part in content["parts"]:
                if "functionCall" in part:
                    called.append(part["functionCall"]["name"])
                elif "functionResponse" in part:
                    answered.append(part["functionResponse"]["name"])
                    (result,) = part["functionResponse"]["response"].values()
                    asked.messages.append(("tool", result))
                else:
                    asked.messages.append((content["role"].replace("model", "assistant"), part["text"]))
        for tool in body.get("tools", []):
            for function in tool["functionDeclarations"]:
                schema = function.get("parametersJsonSchema") or function["parameters_json_schema"]
                asked.tools[function["name"]] = schema
        asked.schema = body.get("generationConfig", {}).get("responseJsonSchema")
        require_turns(asked, [content["role"] for content in body["contents"]])
        require_sound_tools(asked, called, answered)

    def error(self, answer):
        kinds = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}
        kind = kinds.get(answer.status, "UNAVAILABLE")
        return {"error": {"code": answer.status, "message": answer.text, "status": kind}}

    def whole(self, asked, answer):
        return self.last(asked, answer, [{"text": answer.text}] if answer.text else [])

    def events(self, asked, answer):
        for piece in answer.pieces:
            content = {"role": "model", "parts": [{"text": piece}]}
            yield {"modelVersion": asked.model, "candidates": [{"content": content}]}
        if not answer.cut:
            yield self.last(asked, answer, [])

    def last(self, asked, answer, texts):
        calls = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in answer.calls]
        if answer.signature:
            calls[0]["thoughtSignature"] = answer.signature
        reason = {"stop": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"}[answer.ending]
        return {
            "modelVersion": asked.model,
            "candidates": [{"content": {"role": "model", "parts": texts + calls}, "finishReason": reason}],
            "usageMetadata": {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS},
        }


def protocol_at(path):
    paths = {"/v1/chat/completions": OpenAI, "/v1/messages": Anthropic, "/v1beta/models/": Gemini}
    return next((protocol() for start, protocol in paths.items() if path.startswith(start)), None)
