"""The chat routes in the OpenAPI schema. They are served ahead of Django, so no generator finds them."""

from typing import Any

import msgspec

from chat.runtime.requests import ChatRequest, PreviewRequest
from flows.engine.values import JsonObject

TEXT, FLAG, NUMBER = {"type": "string"}, {"type": "boolean"}, {"type": "integer"}
MESSAGES = {
    "type": "array",
    "items": {
        "type": "object",
        "required": ["seq", "role", "text"],
        "properties": {
            "seq": NUMBER,
            "role": {"enum": ["user", "bot", "operator"]},
            "text": TEXT,
            "options": {"type": "array", "items": {"type": "object"}},
        },
    },
}
ALWAYS_IN_A_REPLY = {
    "sessionId": TEXT,
    "botId": TEXT,
    "status": {"enum": ["waiting", "ready", "paused", "handoff", "running", "ended", "failed"]},
    "response": TEXT,
    "messages": MESSAGES,
    "shouldEscalate": FLAG,
    "shouldHangup": FLAG,
    "botSwitched": FLAG,
}
REPLY = {
    "type": "object",
    "required": list(ALWAYS_IN_A_REPLY),
    "properties": ALWAYS_IN_A_REPLY
    | {"messageId": TEXT, "output": {}, "error": {"type": "object"}, "trace": {"type": "array"}},
}

ABOUT_A_BOT = {
    **dict.fromkeys(("id", "name", "description", "locale", "timeZone"), TEXT),
    "direction": {"enum": ["ltr", "rtl"]},
    "strings": {"type": "object", "additionalProperties": TEXT},
    "voice": FLAG,
    "voiceJoinsSession": FLAG,
    "maxMessageCharacters": NUMBER,
}
BOT = {"type": "object", "required": list(ABOUT_A_BOT), "properties": ABOUT_A_BOT}


def _operation(name: str, summary: str, data: JsonObject, *, public: bool) -> JsonObject:
    return {
        "operationId": name,
        "summary": summary,
        "tags": ["chat"],
        "security": [{"token": []}, *([{}] if public else [])],
        "responses": {"200": {"content": {"application/json": {"schema": data}}}},
    }


def _turn(name: str, summary: str, body: JsonObject, example: JsonObject, *, public: bool) -> JsonObject:
    operation = _operation(name, summary, REPLY, public=public)
    operation["responses"]["200"]["content"]["text/event-stream"] = {"schema": TEXT}
    return operation | {
        "requestBody": {"content": {"application/json": {"schema": body, "example": example}}}
    }


def add_chat_routes(result: JsonObject, **_: Any) -> JsonObject:
    (chat, preview), components = msgspec.json.schema_components(
        [ChatRequest, PreviewRequest], ref_template="#/components/schemas/{name}"
    )
    for component in components.values():
        for field in component.get("properties", {}).values():
            for choice in field.get("anyOf", ()):
                if "pattern" in choice:
                    # JSON Schema's patterns are JavaScript's, where `$` means what `\Z` does in Python.
                    choice["pattern"] = choice["pattern"].replace(r"\Z", "$")
    result["components"]["schemas"] |= components

    transcript = _operation("chat_messages", "Read a session's transcript", MESSAGES, public=True)
    transcript["parameters"] = [
        {"name": "sessionId", "in": "path", "required": True, "schema": TEXT},
        {"name": "after", "in": "query", "schema": NUMBER, "description": "The last `seq` already seen."},
    ]
    bot = _operation("chat_bot", "Read what a chat window shows of a bot", BOT, public=True)
    bot["parameters"] = [
        {"name": "botId", "in": "path", "required": True, "schema": TEXT},
        {"name": "sessionId", "in": "query", "schema": TEXT, "description": "With its token as the bearer."},
    ]
    hello = {"botId": "help-desk", "message": "Hello"}
    unsaved = {"bot": {"name": "Help Desk", "provider": "openai"}, "message": "Hello"}
    result["paths"] = {
        "/api/chat": {"post": _turn("chat", "Send a message", chat, hello, public=True)},
        "/api/chat/preview": {"post": _turn("preview", "Try an unsaved bot", preview, unsaved, public=False)},
        "/api/chat/bots/{botId}": {"get": bot},
        "/api/chat/{sessionId}/messages": {"get": transcript},
        **result["paths"],
    }
    return result
