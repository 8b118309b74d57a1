"""Typebot's inputs, but for those with items to choose from."""

from flows import answers
from flows.answers import InputType
from flows.engine.values import Json
from flows.importers.typebot.drawing import Node, Pen

PLAIN: dict[str, InputType] = {
    "text input": "text",
    "number input": "number",
    "email input": "email",
    "url input": "url",
    "phone number input": "phone",
    "time input": "time",
}
_PROMPTS = {
    "text": "Type your answer.",
    "number": "Type a number.",
    "email": "What is your email address?",
    "url": "Type a web address.",
    "phone": "What is your phone number?",
    "time": "At what time?",
    "date": "On which date?",
    "rating": "How would you rate it?",
    "choice": "Choose one.",
    "multiChoice": "Choose one or more.",
}


def answer_name(pen: Pen) -> str:
    """An answer that Typebot only lists among its results is named after its group, as it is there."""
    return pen.variable() or pen.variables.fresh(pen.block.group)


def ask(pen: Pen, kind: InputType = "text", name: str | None = None, **fields: Json) -> Node:
    prompt = pen.template(pen.options.part("labels").text("placeholder")).strip()
    node = pen.add(
        "userInput",
        label=pen.variables.titles.get(pen.options.text("variableId")) or pen.block.group,
        saveAsVariable=name or answer_name(pen),
        inputType=kind,
        retryMessage=pen.template(pen.options.text("retryMessageContent")),
        **fields,
    )
    node.prompt = prompt or _PROMPTS[kind]
    return node


def plain(pen: Pen) -> None:
    kind, options = PLAIN[pen.block.type], pen.options
    ask(pen, kind, **(_bounds(pen, kind) if kind == "number" else {}))
    if options.part("attachments").flag("isEnabled") or options.part("audioClip").flag("isEnabled"):
        pen.approximated("only text is accepted, without attachments or audio.")
    if kind == "number" and options.text("step"):
        pen.approximated("the number need not be a multiple of its step.")
    if kind == "number" and options.text("style") not in ("", "decimal"):
        pen.approximated("the number is stored plain, without a unit or currency.")
    if kind == "phone" and options.text("defaultCountryCode"):
        pen.approximated("a number without a country code is read by the bot's locale. Set that.")
    if kind == "time" and options.text("format") not in ("", "HH:mm"):
        pen.approximated("the time is stored as 18:30, not in the block's format.")


def date(pen: Pen) -> None:
    options, name = pen.options, answer_name(pen)
    pen.approximated("the date is stored as 2027-03-01, not in Typebot's format.")
    ends = ["From", "To"] if options.flag("isRange") else [""]
    kinds: list[InputType] = ["date", "time"] if options.flag("hasTime") else ["date"]
    if len(ends) == len(kinds) == 1:
        ask(pen, "date", name, **_bounds(pen, "date"))
        return
    pen.approximated("each date and time is asked for by a question of its own.")
    moments = []
    for end in ends:
        parts = [pen.variables.fresh(f"{name} {end.lower()} {kind}") for kind in kinds]
        for kind, part in zip(kinds, parts, strict=True):
            node = ask(pen, kind, part, **(_bounds(pen, kind) if kind == "date" else {}))
            node.data["label"] = part.replace("_", " ")
            if end and kind == "date":
                node.prompt = f"{end} which date?"
        moments.append(" ".join(f"{{{{{part}}}}}" for part in parts))
    pen.add("setVariable", values={name: " to ".join(moments)})


def rating(pen: Pen) -> None:
    options, labels = pen.options, pen.options.part("labels")
    lowest = 1 if options.text("buttonType") == "Icons" else options.number("startsAt") or 0
    highest = options.number("length") or 10
    node = ask(pen, "rating" if lowest >= 0 else "number", minimum=lowest, maximum=highest)
    ends = [(lowest, labels.text("left")), (highest, labels.text("right"))]
    node.details = ", ".join(f"{value}: {pen.template(label)}" for value, label in ends if label)
    if options.text("startsAt") and options.number("startsAt") is None:
        pen.approximated("the scale starts at 0, not at a variable's value.")


def file(pen: Pen) -> None:
    optional = pen.options.source.get("isRequired") is False
    node = ask(pen, "url", optional=optional or None)
    node.prompt = "Send a link to the file."
    node.details = 'Paste a link to it, or say "skip".' if optional else "Paste a link to it."
    pen.approximated("the chat takes no uploads, so it asks for a link to the file.")


def payment(pen: Pen) -> None:
    """Going straight on would hand out whatever was to be paid for."""
    amount = pen.template(f"{pen.options.text('amount')} {pen.options.text('currency') or 'USD'}").strip()
    approval = pen.add("approval", label="To do: payment", title=f"Has {amount} been paid?")
    approval.exits["rejected"] = pen.drawing.end_after(approval)
    pen.branch(approval, "approved")
    pen.approximated("LiteBot takes no payments. The flow waits until an operator confirms one in the inbox.")


def _bounds(pen: Pen, kind: InputType) -> dict[str, Json]:
    bounds: dict[str, Json] = {}
    for key, field in (("min", "minimum"), ("max", "maximum")):
        if text := pen.options.text(key):
            number = pen.options.number(key)
            bound = text[:10] if kind == "date" else text if number is None else number
            try:
                answers.check_bound(kind, bound)
                bounds[field] = bound
            except ValueError:
                pen.approximated(f"its {field} is not a fixed value, and is not enforced.")
    return bounds
