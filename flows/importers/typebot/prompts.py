"""Calls to language models, whichever provider's block made them."""

from flows.engine.values import JsonObject
from flows.importers.typebot.drawing import Pen
from flows.importers.typebot.javascript import literal, stored
from flows.importers.typebot.source import Block, Part
from flows.importers.typebot.variables import PLACEHOLDER

_BUILT_IN_PROVIDERS = ("openai", "anthropic", "gemini", "ollama")
_CHATS = ("create chat completion", "create chat message")
_THREADS = ("ask assistant", "ask model")
_EXTRACTION = "generate variables"
_ANSWERS = ("", "message content", "message")
_SPEAKERS = {"user": "User", "assistant": "Assistant"}


def _action(block: Block) -> str:
    return (block.options.text("action") or block.options.text("task")).lower()


def is_model_call(block: Block) -> bool:
    # Dify's action has the name of Anthropic's, but calls an app.
    return block.type != "dify-ai" and _action(block) in (*_CHATS, *_THREADS, _EXTRACTION)


def model_call(pen: Pen) -> None:
    action = _action(pen.block)
    if action == _EXTRACTION:
        _extract(pen)
        return
    names = []
    for row in pen.options.parts("responseMapping"):
        item = row.text("item") or row.text("valueToExtract")
        if (name := pen.variable(source=row)) and item.lower() in _ANSWERS:
            names.append(name)
        elif name:
            pen.approximated(f'"{item[:60]}" is not stored in {name}.')
    fields = _chat(pen) if action in _CHATS else _thread(pen)
    pen.add("llm", **_model(pen), **fields, saveResultAs=names[0] if names else None)
    if names[1:]:
        pen.add("setVariable", values=dict.fromkeys(names[1:], "{{input.text}}"))
    if pen.options.parts("tools") or pen.options.parts("functions"):
        pen.approximated("its tools are left out. Draw each as a Tool node after this one.")


def _model(pen: Pen) -> JsonObject:
    options, provider = pen.options, pen.block.type.lower()
    if provider in _BUILT_IN_PROVIDERS and options.text("baseUrl") in ("", "https://api.openai.com/v1"):
        pen.approximated(f'its credentials stay in Typebot. Set up the provider "{provider}".')
    else:
        provider = f"{provider}-custom" if provider in _BUILT_IN_PROVIDERS else provider
        pen.approximated(
            f'its credentials stay in Typebot. Add an OpenAI-compatible provider named "{provider}".'
        )
    model = options.text("model")
    if "{{" in model or not model:
        pen.approximated("it names no fixed model, so the provider's default is used.")
        model = ""
    temperature = options.number("temperature")
    if temperature is None:
        temperature = options.part("advancedSettings").number("temperature")
    return {
        "provider": provider,
        "model": model,
        "temperature": None if temperature is None else min(max(temperature, 0), 2),
        "maxTokens": max(int(options.number("maxTokens") or 0), 0) or None,
    }


def _chat(pen: Pen) -> JsonObject:
    system, turns, has_history = [pen.options.text("systemMessage")], [], False
    for message in pen.options.parts("messages"):
        role, content = message.text("role"), message.text("content")
        if role == "system":
            system.append(content)
        elif role in _SPEAKERS:
            turns += [(role, content)] if content.strip() else []
        elif role:
            has_history = True
    if has_history:
        pen.approximated("the model is sent the conversation so far, instead of the dialogue variable.")
    has_history |= _quotes_transcript(pen, *system, *(content for _, content in turns))
    prompt = turns.pop()[1] if turns and turns[-1][0] == "user" else ""
    if turns:
        pen.approximated("an LLM step has one prompt, so the messages before the last are quoted in it.")
        earlier = "\n".join(f"{_SPEAKERS[role]}: {content}" for role, content in turns)
        prompt = f"The conversation so far:\n{earlier}\n\nReply to the user's next message:\n{prompt}"
    return {
        "systemPrompt": pen.template("\n\n".join(filter(None, system))),
        "prompt": _prompt(pen, prompt) + ("{{sys.message}}" if prompt.endswith(":\n") else ""),
        "useHistory": has_history or None,
    }


def _quotes_transcript(pen: Pen, *texts: str) -> bool:
    quoted = {pen.variables.find(title) for text in texts for title in PLACEHOLDER.findall(text)}
    if found := bool(quoted & pen.variables.transcripts):
        pen.approximated("the model is sent the conversation so far, instead of the transcript variable.")
    return found


def _prompt(pen: Pen, text: str) -> str:
    """The user's latest message stands in for a prompt that would be empty."""
    whole = PLACEHOLDER.fullmatch(text.strip())
    if whole and pen.variables.find(whole[1]) in pen.variables.transcripts:
        text = ""
    return pen.template(text) or "{{sys.message}}"


def _thread(pen: Pen) -> JsonObject:
    pen.approximated("what the provider stores for it (instructions, files, thread) is not in the export.")
    return {
        "systemPrompt": pen.template(pen.options.text("instructions")),
        "prompt": _prompt(pen, pen.options.text("message")),
        "useHistory": True,
    }


def _extract(pen: Pen) -> None:
    rows = {
        name: row for row in pen.options.parts("variablesToExtract") if (name := pen.variable(source=row))
    }
    if not rows:
        pen.left_out("it names no variable to fill.")
        return
    schema = {
        "type": "object",
        "properties": {name: _property(row) for name, row in rows.items()},
        "required": list(rows),
        "additionalProperties": False,
    }
    has_history = _quotes_transcript(pen, pen.options.text("prompt"))
    prompt = _prompt(pen, pen.options.text("prompt"))
    pen.add("llm", **_model(pen), prompt=prompt, outputSchema=schema, useHistory=has_history or None)
    # What the model did not find leaves the variable as it was.
    lines = [f"{stored(name)} = UO_Data.input.json[{literal(name)}] ?? {stored(name)};" for name in rows]
    pen.add("code", label="Keep what was found", script="\n".join(lines))


def _property(row: Part) -> JsonObject:
    kind, listed = row.text("type"), row.source.get("values")
    schema: JsonObject = {"type": kind if kind in ("number", "boolean", "array") else "string"}
    if kind == "array":
        schema["items"] = {"type": "string"}
    if kind == "enum" and isinstance(listed, list) and listed:
        schema["enum"] = [str(value) for value in listed]
    if row.source.get("isRequired") is False:
        schema = {"anyOf": [schema, {"type": "null"}]}
    return schema | ({"description": row.text("description")} if row.text("description") else {})
